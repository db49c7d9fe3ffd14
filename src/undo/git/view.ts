// A view is a git folder of ours for one state of a repository: a copy of its index, and a survey of the rest. While
// that state lasts, a look at the repository costs one `git status`.

import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expandHome } from '../../facts/paths.ts';
import { sha256 } from '../../shared/digest.ts';
import { type Bytes, below, native, toBytes, toText } from '../bytes.ts';
import { glanceAt, namesIn } from '../disk.ts';
import type { Repository } from '../types.ts';
import { readRefs } from './repository.ts';
import { fields, type Git, makeGitFolder } from './run.ts';
import { type Survey, survey } from './survey.ts';

export interface View {
  readonly folder: string;
  readonly survey: Survey;
}

/** Settings that say what the disk is like, and name no program. */
const KEPT_SETTINGS = /^core\.(ignorecase|filemode|symlinks|precomposeunicode|longpaths)$/;
const OUR_SETTINGS = 'bare=false\nfsync=none\nsplitindex=false\nuntrackedcache=false\n';
/** A file then equals a commit's only if its bytes do. */
const NO_CONVERSION = '\n* -text -ident !eol !crlf !working-tree-encoding\n';
/** Git does not report a new mode, so a survey is made again in time: the more it took, the later. */
const LIFETIME_PER_COST = 2000;
const MAX_LIFETIME_MS = 3_600_000;
const UNFINISHED_MS = 60_000;

export function viewOf(git: Git, repository: Repository): View {
  const folder = join(git.folder, `${prefixOf(repository)}-${digest(signatureOf(repository))}`);
  try {
    const kept = JSON.parse(fs.readFileSync(join(folder, 'survey.json'), 'utf8'));
    const left = kept.expiresAt - Date.now();
    // More is left only of one that was made while the clock was ahead.
    if (left > 0 && left <= MAX_LIFETIME_MS) return { folder, survey: kept.survey };
  } catch {
    // It is made anew, whatever was wrong with it.
  }
  return makeView(git, repository, folder);
}

/** Those that have expired, and all of this repository's. */
export function dropViews(git: Git, repository: Repository | undefined): void {
  for (const name of namesIn(git.folder)) {
    const { mtimeMs = 0 } = glanceAt(toBytes(join(git.folder, name))) ?? {};
    const lifetime = name.startsWith('new-') ? UNFINISHED_MS : MAX_LIFETIME_MS;
    if (
      (repository && name.startsWith(prefixOf(repository))) ||
      (name.includes('-') && mtimeMs < Date.now() - lifetime)
    ) {
      fs.rmSync(join(git.folder, name), { recursive: true, force: true, maxRetries: 2 });
    }
  }
}

function makeView(git: Git, repository: Repository, folder: string): View {
  const startedAt = Date.now();
  const settings = fields(git.own(repository, ['config', '-z', '--list'])).map((line) => {
    const end = line.indexOf('\n');
    return end === -1 ? ([line, 'true'] as const) : ([line.slice(0, end), line.slice(end + 1)] as const);
  });
  const refs = readRefs(git, repository);
  const format = new Map(settings).get('extensions.objectformat') === 'sha256' ? 'sha256' : 'sha1';
  fs.mkdirSync(git.folder, { recursive: true, mode: 0o700 });
  const draft = fs.mkdtempSync(join(git.folder, 'new-'));
  try {
    makeGitFolder(draft, format, refs.head, coreSettings(repository, new Map(settings)));
    copyState(repository, draft);
    const upstreams = settings.filter(([key]) => /^branch\..+\.(remote|merge)$/.test(key));
    const hasFilters = settings.some(([key]) => key.startsWith('filter.'));
    const made = {
      ...survey(git, draft, { ...repository, format }, refs.head, hasFilters),
      ...refs,
      format,
      upstreams,
    };
    const expiresAt = Date.now() + Math.min((Date.now() - startedAt) * LIFETIME_PER_COST, MAX_LIFETIME_MS);
    fs.writeFileSync(join(draft, 'survey.json'), JSON.stringify({ expiresAt, survey: made }), { mode: 0o600 });
    // Where another process was first, it may be at work in its view, which serves as well as ours.
    if ((glanceAt(toBytes(join(folder, 'survey.json')))?.mtimeMs ?? 0) < startedAt) dropViews(git, repository);
    try {
      fs.renameSync(draft, folder);
    } catch (error) {
      if (!fs.existsSync(folder)) throw error;
    }
    return { folder, survey: made };
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

function coreSettings({ root }: Repository, settings: ReadonlyMap<Bytes, Bytes>): Bytes {
  const quoted = (value: Bytes): Bytes => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const file = (key: string, name: string): Bytes => {
    const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name);
    const path = toBytes(expandHome(toText(settings.get(`core.${key}`) ?? toBytes(usual)), homedir()));
    return `${key}=${quoted(path.startsWith('/') ? path : below(root, path))}\n`;
  };
  const kept = [...settings].filter(([key]) => KEPT_SETTINGS.test(key));
  const lines = kept.map(([key, value]) => `${key.slice('core.'.length)}=${quoted(value)}\n`);
  return [OUR_SETTINGS, ...lines, file('excludesfile', 'ignore'), file('attributesfile', 'attributes')].join('');
}

function copyState({ gitFolder, common }: Repository, view: string): void {
  const read = (path: string): Bytes =>
    fs.statSync(path, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(path, 'latin1') : '';
  fs.mkdirSync(join(view, 'info'), 0o700);
  const options = { encoding: 'latin1', mode: 0o600 } as const;
  fs.writeFileSync(join(view, 'info/exclude'), read(join(common, 'info/exclude')), options);
  fs.writeFileSync(join(view, 'info/attributes'), read(join(common, 'info/attributes')) + NO_CONVERSION, options);
  for (const name of namesIn(gitFolder).filter((entry) => /^(index|sharedindex\.\w+)$/.test(entry))) {
    const status = fs.statSync(join(gitFolder, name));
    if (!status.isFile()) continue;
    fs.copyFileSync(join(gitFolder, name), join(view, name));
    // Git distrusts the entries that are no older than the index itself.
    const time = Math.floor(status.mtimeMs / 1000);
    fs.utimesSync(join(view, name), time, time);
  }
}

/** Git replaces each of these files when it changes one. */
function signatureOf({ gitFolder, common }: Repository): string {
  const own = ['HEAD', 'index', 'config.worktree', 'reftable/tables.list'].map((name) => `${gitFolder}/${name}`);
  const names = 'config packed-refs refs/stash logs/refs/stash reftable/tables.list info/exclude info/attributes';
  const shared = names.split(' ').map((name) => `${common}/${name}`);
  const paths = [...own, ...shared, `${homedir()}/.gitconfig`, `${common}/refs/heads`].map(toBytes);
  const stamps: string[] = [];
  for (const path of paths) {
    const status = glanceAt(path);
    stamps.push(`${path} ${status?.ino} ${status?.size} ${status?.ctimeMs}`);
    if (status?.isDirectory()) for (const name of namesIn(native(path), 'latin1')) paths.push(below(path, name));
  }
  return stamps.join('\0');
}

function prefixOf({ root }: Repository): string {
  return digest(root);
}

function digest(text: string): string {
  return sha256(text).slice(0, 20);
}
