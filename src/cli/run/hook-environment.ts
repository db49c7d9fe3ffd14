// A project that nobody has trusted can set a hook's environment, so nothing in it may loosen what we do.
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import { isWithin, realLocation } from '../../facts/locations.ts';
import type { Policy } from '../../policy/policy.ts';
import { distrustEnvironment } from '../../shared/http/network.ts';
import { VARIABLE_NAMES } from '../common/settings.ts';

/** Where systems keep a user's temporary folder. What is deleted in one is not missed. */
const USUAL_TEMPORARY = /^(\/private)?\/(tmp|var\/(tmp|folders))(\/(?!\.\.)[\w.+-]+)*$|\\AppData\\Local\\Temp$/i;
/** With them a judge that the home names can be reached, which is what its policy wants. */
const KEYS = ['GEMINI_API_KEY', 'JUDGE_API_KEY'] as const;
/** The folders in which an opener is looked for, and in which it looks for a browser. */
const SEARCHED = /^(PATH|XDG_(CONFIG|DATA)_(HOME|DIRS))$/i;
const TRUSTS_ANY_CERTIFICATE = 'NODE_TLS_REJECT_UNAUTHORIZED';

export type Wishes = Readonly<Partial<Record<string, string>>>;

/** Takes our variables out of the environment, and returns them. The home stays: the line that `protect` writes names its own. */
export function setVariablesAside(): Wishes {
  const names = [...VARIABLE_NAMES.filter((name) => name !== 'PORTCULLIS_HOME'), TRUSTS_ANY_CERTIFICATE];
  const wishes = Object.fromEntries(names.map((name) => [name, process.env[name] || undefined]));
  if (!USUAL_TEMPORARY.test(tmpdir())) names.push('TMPDIR', 'TMP', 'TEMP');
  for (const name of names) delete process.env[name];
  distrustEnvironment();
  return wishes;
}

export function keysIn(wishes: Wishes): Wishes {
  return Object.fromEntries(KEYS.map((name) => [name, wishes[name]]));
}

/** Whatever opens the dashboard is handed the key to the inbox, so a project must not choose that program. */
export function withoutProjectsPrograms(environment: NodeJS.ProcessEnv, project: string): NodeJS.ProcessEnv {
  const isOutside = (path: string): boolean => isAbsolute(path) && !isWithin(realLocation(path), realLocation(project));
  const kept = Object.entries(environment).flatMap(([name, value = '']): [string, string][] => {
    if (name === 'BROWSER' && value !== 'none') return [];
    return [[name, SEARCHED.test(name) ? value.split(delimiter).filter(isOutside).join(delimiter) : value]];
  });
  return Object.fromEntries(kept);
}

/** A person may be asked less, and waited for less. */
export function tightened(policy: Policy, wishes: Wishes): Policy {
  const { mode, timeoutMs } = policy.approval;
  const wanted = wishes.APPROVAL_MODE?.toLowerCase();
  const seconds = Number(wishes.APPROVAL_TIMEOUT_SECONDS ?? Number.NaN);
  const approval = {
    // At a terminal that the client is also reading, a stray key would be a yes.
    mode: wanted === 'none' ? wanted : mode === 'auto' && (wanted === 'web' || wanted === 'cli') ? 'web' : mode,
    timeoutMs: seconds >= 0 ? Math.min(timeoutMs, seconds * 1000) : timeoutMs,
  } as const;
  return { ...policy, approval };
}
