// The one place that starts git. It gets none of our environment, which a project's settings may have shaped.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { devNull, homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin, realLocation } from '../../facts/locations.ts';
import { type Bytes, toText } from '../bytes.ts';
import { glanceAt } from '../disk.ts';
import type { Objects, Repository } from '../types.ts';

export interface Manner {
  readonly input?: Bytes | Buffer;
  /** Exit statuses that are answers, beside 0. */
  readonly accepts?: readonly number[];
  readonly maxBytes?: number;
  readonly waitMs?: number;
  readonly variables?: Readonly<Record<string, string>>;
}

const USUAL_FOLDERS = ['/opt/homebrew/bin', '/usr/local/bin', '/usr/bin', '/bin'];
const WAIT_MS = 10_000;
const MAX_OUTPUT_BYTES = 500e6;
const FIXED = {
  LC_ALL: 'C',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_NO_LAZY_FETCH: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TRACE2: '0',
  GIT_TRACE2_EVENT: '0',
  GIT_TRACE2_PERF: '0',
};

/**
 * Git, run so that nothing in a repository can make it start a program. Whatever looks at files or objects runs in a git
 * folder of ours, where no configuration names a filter, a hook, a monitor or a remote.
 */
export class Git {
  /** Where our git folders are. */
  readonly folder: string;
  #program: string | undefined;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** With the repository's own configuration: only for its refs and settings. */
  own({ gitFolder }: Repository, words: readonly string[], manner: Manner = {}): Bytes {
    const quiet = ['--no-pager', '-c', `core.hooksPath=${devNull}`, '-c', 'core.fsmonitor=false'];
    const variables = { GIT_DIR: gitFolder, HOME: homedir(), XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME ?? '' };
    return this.#run(gitFolder, [...quiet, ...words], { ...manner, variables }).toString('latin1');
  }

  /** In `view`, on the repository's files and objects. Git may refresh the view's copy of the index. */
  inView(view: string, repository: Repository, words: readonly string[], manner: Manner = {}): Bytes {
    const root = toText(repository.root);
    const variables = { ...apart(view, repository), GIT_WORK_TREE: root, GIT_OPTIONAL_LOCKS: '1', ...manner.variables };
    return this.#run(root, words, { ...manner, variables }).toString('latin1');
  }

  /** On the objects alone, which may outlive a work tree. */
  onObjects(objects: Objects, words: readonly string[], manner: Manner = {}): Buffer {
    const bare = join(this.folder, objects.format);
    if (!existsSync(join(bare, 'HEAD'))) makeGitFolder(bare, objects.format, undefined);
    return this.#run(bare, words, { ...manner, variables: apart(bare, objects) });
  }

  #run(cwd: string, words: readonly string[], { input, accepts = [], maxBytes, waitMs, variables }: Manner): Buffer {
    this.#program ??= findGit();
    const { SystemRoot } = process.env;
    const { status, stdout, stderr, error } = spawnSync(this.#program, words, {
      cwd,
      env: { ...FIXED, PATH: dirname(this.#program), SystemRoot, ...variables },
      input: typeof input === 'string' ? Buffer.from(input, 'latin1') : input,
      maxBuffer: maxBytes ?? MAX_OUTPUT_BYTES,
      timeout: waitMs ?? WAIT_MS,
      killSignal: 'SIGKILL',
      windowsHide: true,
    });
    if (!error && (status === 0 || accepts.includes(status ?? -1))) return stdout;
    throw new Error(`git failed: ${error?.message ?? stderr.toString().trim().split('\n')[0]}`);
  }
}

export function makeGitFolder(folder: string, format: string, head: string | undefined, core: Bytes = ''): void {
  mkdirSync(join(folder, 'refs'), { recursive: true, mode: 0o700 });
  const [version, extensions] = format === 'sha1' ? [0, ''] : [1, `[extensions]\nobjectformat=${format}\n`];
  const config = `[core]\nrepositoryformatversion=${version}\n${core}${extensions}`;
  // Another process may be making the same folder, and git takes it for one as soon as it has a HEAD.
  for (const [name, text] of Object.entries({ config, HEAD: `${head ?? 'ref: refs/heads/none'}\n` })) {
    writeFileSync(join(folder, `${name}.${process.pid}`), text, { encoding: 'latin1', mode: 0o600 });
    renameSync(join(folder, `${name}.${process.pid}`), join(folder, name));
  }
}

export function fields(output: Bytes, separator = '\0'): Bytes[] {
  return output.split(separator).filter((field) => field !== '');
}

function apart(gitFolder: string, { common }: Pick<Objects, 'common'>): Record<string, string> {
  return {
    GIT_DIR: gitFolder,
    GIT_OBJECT_DIRECTORY: join(common, 'objects'),
    GIT_SHALLOW_FILE: join(common, 'shallow'),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
  };
}

/** A project can put itself on the PATH, so that comes last, and never counts inside a repository or where we run. */
function findGit(): string {
  const name = process.platform === 'win32' ? 'git.exe' : 'git';
  const isProgram = (folder: string): boolean => existsSync(join(folder, name));
  const isForeign = (folder: string): boolean => {
    const real = realLocation(folder);
    const here = realLocation('.');
    if (!isWithin(realLocation(homedir()), here) && isWithin(real, here)) return true;
    for (let above = real; above !== dirname(above); above = dirname(above)) {
      if (above !== homedir() && glanceAt(Buffer.from(join(above, '.git')).toString('latin1'))) return true;
    }
    return false;
  };
  const found =
    USUAL_FOLDERS.find(isProgram) ??
    (process.env.PATH ?? '')
      .split(delimiter)
      .find((folder) => isAbsolute(folder) && isProgram(folder) && !isForeign(folder));
  if (found === undefined) throw new Error('git is not installed');
  return join(found, name);
}
