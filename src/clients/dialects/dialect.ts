// How a client speaks to its hook: one row for each, in the files beside this one.
import type { JsonObject } from '../../shared/json.ts';

export interface ToolUse {
  readonly name: string;
  readonly input: unknown;
  /** The client's id of the call, where it gives one. */
  readonly id: string | undefined;
  /** Set where the client says that it is an MCP server's tool, and whose. */
  readonly mcp?: { readonly server: string; readonly tool: string } | undefined;
}

interface Place {
  readonly conversation: string | undefined;
  readonly subagent?: string | undefined;
  /** For a subagent that has a conversation id of its own: that of whoever started it. */
  readonly parent?: string | undefined;
  /** Where the call runs, which the model may have chosen. */
  readonly folder: string | undefined;
  /** Only where the client says it, and the model has no say in it. */
  readonly project?: string | undefined;
}

export interface Before extends Place {
  readonly kind: 'before';
  readonly use: ToolUse;
}

export interface After extends Place {
  readonly kind: 'after';
  readonly use: ToolUse;
  readonly output: unknown;
  readonly hasFailed: boolean;
  /** The file in which the client keeps output that is too long, or still to come. */
  readonly outputFile?: string | undefined;
}

export interface Prompt extends Place {
  readonly kind: 'prompt';
  /** The part of it that a person typed. */
  readonly typed: string;
  /** Output of a call that runs in the background, by that call's id. */
  readonly notices?: readonly { readonly id: string; readonly text: string; readonly outputFile: string | undefined }[];
}

/** A subagent that has a conversation id of its own. */
export interface Birth extends Place {
  readonly kind: 'birth';
  readonly parent: string;
}

export type HookEvent = Before | After | Prompt | Birth;

export interface Dialect {
  readonly client: string;
  /** The other clients that call this one's hook, each in its own way. */
  readonly guests?: readonly Dialect[];
  /** For such a guest: whether the payload is its own. */
  isSender?(payload: JsonObject): boolean;
  /** Undefined for an event that is none of our business. Throws where one of ours cannot be read. */
  read(payload: JsonObject, environment: NodeJS.ProcessEnv): HookEvent | undefined;
  /** What stands before an MCP server's name in a tool's, and after it. With no separator, the server is not named. */
  readonly mcpName: { readonly prefix: string; readonly separator: string | undefined };
  /** Its tool that reads an MCP resource, given `server` and `uri`. */
  readonly resourceTool?: string;
  /** Where a tool reads a background task's output by the task's id. */
  readonly tasks?: {
    /** Captures the id in the JSON of the result that announces the task. */
    readonly announced: RegExp;
    /** The arguments in which a later call gives it. */
    readonly askedBy: readonly string[];
  };
  /** Where the call is a batch, the calls that it is made of. */
  partsOf?(use: ToolUse): ToolUse[] | undefined;
  /** Set where it was seen that a project cannot set the hook's environment. */
  readonly hasOwnEnvironment?: true;
  /** What its own hook says to a call that passes, where silence would refuse it. */
  readonly pass?: JsonObject;
  deny(reason: string): JsonObject;
  /** Only where the client's own prompt is sure to stop the call until a person answers. */
  ask?(question: string): JsonObject;
  /** Whether the model gets this result, whatever we answer. */
  isPastRecall?(event: After): boolean;
  /** Gives the model the text in place of the result. */
  withhold(text: string, event: After): JsonObject;
  /** Gives the model `output` in place of the result. Without it, that is done by withholding. */
  rewrite?(output: unknown, event: After): JsonObject;
  /** The key under which an answer carries a line for the person, which the model does not get. */
  readonly personKey?: string;
}
