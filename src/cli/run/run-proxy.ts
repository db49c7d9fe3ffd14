import { AuditLog } from '../../audit/audit-log.ts';
import { newRunId } from '../../audit/ids.ts';
import { pruneLog } from '../../audit/prune.ts';
import { openAudit } from '../../audit/schema.ts';
import { foldersAmong } from '../../facts/surroundings.ts';
import type { JudgeSettings } from '../../judge/settings.ts';
import type { LivePolicy } from '../../policy/live-policy.ts';
import { Connection } from '../../proxy/connection.ts';
import { runToEnd } from '../../proxy/lifecycle.ts';
import { Peer } from '../../proxy/peer.ts';
import type { Relay } from '../../proxy/relay.ts';
import { secretValuesOf } from '../../secrets/known-values.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { messageOf } from '../../shared/errors.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import type { ServerLink } from '../../transport/server-link.ts';
import type { Limits } from '../../wire/messages.ts';
import { engineFor, givenName } from '../common/engine-setup.ts';
import { retentionFor } from '../common/retention.ts';
import { absolute, type Settings } from '../common/settings.ts';
import type { WrapFlags } from './wrap.ts';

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
): Promise<never> {
  const [command, ...commandArguments] = commandLine;
  const redactor = new Redactor(secretValuesOf({ ...settings.variables, ...process.env }, commandLine));
  const remote = { headers: flags.header, home: settings.home, redactor, limits: (): Limits => engine.policy.limits };
  const { link, identity } = child ? { link: child } : (await import('./remote.ts')).reachRemote(command, remote);
  const given = givenName(flags, settings);
  const { name, source } = given
    ? { name: given, source: given }
    : identifyServer(identity ? [identity] : commandLine, process.cwd());
  const isRemote = child === undefined;
  const folders = foldersAmong(commandArguments, process.cwd());
  const engine = engineFor(policy.initial, flags, settings, {
    name,
    folders,
    isRemote,
    pinKey: redactor.text(source).text,
  });
  const store = openAudit(settings.auditPath);
  store.useFsync(policy.initial.audit.fsync);
  const log = new AuditLog({
    store,
    redactor,
    run: { ...engine.callerOf('', []), runId: newRunId() },
    mirrorDirectory: flags.auditDir && absolute(flags.auditDir),
  });

  process.stdout.removeAllListeners('error');
  const offerDashboard = (callsPerson: boolean): Promise<void> =>
    import('./dashboard-process.ts')
      .then((loaded) => loaded.offerDashboard(relay, flags, settings, callsPerson))
      .catch((error) => relay.tell(`cannot start the dashboard: ${messageOf(error)}`));
  const connection: Connection = new Connection({
    client: new Peer(process.stdin, process.stdout),
    server: new Peer(link.output, link.input),
    engine,
    log,
    redactor,
    verbose: flags.verbose ?? false,
    callAttention: () => void offerDashboard(true),
    filterTools: flags.filterTools ?? false,
  });
  const { relay } = connection;
  if (flags.verbose)
    relay.tell(`${engine.policy.mode} mode, policy ${engine.policy.files[0]?.path}, log ${store.path}`);
  if (flags.dashboard) void offerDashboard(false);
  if (engine.policy.judge) void warnOfJudge(engine.policy.judge, relay);
  policy.watch((edited) => {
    store.useFsync(edited.audit.fsync);
    connection.usePolicy(edited);
    relay.tell('the policy was reloaded.');
  });
  const prune = async (): Promise<void> => {
    await retentionFor(engine.policy, settings)
      .then((retention) => pruneLog(store, retention))
      .catch((error) => relay.tell(`cannot prune: ${messageOf(error)}`));
    setTimeout(prune, PRUNE_INTERVAL_MS);
  };
  setTimeout(prune, FIRST_PRUNE_MS);

  const status = await runToEnd(connection, link);
  store.close();
  settings.state.close();
  process.exit(status);
}

async function warnOfJudge(settings: JudgeSettings, relay: Relay): Promise<void> {
  const { problem } = (await import('../../judge/settings.ts')).describeJudge(settings);
  if (problem) relay.tell(`the judge cannot be used, so a person is asked instead: ${problem}.`);
}
