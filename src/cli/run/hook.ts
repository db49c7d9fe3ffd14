import type { Dialect, HookEvent } from '../../clients/dialects/dialect.ts';
import { DIALECTS } from '../../clients/dialects/dialects.ts';
import { isFolder } from '../../facts/surroundings.ts';
import { otherWorktrees } from '../../facts/worktrees.ts';
import { Gate } from '../../gate/gate.ts';
import { type Conversation, conversationOf, unknownConversation } from '../../hooks/conversation.ts';
import { answerEvent } from '../../hooks/events.ts';
import { UnreadableEvent } from '../../hooks/readable.ts';
import { answerOnce } from '../../hooks/twins.ts';
import { dueReminders } from '../../pins/reminders.ts';
import { noticesOf } from '../../policy/lookup.ts';
import { cachingParser } from '../../policy/parse-cache.ts';
import type { Policy } from '../../policy/policy.ts';
import { secretValuesOf } from '../../secrets/known-values.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { UserError } from '../../shared/errors.ts';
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
import { keysIn, setVariablesAside, tightened, type Wishes, withoutProjectsPrograms } from './hook-environment.ts';
import type { Known } from './hook-fault.ts';
import { readEvent, write } from './hook-streams.ts';

type HookFlags = Partial<Record<'home' | 'mode' | 'config' | 'profile', string>>;

interface Progress extends Known {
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
    answer = await (await import('./hook-fault.ts')).answerFault(dialect, flags, progress, error);
  }
  if (progress.event?.kind === 'before') answer ??= dialect.pass;
  const { personKey } = progress.sender;
  if (personKey && progress.lines.length > 0) answer = { ...answer, [personKey]: progress.lines.join('\n') };
  // A client that has no way to show them may still keep them in its log.
  else if (progress.lines.length > 0) await write('stderr', progress.lines.join('\n'));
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
  progress.conversation = found;
  // A project's own files are looked for in the working directory.
  if (isFolder(found.project)) process.chdir(found.project);
  const read = readSettings(flags, home);
  const settings = { ...read, variables: { ...keysIn(wishes), ...read.variables } };
  progress.settings = settings;
  const stranger = wishes.MCP_POLICY_PATH && absolute(wishes.MCP_POLICY_PATH);
  const live = await policyFor(flags, settings, { parse: cachingParser(state), stranger });
  const policy = tightened(live.initial, wishes);
  progress.policy = policy;
  // Nobody sees a hook's standard error, and once a prompt is often enough.
  const notices = event.kind === 'prompt' ? policy.files.flatMap(noticesOf) : [];
  progress.lines.push(...notices.map((notice) => printable(`Portcullis: ${notice}`)));
  // Asked again for its error: without the store, a subagent or a moved shell would not be known for what it is.
  const conversation = stored ?? (policy.observes ? found : conversationOf(state, dialect.client, event));
  const { messageBytes, depth } = policy.limits;
  if (bytes > messageBytes) throw new UnreadableEvent(`the event is larger than the limit of ${messageBytes} bytes.`);
  if (nesting > depth) throw new UnreadableEvent(`the event nests deeper than the limit of ${depth} levels.`);

  const gateFor = (server: string): Gate => {
    const gate = progress.gates.get(server) ?? openGate(server, event, conversation, policy, flags, settings, progress);
    progress.gates.set(server, gate);
    return gate;
  };
  const followPolicy = (gate: Gate): void => {
    gate.lookAtPolicy = live.watch((edited) => gate.usePolicy(tightened(edited, wishes)));
  };
  const find = (): Promise<JsonObject | undefined> =>
    answerEvent(event, { dialect, conversation, state, gateFor, followPolicy });
  const answer = await (dialect.isSender
    ? answerOnce(event, installed.client, state, conversation.scope, find)
    : find());
  if (event.kind === 'prompt' && dialect.personKey && policy.pins) {
    const reminders = unlessUnusable(() => dueReminders(state)) ?? [];
    progress.lines.push(...reminders.map((line) => printable(`Portcullis: ${line}`)));
  }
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
  { lines, sender }: Progress,
): Gate {
  const gate: Gate = new Gate(policy, {
    ...engineOptions(flags, settings, { name, folders: otherWorktrees(project) }),
    workingDirectory: project,
    currentFolder: name === BUILTIN ? (folder ?? project) : undefined,
    runId,
    redactor: new Redactor(secretValuesOf({ ...settings.variables, ...process.env }, [])),
    // A client shows a hook's message only when the hook has ended.
    show: (line, lasts) => (lasts ? lines.push(printable(`Portcullis: ${line}`)) : warn(line)),
    callAttention: async () => {
      const environment = sender.hasOwnEnvironment ? process.env : withoutProjectsPrograms(process.env, project);
      await (await import('./dashboard-process.ts')).offerDashboard(gate, flags, settings, true, environment);
    },
  });
  return gate;
}

/** Paths are made absolute before the working directory changes. */
function flagsOf({ home, mode, config, profile }: HookFlags): PolicyFlags {
  const known = MODES.find((word) => word === mode || word === MODE_ALIASES[mode ?? '']);
  if (mode !== undefined && !known) throw new UserError(describeUnknown('mode', mode, MODES));
  return { home: home && absolute(home), config: config && absolute(config), mode: known, profile };
}
