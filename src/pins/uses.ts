// A name is chosen by whoever wrote the entry, so two cloned projects can each have another server called `github`.
import { isWithin } from '../facts/locations.ts';
import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';

/** One way in which a name is used: for this package, image, script or URL, started in this folder. */
export interface Use {
  readonly source: string;
  readonly folder: string;
}

/** A project's own entry for a name. Two with the same `launch` start the same server in the same way. */
export interface OwnEntry {
  readonly project: string;
  readonly launch: string;
}

export interface Choice {
  readonly key: string;
  /** Pins from before uses were noted may be another project's. They are this one's only once its tools match them. */
  readonly when: 'noted' | 'now' | 'on-match';
}

const USE_MS = 100 * 365 * 86_400_000;

/** Whose pins each use of one name has. */
export class Uses {
  readonly #state: Store;
  readonly #name: string;
  readonly #uses: Scoped<Use & { readonly key: string }>;

  constructor(state: Store, name: string) {
    this.#state = state;
    this.#name = name;
    this.#uses = new Scoped(state, 'pin-use', USE_MS);
  }

  /** Undefined where the name was used before, but never in this folder. */
  known({ source, folder }: Use): Choice | undefined {
    const uses = this.#all();
    const here = uses.filter((use) => use.folder === folder);
    const exact = here.find((use) => use.source === source);
    if (exact) return { key: exact.key, when: 'noted' };
    if (here[0]) return { key: here[0].key, when: 'now' };
    if (uses.length > 0) return undefined;
    const isPinned = this.#state.read(() =>
      this.#state.statement('SELECT 1 FROM pinned_servers WHERE key = ?').get(this.#name),
    );
    return { key: this.#name, when: isPinned ? 'on-match' : 'now' };
  }

  /** New pins go to a project's own entry, or to a global one, that has not used the name. Else the command has changed. */
  forStranger({ source, folder }: Use, entryAt: (folder: string) => OwnEntry | undefined): Choice {
    const uses = this.#all();
    const same = uses.filter((use) => use.source === source);
    const own = entryAt(folder);
    if (!own) {
      if (same[0]) return { key: same[0].key, when: 'now' };
      const global = uses.find((use) => !entryAt(use.folder));
      return global ? { key: global.key, when: 'on-match' } : { key: `${this.#name} ${source}`, when: 'now' };
    }
    // Other arguments or variables give other tools. With no entry left to compare, the source decides.
    const earlier =
      uses.find((use) => isWithin(use.folder, own.project)) ??
      same.find((use) => (entryAt(use.folder) ?? own).launch === own.launch);
    return { key: earlier?.key ?? `${this.#name} ${source}${same[0] ? ` ${own.project}` : ''}`, when: 'now' };
  }

  note(use: Use, key: string): void {
    this.#uses.set(`server:${this.#name}`, JSON.stringify([use.source, use.folder]), { ...use, key });
  }

  #all(): (Use & { readonly key: string })[] {
    return this.#uses.entries(`server:${this.#name}`).map(([, use]) => use);
  }
}
