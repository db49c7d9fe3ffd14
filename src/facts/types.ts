import type { RuleId } from '../shared/rules.ts';
import type { Category, Finding, Role } from '../shared/types.ts';

/** Where a server works. Every path here is absolute, has its links resolved and uses `/`. */
export interface Surroundings {
  readonly home: string;
  /** What a relative path may be relative to, the likeliest first. Servers differ, so each is tried. */
  readonly bases: readonly string[];
  /** The folders in which the work is done, wherever a shell has moved to. A policy's relative pattern starts there. */
  readonly anchors: readonly string[];
  /** The project, and what the allowlist adds. Empty where no root is known. */
  readonly roots: readonly string[];
  readonly temporary: readonly string[];
  /** The server has another disk than ours, so paths are judged by their text alone. */
  readonly isRemote?: boolean;
}

/**
 * `read` shows or copies the contents; `list` shows only names; `use` hands the file to a program that consumes it,
 * as `ssh -i` does a key; `mention` is a value that merely looks like a path.
 */
export type Access = 'read' | 'write' | 'append' | 'delete' | 'permissions' | 'list' | 'use' | 'mention';

interface FromCommand {
  /** Where in `Facts.commands` the command or script stands that it comes from. */
  readonly commandIndex?: number;
}

export interface PathFact extends FromCommand {
  readonly written: string;
  readonly access: Access;
  /**
   * Every place that it may mean: as written and with links followed, under each base, in each decoding. Empty for
   * the one fact that stands for a command's operands that cannot be told.
   */
  readonly locations: readonly string[];
  /** Where it most likely leads. */
  readonly target: string;
  /** It was reached through `..`. */
  readonly climbs: boolean;
  /** The access reaches everything below it. */
  readonly recursive?: boolean;
  /** Its contents would leave the machine. */
  readonly sent?: boolean;
  /** The new permissions let everyone write it, or let it run as its owner. */
  readonly opens?: boolean;
  /** A command's wildcard matches it. The pattern itself is another fact. */
  readonly matched?: boolean;
  /** It is deleted only in that it moves elsewhere. */
  readonly moved?: boolean;
  /** Git may put another version in its place, or none. It is only a mention, since the same word may name a branch. */
  readonly replaced?: boolean;
  /** It names a file in a repository or service elsewhere, so only its name can be judged. */
  readonly remote?: boolean;
  /** What is read may not be what the disk holds now: it is an old version, or an earlier step may have changed it. */
  readonly unsettled?: boolean;
  /** What is written there came from another machine. */
  readonly downloaded?: boolean;
  /** The files whose contents are written there. */
  readonly madeFrom?: readonly string[];
  /** A tool tells its size and dates, and nothing of its contents. */
  readonly sizeOnly?: boolean;
  /** Only the lines that this finds are shown. */
  readonly search?: Search;
}

/** Picks lines, as `grep` does. */
export interface LineTest {
  readonly patterns: readonly string[];
  readonly syntax: 'fixed' | 'basic' | 'extended';
  readonly ignoresCase: boolean;
  readonly inverts?: boolean;
  /** A match has to be a whole one of these. */
  readonly whole?: 'word' | 'line' | undefined;
}

/** A search through files. */
export interface Search extends LineTest {
  /** Tells the searches of one command line apart. */
  readonly id?: number;
  /** Lines of context around a match. */
  readonly before: number;
  readonly after: number;
  readonly showsOnlyMatch?: boolean;
  readonly skipsHidden?: boolean;
  /** The files that it leaves out besides: those that an ignore file names, or those that git does not track. */
  readonly skips?: 'ignored' | 'untracked' | undefined;
  readonly followsLinks?: boolean;
  readonly maxDepth?: number | undefined;
  /** As in `.gitignore`, but naming what is searched. `!` leaves out, and the last that matches decides. */
  readonly globs: readonly string[];
  /** A file that a glob names is searched even if it is hidden or ignored, as in ripgrep. */
  readonly globsPrevail?: boolean;
  /** Globs for the kinds of file that it keeps to. They prevail over `skipsHidden` alone. */
  readonly kinds?: readonly string[] | undefined;
  /** A file's path has to pass these. */
  readonly pathTests?: readonly LineTest[];
  /** What it prints before a line: the file's path, and the line's number. */
  readonly labels?: { readonly path: boolean; readonly number: boolean };
  /** What it prints goes through these before anybody sees it. The steps of a pipe add to them. */
  readonly sieves: LineTest[];
}

/** A path that one of the project's scripts changes, prints or sends. */
export interface ScriptPathFact extends PathFact {
  /** The command that names it, and the script that holds that command. */
  readonly evidence: string;
  /** It stands under no condition that cannot be told. */
  readonly isSure: boolean;
  /** By its name, a build or an install makes it again. */
  readonly isMadeAgain: boolean;
}

export interface UrlFact {
  readonly written: string;
  readonly href: string;
  /** Lower case, without brackets or a final dot; an address is in its usual spelling. */
  readonly host: string;
  /** The host that some clients would read instead. */
  readonly otherHost?: string;
  readonly port: string;
}

/** One simple command of a command line. */
export interface Segment {
  /** As written, and with its quoting removed. */
  readonly spellings: readonly string[];
  /** What it comes to without wrappers, the program's folder, or the order of its flags. */
  readonly unwrapped: readonly string[];
  /** The variables that it sets. */
  readonly assignments: readonly string[];
}

export interface CommandFact {
  readonly text: string;
  readonly segments: readonly Segment[];
  /** False where `segments` may be missing something that would run. */
  readonly complete: boolean;
  /** It leaves something running when it returns. */
  readonly outlives?: boolean;
  /** What a sandbox would run, and where. Code in another language has none. */
  readonly runnable?: { readonly line: string | readonly string[]; readonly directory: string | undefined } | undefined;
}

/** One SQL statement. */
export interface SqlFact extends FromCommand {
  readonly text: string;
  /** What it would destroy, as `DROP TABLE` or `DELETE with no WHERE`. Undefined where it destroys nothing wholesale. */
  readonly destroys: string | undefined;
}

/** Work that git is told to throw away. Which files that comes to, only the repository knows. */
export interface Discard extends FromCommand {
  /** `repositories` are those nested in it, and `unreachable` is every object that no ref leads to. */
  readonly kind: 'edits' | 'untracked' | 'ignored' | 'repositories' | 'ref' | 'worktree' | 'unreachable';
  /** Where git runs. */
  readonly folder: string;
  /** Paths as git takes them, or the full names of refs. None stands for the whole work tree. */
  readonly names: readonly string[];
  /** Patterns of what it leaves, as in `.gitignore`. */
  readonly spares?: readonly string[];
  /** The revision whose files take the place of the edits, and of any untracked file that is in their way. */
  readonly source?: string | undefined;
}

export type DeedKind =
  | 'erase-disk'
  | 'halt-system'
  | 'run-download'
  | 'run-decoded'
  | 'reverse-shell'
  | 'send-environment'
  | 'rewrite-history'
  | 'destroy-resource'
  | 'publish'
  | 'deploy-production'
  | 'move-money'
  | 'make-public'
  | 'kill-broadly'
  | 'alter-system'
  | 'persist'
  | 'destructive-tool'
  | 'elevate'
  | 'change-portcullis'
  | 'undo-call'
  | 'unresolved'
  | 'unresolved-destructive'
  | 'past-limit';

/** An effect that is neither a path, an address nor a statement. */
export interface Deed extends FromCommand {
  readonly kind: DeedKind;
  readonly evidence: string;
  /** What it is done to, as a person would name it: a branch, a database, a package. Undefined where that cannot be told. */
  readonly target?: string | undefined;
}

/** Where the reader of one language reports what a text would do. Relative paths are the receiver's to resolve. */
export interface Effects {
  path(written: string, access: Access, manner?: Pick<PathFact, 'recursive' | 'sent'>): void;
  /** A path is touched that only running the text would tell. */
  untoldPath(): void;
  url(written: string): void;
  sql(text: string): void;
  deed(kind: DeedKind, evidence: string): void;
  /** A command line for a POSIX shell. */
  shell(text: string): void;
  /** A program and its arguments, run with no shell between. */
  program(words: readonly string[]): void;
}

/** What a call would do. Guards and rules read this, and none of them digs through the arguments again. */
export interface Facts {
  readonly categories: readonly Category[];
  readonly paths: readonly PathFact[];
  /** Apart from `paths`, because a user's rule is about what the call itself names. */
  readonly scriptPaths: readonly ScriptPathFact[];
  readonly urls: readonly UrlFact[];
  readonly commands: readonly CommandFact[];
  readonly sql: readonly SqlFact[];
  readonly deeds: readonly Deed[];
  readonly recipients: readonly string[];
  /** Plain text that the call carries: a file's new content, a message, a search. */
  readonly contents: readonly string[];
  readonly discards: readonly Discard[];
  /** The folders in which it runs something that may change more files than `paths` and `discards` tell. */
  readonly unreadIn: readonly string[];
}

/** The policy's word on a tool, where the guess is wrong. */
export interface ToolHints {
  readonly categories?: readonly Category[] | undefined;
  readonly arguments?: Readonly<Record<string, Role>> | undefined;
}

export interface FactFinding extends Finding {
  readonly ruleId: RuleId;
  /** Those of the call's facts that it is about. An exception is matched against these, so it lifts no more than it names. */
  readonly about: Partial<Facts>;
  /** Where the rule's own advice would not help. */
  readonly advice?: string;
  /** Of the definition that it is about, where a yes does not accept that for good. */
  readonly digest?: string;
}
