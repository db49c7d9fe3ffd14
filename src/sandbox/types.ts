export type EngineName = 'docker' | 'podman' | 'bubblewrap';

export interface SandboxSettings {
  readonly engine: 'auto' | EngineName;
  readonly image: string;
  readonly network: 'none' | 'bridge' | 'host';
  readonly memoryBytes: number;
  readonly processes: number;
  readonly timeoutMs: number;
  readonly outputBytes: number;
  readonly allowsFallback: boolean;
}

export interface Job {
  /** For `sh -c`. */
  readonly command: string;
  readonly project: string | undefined;
  /** A folder of the project, absolute or relative to it. */
  readonly workingDirectory: string | undefined;
  /** Whether to hide this file or folder. It is given an absolute path of the host. */
  isSecret(path: string): boolean;
  /** Told where the command is about to run. Aborting the signal from here keeps it from starting. */
  readonly beforeStart?: (engine: Launch['engine']) => void;
}

export interface Ran {
  readonly kind: 'ran';
  readonly engine: EngineName | 'host';
  readonly stdout: string;
  readonly stderr: string;
  readonly status: number;
  readonly timedOut: boolean;
  readonly truncated: boolean;
}

/** The command did not start. Both texts are whole sentences. */
export interface Unavailable {
  readonly kind: 'unavailable';
  readonly cause: string;
  readonly advice: string;
}

export type Outcome = Ran | Unavailable | { readonly kind: 'cancelled' };

/** What to do with each entry of a folder. All are given an absolute path of the host. */
export interface Sorting {
  readonly isSecret: (path: string) => boolean;
  readonly isReadOnly?: ((path: string, isFolder: boolean) => boolean) | undefined;
  /** A plain file that is not asked about. */
  readonly isOrdinary?: (path: string) => boolean;
  /** A folder that is not looked into. */
  readonly isSkipped?: (path: string) => boolean;
}

export interface Covers {
  readonly kind: 'covers';
  readonly hidden: readonly string[];
  readonly readOnly: readonly string[];
}

/** What a sandbox shows of the project. */
export interface Workspace {
  readonly kind: 'workspace';
  /** Its real path on the host. */
  readonly project: string | undefined;
  /** This and the paths below are as the sandbox sees them. */
  readonly start: string;
  readonly hiddenFiles: readonly string[];
  readonly hiddenFolders: readonly string[];
}

/** One process to start on the host. */
export interface Launch {
  readonly engine: Ran['engine'];
  readonly program: string;
  readonly words: readonly string[];
  readonly environment: NodeJS.ProcessEnv;
  readonly directory?: string | undefined;
  /** Arguments of `program` that remove what would outlive it. Without them, its process group is killed. */
  readonly removal?: readonly string[];
}

export interface Engine {
  readonly program: string;
  /** Which engine the program really is, or what keeps it from serving these settings. It runs no container. */
  check(program: string, settings: SandboxSettings, signal: AbortSignal): Promise<EngineName | Obstacle>;
  launch(program: string, shellWords: readonly string[], workspace: Workspace, settings: SandboxSettings): Launch;
}

export interface Obstacle {
  readonly lacks: 'engine' | 'image' | 'answer';
  readonly cause: string;
  readonly advice: string;
}

export function unavailable(cause: string, advice: string): Unavailable {
  return { kind: 'unavailable', cause, advice };
}
