import type { Dirent } from 'node:fs';
import { compileGlob, hasWildcard, type Matcher } from '../../shared/glob.ts';
import { wordSet } from '../../shared/words.ts';
import { entriesIn } from '../disk.ts';
import { followLinks } from '../locations.ts';
import type { Report } from './report.ts';

/** A wildcard is tried on these too: the server may see another disk, or the file may not be there yet. */
const WELL_KNOWN = wordSet(`
  ./.env ./.env.local ./.env.production ./.git
  ~/.ssh/id_rsa ~/.ssh/id_ed25519 ~/.ssh/id_ecdsa ~/.ssh/authorized_keys ~/.aws/credentials ~/.kube/config ~/.gnupg
  ~/.azure ~/.netrc ~/.npmrc ~/.pypirc ~/.pgpass ~/.git-credentials ~/.docker/config.json ~/.config/gcloud
  ~/.config/gh/hosts.yml ~/.config/portcullis/policy.yaml ~/.bashrc ~/.zshrc ~/.profile
  ~/.claude/settings.json ~/.codex/hooks.json ~/.gemini/settings.json ~/.cursor/hooks.json
  ~/.copilot/hooks/portcullis.json ~/.config/opencode/plugins/portcullis.js
  /etc/shadow /etc/passwd /etc/sudoers /proc/self/environ /dev/sda /dev/nvme0n1`);
const MAX_NAME = 255;
const MAX_FOLDERS = 512;
/** Asking the disk costs about as much as this many names of a listing. */
const DISK_COST = 4;

/** A path that a pattern may stand for. */
export interface Match {
  readonly path: string;
  /** With the links of its folders followed. */
  readonly entry: string;
  /** With its own link followed too, if it is one. */
  readonly target: string;
}

/** What an absolute pattern may match. A listing tells which names are links, so no other name needs a look-up. */
export function matchPaths(pattern: string, folder: string, report: Report): Match[] {
  const { home, isRemote } = report.surroundings;
  const known = [...WELL_KNOWN].map((path) => path.replace(/^[.~]/, (start) => (start === '~' ? home : folder)));
  const below = (parent: Match, name: string, mayBeLink: boolean): Match => {
    const path = `${parent.path}/${name}`;
    const entry = parent.target === parent.path ? path : `${parent.target.replace(/\/$/, '')}/${name}`;
    return { path, entry, target: mayBeLink && !isRemote ? followLinks(name, `${parent.target}/`) : entry };
  };
  const [root = '', ...names] = pattern.split('/');
  let matches: Match[] = [{ path: root, entry: root, target: root }];
  for (const [index, name] of names.entries()) {
    if (name === '') continue;
    report.spend('work', matches.length * name.length);
    if (!hasWildcard(name)) {
      report.spend('names', matches.length * DISK_COST);
      matches = matches.map((parent) => below(parent, name, true));
      continue;
    }
    const fits = nameMatcher(name);
    const above = /^\*{2,3}$/.test(name) && index < names.length - 1 ? matches : undefined;
    matches = matches.flatMap((parent) => {
      const entries = entriesOf(`${parent.path}/`, known, report);
      report.spend('names', DISK_COST + entries.size);
      report.spend('work', entries.size * name.length);
      return [...entries].filter(([entry]) => fits(entry)).map(([entry, isLink]) => below(parent, entry, isLink));
    });
    if (above) matches = [...above, ...matches, ...(isRemote ? [] : foldersBelow(matches, below))];
  }
  return matches;
}

/** What `**` adds in zsh, and in bash with `globstar`: the nearest folders first, and none inside `node_modules`. */
function foldersBelow(
  starts: readonly Match[],
  below: (parent: Match, name: string, mayBeLink: boolean) => Match,
): Match[] {
  const folders = [...starts];
  for (const [index, parent] of folders.entries()) {
    if (index >= MAX_FOLDERS || folders.length - starts.length >= MAX_FOLDERS) break;
    for (const entry of parent.path.endsWith('/node_modules') ? [] : list(`${parent.path}/`)) {
      if (entry.isDirectory() && !entry.name.startsWith('.')) folders.push(below(parent, entry.name, false));
    }
  }
  return folders.slice(starts.length, starts.length + MAX_FOLDERS);
}

export function nameMatcher(pattern: string): Matcher {
  if (pattern.length > MAX_NAME) return () => false;
  const matches = compileGlob(pattern.replace(/\[\[:\w+:\]\]/g, '?'));
  return (name) => (!name.startsWith('.') || pattern.startsWith('.')) && matches(name);
}

/** Each name, and whether it is a link. */
function entriesOf(folder: string, known: readonly string[], { surroundings }: Report): Map<string, boolean> {
  const expected = known.filter((path) => path.startsWith(folder));
  const entries = new Map(expected.map((path) => [path.slice(folder.length).replace(/\/.*/, ''), true]));
  for (const entry of surroundings.isRemote ? [] : list(folder)) entries.set(entry.name, entry.isSymbolicLink());
  return entries;
}

function list(folder: string): Dirent[] {
  // Listing a network share would sign in to it, and `/proc` would show our own process.
  return /^\/(\/|proc\/|dev\/)/.test(folder) ? [] : entriesIn(folder);
}
