import { compileGlob } from '../shared/glob.ts';

interface Entry {
  readonly names: readonly string[];
  /** Which of them it is filed under. */
  readonly key: number;
}

/**
 * Paths in the form that `comparable` gives, divided by commas. One that starts with `/`, `~/` or a drive holds only
 * there, and any other below every folder. `*` stands for any part of one name.
 */
export class PathTable {
  readonly paths: readonly string[];
  readonly #entries = new Map<string, Entry[]>();

  constructor(text: string) {
    this.paths = text.split(',').map((path) => path.trim());
    for (const path of this.paths) {
      const names = path.split('/');
      const key = names.findLastIndex((name) => !name.includes('*'));
      const name = names[key] as string;
      if (!this.#entries.get(name)?.push({ names, key })) this.#entries.set(name, [{ names, key }]);
    }
  }

  /** The path is one of them, or lies below one. */
  holds(path: string): boolean {
    return this.#finds(path, false);
  }

  /** The path is one of them. */
  names(path: string): boolean {
    return this.#finds(path, true);
  }

  #finds(path: string, mustEnd: boolean): boolean {
    const given = path.split('/');
    for (let index = 0; index < given.length; index++) {
      const entries = this.#entries.get(given[index] as string);
      if (entries?.some(({ names, key }) => standsAt(index - key, names, given, mustEnd))) return true;
    }
    return false;
  }
}

function standsAt(start: number, names: readonly string[], given: readonly string[], mustEnd: boolean): boolean {
  const [top = ''] = names;
  const isAnchored = top === '' || top === '~' || top.endsWith(':');
  const after = given.length - start - names.length;
  if (!(isAnchored ? start === 0 : start > 0) || after < 0 || (mustEnd && after > 0)) return false;
  return names.every((name, index) => fits(name, given[start + index] as string));
}

function fits(pattern: string, name: string): boolean {
  const star = pattern.indexOf('*');
  return star === -1 ? pattern === name : name.startsWith(pattern.slice(0, star)) && compileGlob(pattern)(name);
}
