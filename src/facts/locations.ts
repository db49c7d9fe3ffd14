import { lstatSync, readlinkSync, realpathSync } from 'node:fs';

const IS_WINDOWS = process.platform === 'win32';
const IGNORES_CASE = IS_WINDOWS || process.platform === 'darwin';
const MAX_LINKS = 40;
/** `/`, `C:/` or `//server/`. */
const ROOT = IS_WINDOWS ? /^(?:[a-z]:\/|\/\/[^/]+\/|\/)/i : /^(?:[a-z]:\/|\/)/i;

export function isAbsolute(path: string): boolean {
  return ROOT.test(path);
}

export function withSlashes(path: string): string {
  return path.replaceAll('\\', '/');
}

export function isWithin(path: string, folder: string): boolean {
  const [inner, outer] = IGNORES_CASE ? [path.toLowerCase(), folder.toLowerCase()] : [path, folder];
  return (
    inner.startsWith(outer) && (inner.length === outer.length || outer.endsWith('/') || inner[outer.length] === '/')
  );
}

export function isDiskRoot(path: string): boolean {
  return ROOT.exec(path)?.[0] === path;
}

/** Resolves `.` and `..` by the text alone, as a server does that normalises a path before it opens it. */
export function normalise(path: string, base: string): string {
  return walk(path, base, () => 'missing');
}

/** Where the system would end up. The part that does not exist yet is kept as written. `base` holds no links. */
export function followLinks(path: string, base: string): string {
  return walk(path, base, inspect);
}

/** The canonical form of a path of this machine. */
export function realLocation(path: string, base: string = process.cwd()): string {
  const native = IS_WINDOWS ? withSlashes : String;
  const given = native(path);
  return followLinks(given, isAbsolute(given) ? '/' : followLinks(native(base), '/'));
}

type Entry = 'missing' | 'plain' | { readonly leadsTo: string };

function walk(path: string, base: string, look: (location: string) => Entry): string {
  let { root, names } = split(base);
  const remaining: string[] = [];
  const enter = (next: string): void => {
    const parts = split(next);
    if (parts.root) [root, names] = [parts.root, []];
    for (const name of parts.names.reverse()) remaining.push(name);
  };
  enter(path);
  let links = 0;
  // Nothing exists below a missing folder, so the disk is not asked again until `..` has led back out of it.
  let missingAt = Number.POSITIVE_INFINITY;
  for (let name = remaining.pop(); name !== undefined; name = remaining.pop()) {
    if (name === '..') names.pop();
    else names.push(name);
    if (names.length < missingAt) missingAt = Number.POSITIVE_INFINITY;
    if (name === '..' || names.length > missingAt) continue;
    const entry = look(root + names.join('/'));
    if (entry === 'missing') missingAt = names.length;
    else if (entry !== 'plain' && links++ < MAX_LINKS) {
      names.pop();
      enter(entry.leadsTo);
    }
  }
  return root + names.join('/');
}

function split(path: string): { root: string; names: string[] } {
  const root = ROOT.exec(path)?.[0] ?? '';
  const names = path.slice(root.length).split('/');
  return { root: root.toUpperCase(), names: names.filter((name) => name !== '' && name !== '.') };
}

function inspect(location: string): Entry {
  // Looking at a network share would sign in to it. `/proc/self` and `/dev/fd` would lead to our process, not the server's.
  if (/^\/(\/|dev\/|proc\/)/.test(location) || (!IS_WINDOWS && !location.startsWith('/'))) return 'missing';
  try {
    const status = lstatSync(location, { throwIfNoEntry: false });
    if (!status) return 'missing';
    if (status.isSymbolicLink()) return { leadsTo: withSlashes(readlinkSync(location)).replace(/^\/\/\?\//, '') };
    const isShortName = IS_WINDOWS && /~\d[^/]*$/.test(location);
    return isShortName ? { leadsTo: withSlashes(realpathSync.native(location)) } : 'plain';
  } catch {
    return 'missing';
  }
}
