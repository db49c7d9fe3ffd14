/** From the most lenient to the strictest. */
export const MODES = ['observe', 'protect', 'strict'] as const;
export type Mode = (typeof MODES)[number];
export const MODE_ALIASES: Readonly<Record<string, Mode>> = { monitor: 'observe', enforce: 'protect' };

/** `mode` is as a client's entry spells it. */
export function meansObserve(mode: string): boolean {
  return (MODE_ALIASES[mode] ?? mode) === 'observe';
}

export const JUDGE_PROVIDERS = ['none', 'gemini', 'ollama', 'openai'] as const;
export type JudgeProvider = (typeof JUDGE_PROVIDERS)[number];

export const APPROVAL_MODES = ['auto', 'web', 'cli', 'none'] as const;
export type ApprovalMode = (typeof APPROVAL_MODES)[number];

/** From the most lenient to the strictest. */
export const ACTIONS = [
  'allow',
  'audit',
  'judge',
  'approve_high',
  'approve_medium',
  'approve',
  'webhook',
  'sandbox',
  'deny',
] as const;
export type Action = (typeof ACTIONS)[number];

export const CATEGORIES = ['read', 'write', 'exec', 'fetch', 'mcp-destructive', 'mcp-dangerous', 'mcp'] as const;
export type Category = (typeof CATEGORIES)[number];

/** What an argument is. Nothing is ever read into `content`. */
export const ROLES = [
  'path',
  'directory',
  'command',
  'arguments',
  'code',
  'url',
  'sql',
  'recipient',
  'content',
] as const;
export type Role = (typeof ROLES)[number];

/**
 * What became of a message. `flagged` passed, and is worth a look; `redacted` passed with secrets masked; a later
 * record says what became of one that was `held`.
 */
export const DECISIONS = ['allowed', 'flagged', 'held', 'blocked', 'redacted', 'error'] as const;
export type Decision = (typeof DECISIONS)[number];

/** Who makes a call, as far as the client tells. A subagent shares its parent's conversation. */
export interface Party {
  readonly client?: string | undefined;
  readonly conversation?: string | undefined;
  readonly subagent?: string | undefined;
}

/** The server name under which a client's own tools are decided and recorded. */
export const BUILTIN = 'builtin';
/** The conversation of the events that `doctor --probe` sends, which no client sent. */
export const PROBE_CONVERSATION = 'portcullis-probe';

export const LOCK_NAME = 'portcullis.lock';

/** A call of a tool, a use of a resource or a `prompts/get`, as the client sent it. */
export interface Call {
  readonly method: string;
  /** The tool's name, or else `resources/read` or `prompts/get`. */
  readonly name: string;
  readonly arguments: unknown;
  readonly party?: Party | undefined;
}

export interface UndoLimits {
  readonly callBytes: number;
  readonly maxBytes: number;
  readonly maxAgeMs: number;
}
export const UNDO_LIMITS: UndoLimits = { callBytes: 256e6, maxBytes: 2e9, maxAgeMs: 7 * 86_400_000 };

export type Severity = 'high' | 'medium';

/** One thing that a built-in rule noticed. */
export interface Finding {
  readonly ruleId: string;
  readonly severity: Severity;
  readonly reason: string;
  /** The part of the call that matched. It may hold a secret: redact it on the way to any output. */
  readonly evidence: string;
  /** The earlier call whose result it came from. */
  readonly sourceCallId?: string | undefined;
}

/** What the policy grants a confined server, beyond its roots. Paths are absolute, and may hold links. */
export interface Confinement {
  readonly engine: 'auto' | 'bubblewrap' | 'srt';
  readonly network: 'any' | 'none' | readonly string[];
  readonly read: readonly string[];
  readonly write: readonly string[];
}
