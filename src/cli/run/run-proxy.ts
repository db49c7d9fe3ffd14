import { newRunId } from '../../audit/ids.ts';
import { foldersAmong } from '../../facts/surroundings.ts';
import { Gate } from '../../gate/gate.ts';
import type { JudgeSettings } from '../../judge/settings.ts';
import { findLocks } from '../../pins/lock/place.ts';
import { ServerPins } from '../../pins/server-pins.ts';
import type { LivePolicy } from '../../policy/live-policy.ts';
import type { Policy } from '../../policy/policy.ts';
import { Connection } from '../../proxy/connection.ts';
import { Conversations } from '../../proxy/conversations.ts';
import { runToEnd } from '../../proxy/lifecycle.ts';
import { Peer } from '../../proxy/peer.ts';
import { secretValuesOf } from '../../secrets/known-values.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { messageOf } from '../../shared/errors.ts';
import { warn } from '../../shared/terminal.ts';
import { witnessOf } from '../../store/state.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import type { ServerLink } from '../../transport/server-link.ts';
import type { Limits } from '../../wire/messages.ts';
import { engineOptions } from '../common/engine-setup.ts';
import type { WrapFlags } from '../common/options.ts';
import { prune } from '../common/retention.ts';
import { absolute, givenName, type Settings } from '../common/settings.ts';
import type { ConfinedServer } from './confined-server.ts';
import { namedPins } from './named-pins.ts';

/** Soon enough for short runs, but after the handshake that a client is waiting for. */
const FIRST_PRUNE_MS = 2000;
const PRUNE_INTERVAL_MS = 60_000;

/** Joins the client to a server until one of them ends. Without a `child`, the command line is a URL. */
export async function runProxy(
  commandLine: readonly [string, ...string[]],
  flags: WrapFlags,
  settings: Settings,
  policy: LivePolicy,
  child: ServerLink | undefined,
  confined?: ConfinedServer,
): Promise<never> {
  const [command, ...commandArguments] = commandLine;
  const redactor = new Redactor(secretValuesOf({ ...settings.variables, ...process.env }, commandLine));
  const remote = { headers: flags.header, home: settings.home, redactor, limits: (): Limits => engine.policy.limits };
  const { link, identity } = child ? { link: child } : (await import('./remote.ts')).reachRemote(command, remote);
  const given = givenName(flags, settings);
  const found = identifyServer(identity ? [identity] : commandLine, process.cwd());
  const name = given ?? found.name;
  const folders = foldersAmong(commandArguments, process.cwd());
  const source = redactor.text(found.source).text;
  const writtenKey = given || found.source;
  const owner = { key: redactor.text(writtenKey).text, name };
  const pins =
    given || !found.isExact
      ? await namedPins(settings.state, owner, { source, folder: process.cwd() }, writtenKey)
      : new ServerPins(settings.state, owner);
  const server = { name, folders, isRemote: child === undefined, pins };
  const offerDashboard = (callsPerson: boolean): void =>
    void import('./dashboard-process.ts')
      .then((loaded) => loaded.offerDashboard(gate, flags, settings, callsPerson))
      .catch((error) => gate.tell(messageOf(error)));
  const locks = findLocks(process.cwd());
  const wrapped = { name, isNamed: Boolean(given), words: commandLine, redactor };
  if (locks.length > 0) pins.holdTo((await import('./lock.ts')).lockOfWrapper(locks, wrapped, settings));
  const runId = newRunId();
  const gate: Gate = new Gate(policy.initial, {
    ...engineOptions(flags, settings, server),
    derivedName: found.name,
    runId,
    confined: confined?.engine,
    commandLine,
    redactor,
    mirrorDirectory: flags.auditDir && absolute(flags.auditDir),
    verbose: flags.verbose,
    show: (line) => warn(`${name}: ${line}`),
    callAttention: () => offerDashboard(true),
  });
  const { engine, auditStore } = gate;

  process.stdout.removeAllListeners('error');
  const conversations = new Conversations(gate, runId);
  gate.lookAtPolicy = policy.follow((edited) => {
    connection.usePolicy(edited);
    gate.tell('the policy was reloaded.');
    if (child && confinementIn(edited, flags) !== confinementIn(policy.initial, flags))
      gate.tell('a change to confinement takes effect when the server is started again.');
  });
  const connection: Connection = new Connection({
    gate,
    conversations,
    client: new Peer(process.stdin, process.stdout),
    server: new Peer(link.output, link.input),
    filterTools: flags.filterTools ?? false,
    paths: [...policy.paths(), ...locks.map(({ path }) => path), witnessOf(settings.state.path)],
  });
  if (flags.verbose)
    gate.tell(`${engine.policy.mode} mode, policy ${engine.policy.files[0]?.path}, log ${auditStore.path}`);
  if (flags.dashboard) offerDashboard(false);
  if (engine.policy.judge) void warnOfJudge(engine.policy.judge, gate);
  confined?.watch(() => engine.surroundings.roots);
  const pruneOften = (): void =>
    void prune(gate, settings).then((removed) => setTimeout(pruneOften, removed ? FIRST_PRUNE_MS : PRUNE_INTERVAL_MS));
  setTimeout(pruneOften, FIRST_PRUNE_MS);

  const status = await runToEnd(connection, link);
  conversations.leave();
  await confined?.lookOnceMore();
  auditStore.close();
  settings.state.close();
  process.exit(status);
}

function confinementIn({ files: own, floor, mode }: Policy, flags: WrapFlags): string {
  const files = [...own, ...(floor?.files ?? [])];
  const sections = files.flatMap(({ document, trusted }) => (document.confine ? [document.confine, trusted] : []));
  return flags.confine || sections.length > 0 ? JSON.stringify([mode === 'observe', sections]) : '';
}

async function warnOfJudge(settings: JudgeSettings, gate: Gate): Promise<void> {
  const { problem } = (await import('../../judge/settings.ts')).describeJudge(settings);
  if (problem) gate.tell(`the judge cannot be used, so a person is asked instead: ${problem}.`);
}
