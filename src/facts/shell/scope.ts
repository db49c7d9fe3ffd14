import { CLIENT_VARIABLES } from '../client-places.ts';
import type { Surroundings } from '../types.ts';
import { ANYTHING, literal, Mark, UNKNOWN, type Value } from './value.ts';

/** A working directory. `path` starts with `UNKNOWN` where it cannot be told. */
export interface Folder {
  readonly path: string;
  /** It was reached through `..`. */
  readonly climbs: boolean;
}

/** Another machine, or a container with the folders of this one that it can see. */
export interface Elsewhere {
  readonly mounts: readonly (readonly [inside: string, outside: string])[];
}

/** The elements of a variable; a plain one has one. */
export type Elements = readonly Value[];

/** Set like a variable once wildcards match names that start with a dot. No script can name it. */
export const MATCHES_DOTS = 'option dotglob';
export const MAX_ALTERNATIVES = 4;

const CREDENTIAL_NAME = /(^|_)(SECRET|TOKEN|PASSWORD|PASSWD|CREDENTIALS?|(API|ACCESS|PRIVATE)_?KEY)(_|$)/;
const USUAL_VALUES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    IFS: ' \t\n',
    SHELL: '/bin/sh',
    BASH: '/bin/bash',
    0: 'sh',
    // PowerShell's `$env:NAME` stays as written.
    env: '$env',
    TMPDIR: '/tmp',
    RUNNER_TEMP: '/tmp',
    ...CLIENT_VARIABLES,
    XDG_DATA_HOME: '~/.local/share',
    XDG_CACHE_HOME: '~/.cache',
    ZDOTDIR: '~',
    HISTFILE: '~/.bash_history',
    KUBECONFIG: '~/.kube/config',
    GNUPGHOME: '~/.gnupg',
    AWS_SHARED_CREDENTIALS_FILE: '~/.aws/credentials',
    GOOGLE_APPLICATION_CREDENTIALS: '~/.config/gcloud/application_default_credentials.json',
    PORTCULLIS_HOME: '~/.config/portcullis',
  }),
);

/** The state of one shell process. A subshell sees its parent's variables and changes only its own. */
export class Scope {
  folder: Folder;
  previousFolder: Folder | undefined;
  positional: Elements | undefined;
  elsewhere: Elsewhere | undefined;
  /** The marks of a text that was pasted into the script being read, and now stands in it as `UNKNOWN`. */
  pasted: number;
  /** Above zero, what is being read may not run, so an assignment leaves the earlier value possible. */
  doubt = 0;
  /** The shell may be zsh. Of a command line that cannot be told, while a script says which shell it is for. */
  isZsh: boolean;
  readonly #surroundings: Surroundings;
  readonly #parent: Scope | undefined;
  #variables: Map<string, readonly Elements[]> | undefined;

  constructor(surroundings: Surroundings, parent?: Scope) {
    this.#surroundings = surroundings;
    this.#parent = parent;
    this.folder = parent?.folder ?? { path: surroundings.bases[0] ?? UNKNOWN, climbs: false };
    this.previousFolder = parent?.previousFolder;
    this.positional = parent?.positional;
    this.elsewhere = parent?.elsewhere;
    this.pasted = parent?.pasted ?? 0;
    this.isZsh = parent?.isZsh ?? true;
  }

  child(): Scope {
    return new Scope(this.#surroundings, this);
  }

  set(name: string, elements: Elements): void {
    const earlier = this.doubt > 0 ? (this.assigned(name) ?? []) : [];
    this.#variables ??= new Map();
    this.#variables.set(name, [elements, ...earlier].slice(0, MAX_ALTERNATIVES));
  }

  /** Sets a variable that the next command is sure to see, as a loop does. */
  bind(name: string, elements: Elements): void {
    this.#variables ??= new Map();
    this.#variables.set(name, [elements]);
  }

  /** Takes over the folder and the variables of a child that stood for a branch or a function of this same shell. */
  absorb(child: Scope, isSure: boolean, locals?: ReadonlySet<string>): void {
    [this.folder, this.previousFolder] = [child.folder, child.previousFolder];
    this.#variables ??= new Map();
    for (const [name, values] of child.#variables ?? []) {
      if (locals?.has(name)) continue;
      const earlier = this.assigned(name) ?? [];
      // A script that starts with `DIR=""` checks it before `rm -rf "$DIR"/*`, in ways that are not followed.
      const others = isSure ? [] : earlier[0]?.[0]?.text ? earlier : [[ANYTHING]];
      this.#variables.set(name, [...values, ...others].slice(0, MAX_ALTERNATIVES));
    }
  }

  /** Each value that the command line may have given a variable, the latest first. */
  assigned(name: string): readonly Elements[] | undefined {
    return this.#variables?.get(name) ?? this.#parent?.assigned(name);
  }

  /** A variable that the command line has not set. The server's environment is not ours, so most are unknown. */
  inherited(name: string): Value {
    const home = this.elsewhere ? '~' : this.#surroundings.home;
    if (name === 'HOME') return literal(home);
    if (name === 'PWD') return literal(this.folder.path);
    if (name === 'OLDPWD') return literal(this.previousFolder?.path ?? UNKNOWN);
    if (name === 'USER' || name === 'LOGNAME') return literal(home.slice(home.lastIndexOf('/') + 1));
    const usual = USUAL_VALUES.get(name);
    if (usual !== undefined) return literal(usual.replace('~', () => home));
    return CREDENTIAL_NAME.test(name) ? literal(UNKNOWN, Mark.credential) : ANYTHING;
  }

  text(name: string): string {
    const [elements] = this.assigned(name) ?? [[this.inherited(name)]];
    return elements?.[0]?.text ?? '';
  }
}
