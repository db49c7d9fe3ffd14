import { type JsonObject, jsonIn, listOf } from '../../shared/json.ts';
import type { After, Dialect, ToolUse } from './dialect.ts';
import { argumentsIn, permission, requiredText, textAt, useIn } from './payloads.ts';

const MCP = 'MCP:';

/** From its maker's documentation and others' accounts, and never run. It runs a call whose hook says `ask`. */
export const CURSOR: Dialect = {
  client: 'cursor',
  isSender: (payload) =>
    'cursor_version' in payload ||
    (('workspace_roots' in payload || 'conversation_id' in payload) && !('permission_mode' in payload)),
  read(payload) {
    const folder = textAt(payload, 'cwd');
    const place = { conversation: textAt(payload, 'conversation_id'), folder, project: projectIn(payload, folder) };
    const before = (use: ToolUse) => ({ kind: 'before', ...place, use }) as const;
    const narrow = (name: string, key: string) =>
      before({ name, input: { [key]: requiredText(payload, key) }, id: undefined });
    switch (requiredText(payload, 'hook_event_name').replace(/^./, (first) => first.toLowerCase())) {
      case 'preToolUse':
        return before(namedUseIn(payload, ''));
      // `protect` does not install these three, which fire beside `preToolUse`.
      case 'beforeShellExecution':
        return narrow('Shell', 'command');
      case 'beforeReadFile':
        return narrow('Read', 'file_path');
      case 'beforeMCPExecution':
        return before(namedUseIn(payload, MCP));
      case 'postToolUse': {
        const given = payload.tool_output;
        const output = (typeof given === 'string' ? jsonIn(given) : undefined) ?? given;
        return { kind: 'after', ...place, use: namedUseIn(payload, ''), output, hasFailed: false };
      }
      case 'postToolUseFailure':
        // A call that was refused has no result.
        if (payload.failure_type === 'permission_denied') return undefined;
        return {
          kind: 'after',
          ...place,
          use: namedUseIn(payload, ''),
          output: payload.error_message,
          hasFailed: true,
        };
      case 'beforeSubmitPrompt':
        return { kind: 'prompt', ...place, typed: textAt(payload, 'prompt') ?? '' };
      default:
        return undefined;
    }
  },
  mcpName: { prefix: MCP, separator: undefined },
  // With `failClosed`, saying nothing refuses the call. Cursor's own approval still follows.
  pass: { permission: 'allow' },
  // Versions differ in which message the model gets. Claude Code's form goes along, in case the sender was mistaken.
  deny: (reason) => ({
    permission: 'deny',
    user_message: reason,
    agent_message: reason,
    ...permission('deny', reason),
  }),
  isPastRecall,
  withhold: (text, event) =>
    isPastRecall(event)
      ? { additional_context: text }
      : { updated_mcp_tool_output: { content: [{ type: 'text', text }] } },
  rewrite: (output) => ({ updated_mcp_tool_output: output }),
};

function isPastRecall({ use, hasFailed }: After): boolean {
  return hasFailed || !use.name.startsWith(MCP);
}

function namedUseIn(payload: JsonObject, prefix: string): ToolUse {
  const { name: given, input, id } = useIn(payload);
  const name = given.startsWith(prefix) ? given : prefix + given;
  const server = textAt(payload, 'mcp_server_name');
  const mcp = server && name.startsWith(MCP) ? { server, tool: name.slice(MCP.length) } : undefined;
  return { name, input: argumentsIn(input), id, mcp };
}

/** Of the folders that the person has opened, the one in which the call runs. On Windows they come as `/c:/...`. */
function projectIn(payload: JsonObject, folder = ''): string | undefined {
  const roots = listOf(payload.workspace_roots).flatMap((root) => textAt(root)?.replace(/^\/(?=[a-z]:)/i, '') ?? []);
  return roots.find((root) => `${folder}/`.replaceAll('\\', '/').startsWith(`${root}/`)) ?? roots[0];
}
