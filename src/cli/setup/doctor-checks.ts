// The doctor's look at our own side. None of it creates a file or contacts a server.
import { existsSync, type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { openAudit } from '../../audit/schema.ts';
import { verifyLog } from '../../audit/verify.ts';
import { describeJudge } from '../../judge/settings.ts';
import { listPins } from '../../pins/review.ts';
import type { Floor, Policy } from '../../policy/policy.ts';
import { findEngine } from '../../sandbox/engines.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { messageOf } from '../../shared/errors.ts';
import { stringsIn } from '../../shared/json.ts';
import { networkDiskUnder } from '../../store/network-disk.ts';
import { requireSqlite } from '../../store/sqlite.ts';
import { type Store, StoreError } from '../../store/store.ts';
import { openUndo } from '../../undo/store.ts';
import { counted } from '../common/output.ts';
import type { Settings } from '../common/settings.ts';

export interface Check {
  readonly id: string;
  /** `warning` wants a look; `problem` stops servers or weakens the guard. */
  readonly status: 'ok' | 'warning' | 'problem';
  readonly reason: string;
  readonly guide?: string;
}

type Outcome = Omit<Check, 'id'>;

const OPEN_TO_OTHERS = 0o077;

export async function runChecks(settings: Settings, policy: Policy | undefined): Promise<Check[]> {
  const checks: Record<string, () => Outcome | Promise<Outcome>> = {
    home: () => checkHome(settings),
    storage: () => checkStorage(settings),
    log: () => checkLog(settings),
    pins: () => checkPins(settings),
    ...(policy && { judge: () => checkJudge(policy), sandbox: () => checkSandbox(policy) }),
  };
  return Promise.all(
    Object.entries(checks).map(async ([id, check]): Promise<Check> => {
      try {
        return { id, ...(await check()) };
      } catch (error) {
        return { id, status: 'problem', reason: messageOf(error) };
      }
    }),
  );
}

export function checkPolicy(policy: Policy): Check {
  const paths = policy.files.map(({ path, vacancy }) => {
    if (vacancy) return `the last good copy of ${path}`;
    return existsSync(path) ? path : 'the default policy';
  });
  const reason = `${policy.mode} mode, from ${paths.join(' and ')}`;
  const advice = [
    ...policy.warnings,
    ...(policy.mode === 'observe'
      ? [`In observe mode nothing is stopped${policy.observes ? '' : ', but by the floor'}.`]
      : []),
  ];
  return advised('policy', reason, advice);
}

export function checkFloor({ path, problem, warnings, observes }: Floor): Check {
  if (problem)
    return {
      id: 'floor',
      status: 'problem',
      reason: new Redactor().text(problem).text,
      guide: 'Every call is refused until an administrator corrects it.',
    };
  const isOpen = ({ uid, mode }: Stats): boolean => uid !== 0 || (mode & 0o022) !== 0;
  const advice = [
    ...warnings,
    ...(observes ? ['It only observes.'] : []),
    ...(process.platform !== 'win32' && [path, dirname(path)].some((place) => isOpen(statSync(place)))
      ? ['Others than root can change it.']
      : []),
  ];
  return advised('floor', `${path} holds beside the policy`, advice);
}

function advised(id: string, reason: string, advice: readonly string[]): Check {
  return advice.length > 0 ? { id, reason, status: 'warning', guide: advice.join(' ') } : { id, reason, status: 'ok' };
}

function checkHome({ home }: Settings): Outcome {
  const status = statSync(home, { throwIfNoEntry: false });
  if (!status) return { status: 'ok', reason: `${home} will be made on first use` };
  if (!status.isDirectory()) return { status: 'problem', reason: `${home} is not a folder`, guide: 'Move it away.' };
  if (process.platform === 'win32') return { status: 'ok', reason: `${home}; its access list was not checked` };
  if (status.uid !== process.getuid?.())
    return { status: 'problem', reason: `${home} belongs to another user`, guide: 'Take it back with chown.' };
  return status.mode & OPEN_TO_OTHERS
    ? { status: 'problem', reason: `${home} is open to other users`, guide: 'Close it with chmod 700.' }
    : { status: 'ok', reason: `${home} is private` };
}

function checkStorage({ home, state, auditPath }: Settings): Outcome {
  requireSqlite();
  const stores = [state, openAudit(auditPath)];
  const failures = stores.flatMap((store) => failureToLock(store) ?? []);
  if (failures.length > 0) {
    const reason = failures.map(({ message }) => message).join('. ');
    return { status: 'problem', reason, guide: 'Calls are refused until it can be written.' };
  }
  const ofUndo = troubleWithUndo(openUndo(home));
  if (ofUndo) return ofUndo;
  const [remote] = stores.flatMap(({ path }) => {
    const kind = networkDiskUnder(path);
    return kind ? `${path} is on a network disk (${kind}), where SQLite's write-ahead log is not safe` : [];
  });
  const guide = 'Records can be lost there. Set PORTCULLIS_HOME, and any MCP_AUDIT_DB_PATH, to a local disk.';
  return remote ? { status: 'warning', reason: remote, guide } : { status: 'ok', reason: 'no database is locked' };
}

function troubleWithUndo(store: Store): Outcome | undefined {
  if (!existsSync(store.path)) return undefined;
  try {
    const found = store.read(() => store.statement('PRAGMA quick_check(1)').get().quick_check);
    if (found !== 'ok') throw new StoreError(`${store.path}: the file is damaged`);
    store.transaction(() => {});
    return undefined;
  } catch (error) {
    const effect = 'Nothing is saved for undo, so each call that would destroy a file needs your approval.';
    const cure = `If it is damaged, delete ${dirname(store.path)}, which erases only the saved files.`;
    const isLocked = error instanceof StoreError && error.isLocked;
    return { status: 'problem', reason: messageOf(error), guide: isLocked ? effect : `${effect} ${cure}` };
  } finally {
    store.close();
  }
}

/** Reading works beside a stranded lock, so only taking it tells. Other damage is for the other checks to name. */
function failureToLock(store: Store): StoreError | undefined {
  try {
    if (existsSync(store.path)) store.transaction(() => {});
    return undefined;
  } catch (error) {
    return error instanceof StoreError && error.isLocked ? error : undefined;
  } finally {
    store.close();
  }
}

function checkLog({ auditPath }: Settings): Outcome {
  if (!existsSync(auditPath)) return { status: 'ok', reason: 'nothing is recorded yet' };
  const store = openAudit(auditPath);
  const result = verifyLog(store);
  store.close();
  return result.intact
    ? { status: 'ok', reason: `the chain of ${counted(result.records, 'record')} is intact` }
    : { status: 'problem', reason: result.problem, guide: `Move ${auditPath} away to keep it, and a new log starts.` };
}

function checkPins({ state }: Settings): Outcome {
  const servers = existsSync(state.path) ? listPins(state).filter(({ waiting }) => waiting.length > 0) : [];
  if (servers.length === 0) return { status: 'ok', reason: 'nothing waits for review' };
  const waiting = servers.map(({ name, waiting }) => `${counted(waiting.length, 'definition')} of ${name}`);
  return {
    status: 'warning',
    reason: `waiting for review: ${waiting.join(', ')}`,
    guide: 'Run "portcullis pins diff".',
  };
}

function checkJudge({ judge }: Policy): Outcome {
  if (!judge) return { status: 'ok', reason: 'none is named, so no call is sent to a model' };
  const { provider, model, url, problem } = describeJudge(judge);
  return problem
    ? {
        status: 'problem',
        reason: `${provider}: ${problem}`,
        guide: 'Until that is put right, each judged call needs your approval.',
      }
    : { status: 'ok', reason: `${provider}, ${model} at ${url}, which was not contacted` };
}

/** An engine is asked only where a rule needs one, since asking can be slow and can wake it. */
async function checkSandbox({ files, sandbox }: Policy): Promise<Outcome> {
  const actions = files.flatMap(({ trusted, document: { profiles, roles, policies, default_action } }) =>
    trusted ? stringsIn([profiles, roles, policies, default_action]) : [],
  );
  if (!actions.includes('sandbox')) return { status: 'ok', reason: 'no rule asks for one' };
  const found = await findEngine(sandbox);
  if (found.kind === 'found') return { status: 'ok', reason: `${found.engine}, at ${found.program}` };
  const effect = sandbox.allowsFallback ? 'ALLOW_UNSANDBOXED_FALLBACK is set.' : 'Those calls are refused.';
  return { status: 'problem', reason: `${found.cause} ${effect}`, guide: found.advice };
}
