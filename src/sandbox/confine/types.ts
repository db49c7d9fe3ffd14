import type { Confinement } from '../../shared/types.ts';

/** What the guards know of a real, absolute path. */
export interface Knowledge {
  /** Our home, policy, log and program, which no setting opens. */
  isOurs(path: string): boolean;
  isSecret(path: string): boolean;
  isHarmless(path: string): boolean;
  /** A quick way to rule out most files, in a folder that is neither secret nor read-only. */
  isOrdinary(path: string): boolean;
  /** Something outside the sandbox would run or obey it. */
  isReadOnly(path: string, isFolder: boolean): boolean;
  holdsHome(path: string): boolean;
  isSystem(path: string): boolean;
}

export interface Request {
  /** The server's name in the policy. */
  readonly name: string;
  /** What tells it from another server of that name. */
  readonly source: string;
  /** Where the command was found. */
  readonly program: string;
  readonly commandLine: readonly [string, ...string[]];
  readonly environment: NodeJS.ProcessEnv;
  readonly settings: Confinement;
  /** These paths are real. */
  readonly workingDirectory: string;
  readonly roots: readonly string[];
  /** The folders above the working directory whose policy is in force. */
  readonly projectsAbove: readonly string[];
  readonly userHome: string;
  readonly ourHome: string;
  /** Hidden wherever they lie. */
  readonly logFiles: readonly string[];
  readonly knows: Knowledge;
  tell(line: string): void;
}

export interface Link {
  readonly path: string;
  readonly target: string;
}

export type Access = 'read' | 'write' | 'hidden';

/** What a server sees of the disk, whatever the engine. */
export interface View {
  /** By real path. The nearest entry at or above a path decides, and with none the path is not there. */
  readonly places: ReadonlyMap<string, Access>;
  /** Those on the way to the places. */
  readonly links: readonly Link[];
  /** The folders that it may change, and what was hidden or made read-only in them. */
  readonly writable: readonly string[];
  readonly covered: readonly string[];
}

/** The process that starts the sandbox. */
export interface Start {
  readonly program: string;
  readonly words: readonly string[];
  readonly environment: NodeJS.ProcessEnv;
  readonly directory: string;
}

export interface ConfiningEngine {
  readonly name: 'bubblewrap' | 'srt';
  readonly program: string;
  readonly install: string;
  /** Whether the private home is mounted in the real one's place. Otherwise HOME names it. */
  readonly mountsHome: boolean;
  /** `inside` gives the command to run in the sandbox, with these variables set for it alone. */
  start(found: string, request: Request, view: View, privateHome: string, inside: Inside): Promise<Start>;
}

export type Inside = (variables: Readonly<Record<string, string>>) => Pick<Start, 'words' | 'environment'>;
