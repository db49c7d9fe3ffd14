// A definition without what belongs to one machine: its paths and its secrets.
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { realLocation } from '../../facts/locations.ts';
import { randomValuesIn } from '../../secrets/random-values.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { canonical } from '../canonical.ts';

/** What a server was started with. */
export interface Launched {
  readonly words: readonly string[];
  readonly environment: Readonly<Record<string, string | undefined>>;
  readonly redactor: Redactor;
}

const [PROJECT, HOME, SECRET] = [`\${PROJECT}`, `\${HOME}`, `\${SECRET}`];

/** Takes and gives canonical JSON. */
export class Portable {
  readonly #folders: readonly (readonly [placeholder: string, path: string])[];
  readonly #redactor: Redactor;
  readonly #keys: Redactor;

  constructor(project: string, { words, environment, redactor }: Launched) {
    const folders = [[PROJECT, project] as const, [HOME, homedir()] as const];
    this.#folders = folders.filter(([, path]) => dirname(path) !== path);
    this.#redactor = redactor;
    this.#keys = new Redactor([...words, ...Object.values(environment)].flatMap((text) => randomValuesIn(text ?? '')));
  }

  /** As it goes into the lock. */
  of(json: string): string {
    const plain = this.#withPlaceholders(json);
    return canonical(JSON.parse(new Redactor().maskJsonText(plain) ?? plain));
  }

  /** With this machine's paths. */
  filled(locked: string): string {
    const text = this.#folders.reduce((json, [mark, path]) => json.replaceAll(mark, () => inJson(path)), locked);
    return canonical(JSON.parse(text));
  }

  /** `masked`: they agree, but for what looks like a secret and so was never locked. */
  compare(locked: string, offered: string): 'same' | 'masked' | 'different' {
    // A project at `/app` must not make a change of a text that always said "/app".
    if (locked === offered || this.filled(locked) === offered) return 'same';
    if (canonical(JSON.parse(this.#withPlaceholders(offered))) === locked) return 'same';
    return this.of(offered) === locked ? 'masked' : 'different';
  }

  /** String by string, so that the whole stays JSON. */
  #withPlaceholders(json: string): string {
    const paths = this.#folders.map(([mark, path]) => [mark, patternOf(path)] as const);
    const secrets = [this.#redactor, this.#keys].flatMap((known) => known.knownValuesIn(json));
    secrets.sort((left, right) => right.length - left.length);
    const replaced = (text: string): string =>
      secrets.reduce(
        (rest, secret) => rest.replaceAll(secret, () => SECRET),
        paths.reduce((rest, [mark, pattern]) => rest.replace(pattern, () => mark), text),
      );
    const visit = (value: unknown): unknown => {
      if (typeof value === 'string') return replaced(value);
      if (typeof value !== 'object' || value === null) return value;
      if (Array.isArray(value)) return value.map(visit);
      return Object.fromEntries(Object.entries(value).map(([key, member]) => [replaced(key), visit(member)]));
    };
    return JSON.stringify(visit(JSON.parse(json)));
  }
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The folder itself, also through a link or in a URL, and not one whose name only starts or ends the same. */
function patternOf(folder: string): RegExp {
  const spellings = [folder, realLocation(folder)].flatMap((path) => [path, encodeURI(path)]);
  const choices = spellings.map((path) => path.replace(/[^\w/]/g, '\\$&'));
  return new RegExp(`(?<![\\w.}-])(?:${choices.join('|')})(?![\\w-]|\\.\\w)`, 'g');
}
