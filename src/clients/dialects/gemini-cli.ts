import { at, type JsonObject, stringsIn } from '../../shared/json.ts';
import type { Dialect, ToolUse } from './dialect.ts';
import { placeIn, requiredText, textAt, typedIn, useIn } from './payloads.ts';

const ATTACHMENTS = /--- Content from referenced|<hook_context>/;

/** It has an `ask`, but with nobody at it that waits for ever. */
export const GEMINI_CLI: Dialect = {
  client: 'gemini-cli',
  read(payload) {
    const place = { ...placeIn(payload), project: textAt(payload, 'cwd') };
    const response = payload.tool_response;
    switch (requiredText(payload, 'hook_event_name')) {
      case 'BeforeTool':
        return { kind: 'before', ...place, use: namedUseIn(payload) };
      case 'AfterTool': {
        const outcome = { output: outputIn(response), hasFailed: Boolean(at(response, 'error')) };
        return { kind: 'after', ...place, use: namedUseIn(payload), ...outcome };
      }
      case 'BeforeAgent':
        return { kind: 'prompt', ...place, typed: typedIn(textAt(payload, 'prompt'), ATTACHMENTS) };
      default:
        return undefined;
    }
  },
  mcpName: { prefix: 'mcp_', separator: '_' },
  tasks: { announced: /background\W{1,3}PID: (\d+)/g, askedBy: ['pid'] },
  deny: (reason) => ({ decision: 'deny', reason }),
  withhold: (reason) => ({ decision: 'deny', reason }),
  personKey: 'systemMessage',
};

/** Of a call that failed the model gets the error's message, which need not be in the content. */
function outputIn(response: unknown): unknown {
  const content = at(response, 'llmContent');
  const message = textAt(response, 'error', 'message');
  if (content === undefined) return response;
  return message && !stringsIn(content).some((text) => text.includes(message)) ? [content, message] : content;
}

function namedUseIn(payload: JsonObject): ToolUse {
  const [server, tool] = ['server_name', 'tool_name'].map((key) => textAt(payload, 'mcp_context', key));
  return { ...useIn(payload), mcp: server && tool ? { server, tool } : undefined };
}
