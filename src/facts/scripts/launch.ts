import type { Report } from '../shell/report.ts';
import type { Scope } from '../shell/scope.ts';
import type { Value } from '../shell/value.ts';
import type { ScriptFiles } from './files.ts';

/** A text that a file of the project gives to a shell. */
export interface Script {
  /** Which script it is, for the person: `package.json "reset"`. */
  readonly label: string;
  readonly text: string;
  readonly folder: string;
  readonly args?: readonly Value[];
  readonly variables?: Readonly<Record<string, Value>>;
  /** It runs in the shell that asks for it, as with `source`. */
  readonly isSourced?: boolean;
  /** It may be skipped, as a file's recipe is when the file is there. */
  readonly isDoubtful?: boolean;
  /** It only works out a value, so the scripts that it runs are left unread. */
  readonly isShallow?: boolean;
  readonly isZsh?: boolean;
}

/** One run of a program that takes its commands from the project's files. */
export interface Launch {
  readonly name: string;
  readonly args: readonly Value[];
  readonly scope: Scope;
  readonly files: ScriptFiles;
  /** What reading costs is spent here. */
  readonly report: Report;
  /** The folder that an option names, or else the current one. */
  folder(named?: Value): string;
  read(script: Script): void;
}
