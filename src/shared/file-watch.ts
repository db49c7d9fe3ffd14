import { existsSync, type FSWatcher, lstatSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';

/** A folder tells of every write in it, so a busy one is left alone until the watch is renewed. */
const OTHER_EVENTS = 8;

/**
 * A hint that a file was edited, replaced, removed or made. It can fail to come, as on a network disk or past the
 * system's limit on watches, so nothing may depend on it alone.
 */
export class FileWatch {
  readonly #paths: readonly string[];
  readonly #onChange: () => void;
  readonly #watchers: FSWatcher[] = [];

  constructor(paths: readonly string[], onChange: () => void) {
    this.#paths = paths;
    this.#onChange = onChange;
  }

  /** Watches what is at each path now, until the first change. So look at the files after this, not before. */
  renew(): void {
    this.#stop();
    const awaited = new Map<string, string[]>();
    for (let path of this.#paths) {
      if (this.#watch(path, () => this.#tell()) && !isLink(path)) continue;
      while (dirname(path) !== path && !existsSync(dirname(path))) path = dirname(path);
      awaited.set(dirname(path), [...(awaited.get(dirname(path)) ?? []), basename(path)]);
    }
    for (const [folder, names] of awaited) {
      let others = 0;
      const watcher = this.#watch(folder, (name) => {
        if (name === null || names.includes(name)) this.#tell();
        else if (++others >= OTHER_EVENTS) watcher?.close();
      });
    }
  }

  #watch(path: string, onEvent: (name: string | null) => void): FSWatcher | undefined {
    try {
      const watcher = watch(path, { persistent: false }, (_, name) => onEvent(name)).on('error', () => {});
      this.#watchers.push(watcher);
      return watcher;
    } catch {
      return undefined;
    }
  }

  #tell(): void {
    this.#stop();
    this.#onChange();
  }

  #stop(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return true;
  }
}
