import { readdirSync } from 'node:fs';
import { compileGlob, hasWildcard, type Matcher } from '../../shared/glob.ts';
import { wordSet } from '../../shared/words.ts';
import type { Report } from './report.ts';

/** A wildcard is tried on these too: the server may see another disk, or the file may not be there yet. */
const WELL_KNOWN = [
  ...wordSet(`
    ./.env ./.env.local ./.env.production ./.git
    ~/.ssh/id_rsa ~/.ssh/id_ed25519 ~/.ssh/id_ecdsa ~/.ssh/authorized_keys ~/.aws/credentials ~/.kube/config ~/.gnupg
    ~/.azure ~/.netrc ~/.npmrc ~/.pypirc ~/.pgpass ~/.git-credentials ~/.docker/config.json ~/.config/gcloud
    ~/.config/gh/hosts.yml ~/.config/portcullis/policy.yaml ~/.bashrc ~/.zshrc ~/.profile
    ~/.claude/settings.json ~/.codex/hooks.json ~/.gemini/settings.json ~/.cursor/hooks.json
    ~/.copilot/hooks/portcullis.json ~/.config/opencode/plugins/portcullis.js
    /etc/shadow /etc/passwd /etc/sudoers /proc/self/environ /dev/sda /dev/nvme0n1`),
];
const MAX_NAME = 255;

/** The paths that an absolute pattern may match. */
export function matchPaths(pattern: string, folder: string, report: Report): string[] {
  const { home } = report.surroundings;
  const known = WELL_KNOWN.map((path) => path.replace(/^[.~]/, (start) => (start === '~' ? home : folder)));
  const [root = '', ...names] = pattern.split('/');
  let paths = [root];
  for (const name of names.filter((name) => name !== '')) {
    report.spend('work', paths.length * name.length);
    if (!hasWildcard(name)) paths = paths.map((path) => `${path}/${name}`);
    else {
      const matches = nameMatcher(name);
      paths = paths.flatMap((path) => {
        const entries = entriesOf(`${path}/`, known, report);
        report.spend('work', entries.length * (8 + name.length));
        return entries.filter(matches).map((entry) => `${path}/${entry}`);
      });
    }
  }
  return paths;
}

export function nameMatcher(pattern: string): Matcher {
  if (pattern.length > MAX_NAME) return () => false;
  const matches = compileGlob(pattern.replace(/\[\[:\w+:\]\]/g, '?'));
  return (name) => (!name.startsWith('.') || pattern.startsWith('.')) && matches(name);
}

function entriesOf(folder: string, known: readonly string[], report: Report): string[] {
  report.spend('lookups', 1);
  const expected = known.filter((path) => path.startsWith(folder));
  const names = expected.map((path) => path.slice(folder.length).replace(/\/.*/, ''));
  return [...new Set([...names, ...(report.surroundings.isRemote ? [] : list(folder))])];
}

function list(folder: string): string[] {
  // Listing a network share would sign in to it, and `/proc` would show our own process.
  if (/^\/(\/|proc\/|dev\/)/.test(folder)) return [];
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
