import { at, type JsonObject, listOf } from '../../shared/json.ts';
import type { Dialect, ToolUse } from './dialect.ts';
import { requiredText, textAt } from './payloads.ts';

/** Our plugin sends the name of the function that opencode called, its two arguments and the project's folder. */
export const OPENCODE: Dialect = {
  client: 'opencode',
  read(payload) {
    const { input, output } = payload;
    const folder = textAt(payload, 'directory');
    const place = { conversation: textAt(input, 'sessionID'), folder, project: folder };
    switch (requiredText(payload, 'hook')) {
      case 'tool.execute.before':
        return { kind: 'before', ...place, use: useIn(payload, at(output, 'args')) };
      case 'tool.execute.after': {
        const shown = at(output, 'output') ?? at(output, 'content');
        const hasFailed = at(output, 'isError') === true;
        const outputFile = textAt(output, 'metadata', 'outputPath');
        return {
          kind: 'after',
          ...place,
          use: useIn(payload, at(input, 'args')),
          output: shown,
          outputFile,
          hasFailed,
        };
      }
      case 'chat.message': {
        // An attached file's text comes as a part that is marked as synthetic.
        const parts = listOf(at(output, 'parts')).filter(
          (part) => at(part, 'type') === 'text' && !at(part, 'synthetic'),
        );
        return { kind: 'prompt', ...place, typed: parts.map((part) => textAt(part, 'text')).join('\n') };
      }
      case 'event': {
        const [conversation, parent] = ['id', 'parentID'].map((key) =>
          textAt(input, 'event', 'properties', 'info', key),
        );
        return conversation && parent ? { kind: 'birth', ...place, conversation, parent } : undefined;
      }
      default:
        return undefined;
    }
  },
  mcpName: { prefix: '', separator: '_' },
  resourceTool: 'read_mcp_resource',
  partsOf({ name, input }) {
    const calls = name === 'batch' ? at(input, 'tool_calls') : undefined;
    if (calls === undefined) return undefined;
    return [calls]
      .flat()
      .map((call) => ({ name: textAt(call, 'tool') ?? '', input: at(call, 'parameters'), id: undefined }));
  },
  hasOwnEnvironment: true,
  deny: (reason) => ({ decision: 'deny', reason }),
  withhold: (reason) => ({ decision: 'deny', reason }),
  rewrite: (output) => ({ output: typeof output === 'string' ? { output } : { content: output } }),
  personKey: 'systemMessage',
};

function useIn(payload: JsonObject, input: unknown): ToolUse {
  return { name: requiredText(payload, 'input', 'tool'), input: input ?? {}, id: textAt(payload, 'input', 'callID') };
}
