import type { Dialect, HookEvent } from '../../clients/dialects/dialect.ts';
import { DIALECTS } from '../../clients/dialects/dialects.ts';
import { isFolder } from '../../facts/surroundings.ts';
import { otherWorktrees } from '../../facts/worktrees.ts';
import { Gate } from '../../gate/gate.ts';
import { type Conversation, conversationOf, unknownConversation } from '../../hooks/conversation.ts';
import { answerEvent } from '../../hooks/events.ts';
import { answerOnce } from '../../hooks/twins.ts';
import { noticesOf } from '../../policy/lookup.ts';
import { cachingParser } from '../../policy/parse-cache.ts';
import type { Policy } from '../../policy/policy.ts';
import { secretValuesOf } from '../../secrets/known-values.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import type { JsonObject } from '../../shared/json.ts';
import { printable, warn } from '../../shared/terminal.ts';
import { BUILTIN, MODE_ALIASES, MODES } from '../../shared/types.ts';
import { describeUnknown } from '../../shared/words.ts';
import { type Store, unlessUnusable } from '../../store/store.ts';
import { engineOptions } from '../common/engine-setup.ts';
import type { PolicyFlags } from '../common/options.ts';
import { policyFor } from '../common/policy-setup.ts';
import { pruneWhenDue } from '../common/retention.ts';
import { absolute, readHome, readSettings, type Settings } from '../common/settings.ts';
import { keysIn, setVariablesAside, tightened, type Wishes } from './hook-environment.ts';
import { readEvent, write } from './hook-streams.ts';

type HookFlags = Partial<Record<'home' | 'mode' | 'config' | 'profile', string>>;

/** What is known so far, for the answer to a fault. */
interface Progress {
  /** That of the client which sent the event. It may not be the one whose hook this is. */
  sender: Dialect;
  event?: HookEvent | undefined;
  policy?: Policy;
  state?: Store;
  readonly gates: Map<string, Gate>;
  /** For the person. */
  readonly lines: string[];
}

const ERRAND_POLL_MS = 10;

/** Answers one event. Whatever goes wrong refuses the call, unless the policy is known to only observe. */
export async function hook(client: string, given: HookFlags): Promise<never> {
  const dialect = DIALECTS.find((known) => known.client === client);
  const clients = DIALECTS.map((known) => known.client);
  if (!dialect) throw new UserError(describeUnknown('client', client, clients));
  const flags = flagsOf(given);
  const progress: Progress = { sender: dialect, gates: new Map(), lines: [] };
  const wishes = setVariablesAside();
  let answer: JsonObject | undefined;
  try {
    answer = await decide(dialect, flags, wishes, progress);
  } catch (error) {
    answer = await answerFault(dialect, flags, progress, error);
  }
  if (progress.event?.kind === 'before') answer ??= dialect.pass;
  const { personKey } = progress.sender;
  if (personKey && progress.lines.length > 0) answer = { ...answer, [personKey]: progress.lines.join('\n') };
  if (answer) await write('stdout', JSON.stringify(answer));
  for (const { waiting, auditStore } of progress.gates.values()) {
    while (waiting.size > 0) await new Promise((resolve) => setTimeout(resolve, ERRAND_POLL_MS));
    auditStore.leave();
  }
  progress.state?.leave();
  process.exit(0);
}

async function decide(
  installed: Dialect,
  flags: PolicyFlags,
  wishes: Wishes,
  progress: Progress,
): Promise<JsonObject | undefined> {
  const { depth: nesting, bytes, payload } = readEvent();
  const dialect = installed.guests?.find((guest) => guest.isSender?.(payload)) ?? installed;
  progress.sender = dialect;
  const event = dialect.read(payload, process.env);
  progress.event = event;
  if (!event) return undefined;
  const home = readHome(flags);
  const { state } = home;
  progress.state = state;
  const stored = unlessUnusable(() => conversationOf(state, dialect.client, event));
  const found = stored ?? unknownConversation(dialect.client, event);
  // A project's own files are looked for in the working directory.
  if (isFolder(found.project)) process.chdir(found.project);
  const read = readSettings(flags, home);
  const settings = { ...read, variables: { ...keysIn(wishes), ...read.variables } };
  const stranger = wishes.MCP_POLICY_PATH && absolute(wishes.MCP_POLICY_PATH);
  const policy = tightened(
    (await policyFor(flags, settings, { parse: cachingParser(state), stranger })).initial,
    wishes,
  );
  progress.policy = policy;
  // Nobody sees a hook's standard error, and once a prompt is often enough.
  const notices = event.kind === 'prompt' ? policy.files.flatMap(noticesOf) : [];
  progress.lines.push(...notices.map((notice) => printable(`Portcullis: ${notice}`)));
  // Asked again for its error: without the store, a subagent or a moved shell would not be known for what it is.
  const conversation = stored ?? (policy.mode === 'observe' ? found : conversationOf(state, dialect.client, event));
  const { messageBytes, depth } = policy.limits;
  if (bytes > messageBytes) throw new UserError(`the event is larger than the limit of ${messageBytes} bytes.`);
  if (nesting > depth) throw new UserError(`the event nests deeper than the limit of ${depth} levels.`);

  const gateFor = (server: string): Gate => {
    const gate = progress.gates.get(server) ?? openGate(server, event, conversation, policy, flags, settings, progress);
    progress.gates.set(server, gate);
    return gate;
  };
  const find = (): Promise<JsonObject | undefined> => answerEvent(event, { dialect, conversation, state, gateFor });
  const answer = await (dialect.isSender
    ? answerOnce(event, installed.client, state, conversation.scope, find)
    : find());
  if (event.kind === 'prompt') await pruneWhenDue(gateFor(BUILTIN), settings);
  return answer;
}

function openGate(
  name: string,
  { folder }: HookEvent,
  { project, runId }: Conversation,
  policy: Policy,
  flags: PolicyFlags,
  settings: Settings,
  { lines }: Progress,
): Gate {
  const gate: Gate = new Gate(policy, {
    ...engineOptions(flags, settings, { name, folders: otherWorktrees(project) }),
    workingDirectory: project,
    currentFolder: name === BUILTIN ? (folder ?? project) : undefined,
    runId,
    redactor: new Redactor(secretValuesOf({ ...settings.variables, ...process.env }, [])),
    // A client shows a hook's message only when the hook has ended.
    show: (line, lasts) => (lasts ? lines.push(printable(`Portcullis: ${line}`)) : warn(line)),
    callAttention: () =>
      void import('./dashboard-process.ts').then(({ offerDashboard }) => offerDashboard(gate, flags, settings, true)),
  });
  return gate;
}

async function answerFault(
  dialect: Dialect,
  flags: PolicyFlags,
  { sender, event, policy }: Progress,
  error: unknown,
): Promise<JsonObject | undefined> {
  const cause = printable(new Redactor().text(messageOf(error), 1000).text).replace(/(?<![.!?])$/, '.');
  const isToolEvent = !event || event.kind === 'before' || event.kind === 'after';
  if (!isToolEvent || (policy?.mode ?? flags.mode ?? (await homeMode(flags))) === 'observe') {
    await write('stderr', `portcullis: ${cause}`);
    return event ? undefined : dialect.pass;
  }
  const [{ hookFileOf }, { thisMachine }] = await Promise.all([
    import('../../clients/hook-files.ts'),
    import('../../clients/locations.ts'),
  ]);
  const file = hookFileOf(dialect.client, thisMachine());
  const repair = `A person can find the cause with "portcullis doctor", or remove the hook from ${file}.`;
  if (event?.kind === 'after')
    return sender.withhold(`The tool ran, but Portcullis could not inspect its result: ${cause} ${repair}`, event);
  const text = `Portcullis could not decide the call, so it is refused: ${cause} ${repair}`;
  if (event) return sender.deny(text);
  await write('stderr', text);
  process.exit(2);
}

/** For a fault that came before the event's own policy was known. */
async function homeMode(flags: PolicyFlags): Promise<Policy['mode'] | undefined> {
  try {
    return (await policyFor(flags, readSettings(flags), { readOnly: true })).initial.mode;
  } catch {
    return undefined;
  }
}

/** Paths are made absolute before the working directory changes. */
function flagsOf({ home, mode, config, profile }: HookFlags): PolicyFlags {
  const known = MODES.find((word) => word === mode || word === MODE_ALIASES[mode ?? '']);
  if (mode !== undefined && !known) throw new UserError(describeUnknown('mode', mode, MODES));
  return { home: home && absolute(home), config: config && absolute(config), mode: known, profile };
}
