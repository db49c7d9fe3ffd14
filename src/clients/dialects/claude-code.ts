import { isObject, type JsonObject } from '../../shared/json.ts';
import { CURSOR } from './cursor.ts';
import type { After, Dialect, Prompt, ToolUse } from './dialect.ts';
import { permission, placeIn, requiredText, TAGGED, textAt, typedIn, useIn } from './payloads.ts';
import { VSCODE } from './vscode.ts';

/** These take one of a few values, and a result that breaks its tool's schema is ignored. */
const STRUCTURAL = new Set(['type', 'mode', 'status', 'cellType', 'cell_type', 'old_cell_type', 'edit_mode']);
/** A file that is named further down is part of the task's output. */
const NOTICE_HEAD = /<tool-use-id>([\w-]{1,100})<\/tool-use-id>(?:\s*<output-file>([^<\n]+)<)?/;

export const CLAUDE_CODE: Dialect = {
  client: 'claude-code',
  guests: [CURSOR, VSCODE],
  read(payload, environment) {
    const place = { ...placeIn(payload), project: environment.CLAUDE_PROJECT_DIR || undefined };
    const prompt = textAt(payload, 'prompt');
    switch (requiredText(payload, 'hook_event_name')) {
      case 'PreToolUse':
        return { kind: 'before', ...place, use: namedUseIn(payload) };
      case 'PostToolUse': {
        const output = payload.tool_response;
        const outputFile = textAt(output, 'backgroundOutputPath') ?? textAt(output, 'persistedOutputPath');
        return { kind: 'after', ...place, use: namedUseIn(payload), output, outputFile, hasFailed: false };
      }
      case 'PostToolUseFailure':
        return { kind: 'after', ...place, use: namedUseIn(payload), output: payload.error, hasFailed: true };
      case 'UserPromptSubmit':
        return { kind: 'prompt', ...place, typed: typedIn(prompt, TAGGED), notices: noticesIn(prompt ?? '') };
      default:
        return undefined;
    }
  },
  mcpName: { prefix: 'mcp__', separator: '__' },
  resourceTool: 'ReadMcpResourceTool',
  tasks: { announced: /"(?:backgroundTaskId|taskId)":"([\w-]+)"/g, askedBy: ['task_id', 'bash_id'] },
  deny: (reason) => permission('deny', reason),
  ask: (question) => permission('ask', question),
  isPastRecall: ({ hasFailed }) => hasFailed,
  withhold: (text, event) => rewrite(standIn(text, event), event),
  rewrite,
  personKey: 'systemMessage',
};

function rewrite(updatedToolOutput: unknown, { hasFailed }: After): JsonObject {
  return hasFailed ? {} : { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput } };
}

function namedUseIn(payload: JsonObject): ToolUse {
  const use = useIn(payload);
  const server = textAt(payload, 'mcp_server', 'name');
  const prefix = `mcp__${server?.replace(/[^\w-]/g, '_')}__`;
  return server && use.name.startsWith(prefix) ? { ...use, mcp: { server, tool: use.name.slice(prefix.length) } } : use;
}

function noticesIn(prompt: string): Prompt['notices'] {
  const notices = prompt.split('<task-notification>').slice(1);
  return notices.flatMap((text) => {
    const [, id, outputFile] = NOTICE_HEAD.exec(text) ?? [];
    return id ? { id, text, outputFile } : [];
  });
}

/** A result of the same shape that holds nothing but the text. */
function standIn(text: string, { output, use }: After): unknown {
  if (typeof output === 'string') return text;
  if (Array.isArray(output)) return [{ type: 'text', text }];
  const file = {
    filePath: textAt(use.input, 'file_path') ?? '',
    content: text,
    numLines: 1,
    startLine: 1,
    totalLines: 1,
  };
  // An image or a notebook has no place for text.
  if (use.name === 'Read') return { type: 'text', file };
  const longest = { length: -1, put: (): void => {} };
  const empty = (value: unknown): unknown => {
    if (!Array.isArray(value) && !isObject(value)) return value;
    const copy = (Array.isArray(value) ? value.slice(0, 1) : { ...value }) as Record<string, unknown>;
    for (const [key, member] of Object.entries(copy)) {
      const isText = typeof member === 'string' && !(STRUCTURAL.has(key) && /^\w{1,20}$/.test(member));
      copy[key] = isText ? '' : empty(member);
      if (isText && member.length > longest.length)
        Object.assign(longest, { length: member.length, put: () => Reflect.set(copy, key, text) });
    }
    return copy;
  };
  const emptied = empty(output);
  longest.put();
  return emptied;
}
