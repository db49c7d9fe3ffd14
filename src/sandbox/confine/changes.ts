// Mounts are made once, at the start. This tells the person what they have come to miss since.
import { existsSync } from 'node:fs';
import { messageOf } from '../../shared/errors.ts';
import { FileWatch } from '../../shared/file-watch.ts';
import type { Launch } from './launch.ts';
import { identityOf } from './moved-secrets.ts';
import { accessTo, foldersAbove, grantLine } from './paths.ts';
import { strayFiles } from './private-home.ts';
import type { Request, View } from './types.ts';
import { coversIn } from './view.ts';

const LEAST_PAUSE_MS = 2000;
/** So that looking takes half a percent of the time, however large the project. */
const PAUSE_PER_LOOK = 200;
/** While the server is silent, each pause is this many times the last, up to the longest. */
const SLOWING = 4;
const LONGEST_PAUSE_MS = 60_000;

export class Changes {
  readonly #request: Request;
  readonly #view: View;
  readonly #privateHome: string;
  readonly #started = Date.now();
  readonly #known: Map<string, string | undefined>;
  readonly #told = new Set<string>();
  #leastPauseMs = LEAST_PAUSE_MS;
  #next: { readonly timer: NodeJS.Timeout; readonly pauseMs: number } | undefined;
  readonly #watch: FileWatch;
  #roots = (): readonly string[] => [];

  constructor(request: Request, { view, privateHome }: Launch) {
    this.#request = request;
    this.#view = view;
    this.#privateHome = privateHome;
    this.#known = new Map(view.covered.map((path) => [path, identityOf(path)]));
    this.#watch = new FileWatch(view.covered, () => this.lookSoon());
  }

  /** `roots` gives them as they are now, with those that the client has announced. */
  watch(roots: () => readonly string[]): void {
    this.#roots = roots;
    this.lookSoon();
  }

  /** For when the server is at work, or a file that is covered has changed. */
  lookSoon(): void {
    if (this.#next?.pauseMs !== this.#leastPauseMs) this.#lookAfter(this.#leastPauseMs);
  }

  #lookAfter(pauseMs: number): void {
    clearTimeout(this.#next?.timer);
    const lookNow = async (): Promise<void> => {
      this.#next = undefined;
      const start = performance.now();
      this.#watch.renew();
      await this.look();
      this.#leastPauseMs = Math.max(LEAST_PAUSE_MS, (performance.now() - start) * PAUSE_PER_LOOK);
      const longer = Math.min(pauseMs * SLOWING, LONGEST_PAUSE_MS);
      this.#lookAfter(Math.max(this.#leastPauseMs, this.#next ? 0 : longer));
    };
    this.#next = { timer: setTimeout(lookNow, pauseMs).unref(), pauseMs };
  }

  async look(): Promise<void> {
    const { name, roots, userHome, knows } = this.#request;
    for (const root of this.#roots()) {
      if (roots.includes(root) || accessTo(root, this.#view.places) || knows.holdsHome(root)) continue;
      const line = grantLine(name, 'write', root, userHome);
      this.#tell(`the root ${root} came after the start, so the server cannot see it. To allow it: ${line}`);
    }
    this.#noteStrays();
    for (const folder of this.#view.writable) {
      try {
        const { hidden, readOnly } = await coversIn(folder, this.#request, true);
        for (const path of readOnly) this.#note(path, 'can change it. Other programs run or obey it, so look at it');
        for (const path of hidden) this.#note(path, 'can reach it. Start the server again to hide it');
      } catch (error) {
        this.#tell(`new config files go unnoticed: ${messageOf(error)}`);
      }
    }
  }

  /** Such a write succeeds, and the person would look for the file in vain. */
  #noteStrays(): void {
    const { name, userHome } = this.#request;
    try {
      for (const path of strayFiles(this.#privateHome, userHome, this.#view, this.#started)) {
        const folders = foldersAbove(path).filter((folder) => folder.length > userHome.length);
        const place = folders.find((folder) => existsSync(folder)) ?? folders.at(-1) ?? path;
        const line = grantLine(name, 'write', place, userHome);
        const first = existsSync(place) ? '' : 'create it and ';
        this.#tell(
          `what it wrote to ${place} lies in its private home, ${this.#privateHome}. For the real place, ${first}add to the policy: ${line}`,
        );
      }
    } catch {
      // The server changes its home while we look. The next look may do better.
    }
  }

  /** A file that is saved by renaming another over it loses its mount. */
  #note(path: string, consequence: string): void {
    if (this.#known.get(path) === identityOf(path) || this.#request.settings.write.includes(path)) return;
    const what = this.#known.has(path) ? 'was replaced' : 'appeared';
    this.#tell(`${path} ${what} while the server was confined, and the server ${consequence}.`);
  }

  #tell(line: string): void {
    if (!this.#told.has(line)) this.#request.tell(line);
    this.#told.add(line);
  }
}
