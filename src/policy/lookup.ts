import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { realLocation } from '../facts/locations.ts';
import { projectFolders } from '../facts/worktrees.ts';
import { type Store, unlessUnusable } from '../store/store.ts';
import { DEFAULT_POLICY } from './default-policy.ts';
import { keptPolicy, mayHaveHadPolicy, noteEarlierUse } from './kept.ts';
import { isTrusted, wasEverTrusted } from './trust.ts';
import { awaitSave, NoPolicyError, readPolicyFile, type Vacancy } from './vacancy.ts';

export interface PolicyLookup {
  readonly home: string;
  readonly workingDirectory: string;
  /** `--config` or `MCP_POLICY_PATH`, made absolute. */
  readonly named: string | undefined;
  /** A file that may only tighten, whatever else is in force. */
  readonly stranger?: string | undefined;
  /** Without it no project's file is trusted, and the default stands in for the home's. */
  readonly state: Store | undefined;
  /** Whether the home's log shows that calls were decided here. */
  readonly hasDecided?: () => boolean;
  /** Nothing is written: neither the default, where the home has no policy yet, nor the text to keep. */
  readonly readOnly?: boolean;
}

export interface PolicyText {
  readonly path: string;
  readonly text: string;
  readonly trusted: boolean;
  /** Set where `text` is the last good one, and not what the file holds. */
  readonly vacancy?: Vacancy | undefined;
  /** The real working directory, where the file is a project's from a folder above it. */
  readonly subfolder?: string | undefined;
}

const OWN_NAME = 'portcullis.yaml';

/** Many tools have a `policies.yaml`, so it is ours only if it has profiles by name. */
export const PROJECT_FILES: Readonly<Record<string, RegExp>> = {
  [OWN_NAME]: /^/,
  'rampart.yaml': /^/,
  'seatbelt.config.json': /^/,
  'policies.yaml': /(^|^\{[\s\S]*?[\s,]|^\{)["']?profiles["']?\s*:(?!\s*[-[])/m,
};

/** The files in force, the one whose settings count first. `onNewHome` is for a home that never had a policy. */
export function findPolicyTexts(lookup: PolicyLookup, onNewHome: 'create' | 'fail'): PolicyText[] {
  const { stranger, state, workingDirectory } = lookup;
  // The relative patterns of a named file start at the working directory, wherever it lies.
  const above = lookup.named === undefined ? pathsAbove(workingDirectory) : [];
  const texts = findOwnTexts(lookup, above, onNewHome);
  if (stranger !== undefined && !texts.some(({ path }) => path === stranger))
    texts.push({ ...readNamed(stranger, state), trusted: false });
  return texts.map((file) =>
    above.includes(file.path) ? { ...file, subfolder: realLocation(workingDirectory) } : file,
  );
}

/** What is worth watching. To await a file above would wake a wrapper for any write there, and a call looks anyway. */
export function policyPaths({ named, stranger, home, workingDirectory }: PolicyLookup): string[] {
  const project = [...pathsIn(workingDirectory), ...pathsAbove(workingDirectory).filter(existsSync)];
  return [named ?? [...project, homePolicyPath(home)], stranger ?? []].flat();
}

/** Where a project's policy may lie, the nearest first. */
export function projectPaths(workingDirectory: string): string[] {
  return [...pathsIn(workingDirectory), ...pathsAbove(workingDirectory)];
}

function pathsIn(folder: string): string[] {
  return Object.keys(PROJECT_FILES).map((name) => join(folder, name));
}

/** Outside a repository, nothing says that the folders above belong to the same project. */
function pathsAbove(workingDirectory: string): string[] {
  const [, ...folders] = projectFolders(resolve(realLocation(workingDirectory)));
  const top = folders.at(-1);
  return top !== undefined && existsSync(join(top, '.git')) ? folders.map((folder) => join(folder, OWN_NAME)) : [];
}

/** Every file on the way up counts, or whoever added a nearer one would be rid of the repository's. */
function findOwnTexts(lookup: PolicyLookup, above: readonly string[], onNewHome: 'create' | 'fail'): PolicyText[] {
  const { named, state, workingDirectory } = lookup;
  if (named !== undefined) return [readNamed(named, state)];
  const project = [...pathsIn(workingDirectory), ...above].flatMap((path) => readProjectFile(path, state) ?? []);
  const strangers = project.filter((file) => !file.trusted);
  if (strangers.length < project.length) return [...project.filter((file) => file.trusted), ...strangers];
  return [readHomeFile(lookup, onNewHome), ...strangers];
}

/** Before a process's first look. A running wrapper looks twice instead, and must not hold up its calls. */
export function awaitProjectFiles({ named, state, workingDirectory }: PolicyLookup): void {
  if (named !== undefined || !state) return;
  for (const path of projectPaths(workingDirectory)) {
    const isMissing = (): boolean => !existsSync(path) && wasEverTrusted(state, path);
    // A store that cannot tell means waiting, and must not keep a wrapper from starting.
    awaitSave(dirname(path), () => unlessUnusable(isMissing) ?? true);
  }
}

export function homePolicyPath(home: string): string {
  return join(home, 'policy.yaml');
}

/** What the person is told of a text that stands in for its file. */
export function noticesOf({ path, vacancy }: Pick<PolicyText, 'path' | 'vacancy'>): string[] {
  return vacancy ? [`${path} is ${vacancy}, so the last good policy that it held is in force.`] : [];
}

function readNamed(path: string, state: Store | undefined): PolicyText {
  const { text, vacancy } = readPolicyFile(path);
  const inForce = vacancy ? state && keptPolicy(state, path) : text;
  if (inForce !== undefined) return { path, text: inForce, trusted: true, vacancy };
  if (vacancy === 'missing') throw new NoPolicyError(`${path}: there is no such policy file.`);
  throw noPolicy(path, vacancy, 'write "mode: protect" in it for the defaults');
}

/** A trusted file that is gone altogether was deleted, as by a switch of branch, and the home's policy applies. */
export function readProjectFile(path: string, state?: Store): PolicyText | undefined {
  const mark = PROJECT_FILES[basename(path)];
  const { text, vacancy } = readPolicyFile(path);
  const trusts = (content: string): boolean => state !== undefined && isTrusted(state, path, content);
  const file = text !== undefined && mark?.test(text) ? { path, text, trusted: trusts(text) } : undefined;
  if (!vacancy || vacancy === 'missing' || file?.trusted || !state || !wasEverTrusted(state, path)) return file;
  const kept = keptPolicy(state, path);
  if (kept !== undefined && trusts(kept)) return { path, text: kept, trusted: true, vacancy };
  throw noPolicy(path, vacancy, "delete it, and the home's policy applies");
}

function readHomeFile(lookup: PolicyLookup, onNewHome: 'create' | 'fail'): PolicyText {
  const { home, state, readOnly } = lookup;
  const path = homePolicyPath(home);
  const { text, vacancy } = readPolicyFile(path);
  if (!vacancy) return { path, text, trusted: true };
  if (!state) return { path, text: DEFAULT_POLICY, trusted: true };

  const kept = keptPolicy(state, path);
  const hasLostState = (state.isFresh || !existsSync(state.path)) && lookup.hasDecided?.();
  const isNew = vacancy === 'missing' && kept === undefined && !hasLostState && !mayHaveHadPolicy(state, path);
  if (isNew && onNewHome === 'create' && !readOnly) writeDefault(path);
  // Of many that start at once on a new home, another may have written the file and left its traces meanwhile.
  const again = readPolicyFile(path);
  if (!again.vacancy) return { path, text: again.text, trusted: true };
  if (kept !== undefined) return { path, text: kept, trusted: true, vacancy };
  if (isNew && onNewHome === 'create') return { path, text: DEFAULT_POLICY, trusted: true };
  // Or the next command that makes a state.db would make the home look new.
  if (hasLostState && !readOnly) noteEarlierUse(state);
  throw noPolicy(path, vacancy, 'run "portcullis init" for the defaults');
}

function noPolicy(path: string, vacancy: Vacancy | undefined, wayOut: string): NoPolicyError {
  return new NoPolicyError(`${path}: it is ${vacancy}, and no good copy of it is kept. Restore it, or ${wayOut}.`);
}

function writeDefault(path: string): void {
  // Whole or not at all: another process would refuse an empty policy.
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, DEFAULT_POLICY, { mode: 0o600 });
    linkSync(draft, path);
  } catch {
    // Another process was first, or the home cannot be written, which the log will report.
  }
  if (existsSync(draft)) rmSync(draft);
}
