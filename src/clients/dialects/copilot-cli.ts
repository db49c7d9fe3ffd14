import { UserError } from '../../shared/errors.ts';
import { at, type JsonObject } from '../../shared/json.ts';
import type { Dialect, ToolUse } from './dialect.ts';
import { argumentsIn, requiredText, TAGGED, textAt, typedIn } from './payloads.ts';
import { VSCODE } from './vscode.ts';

/** Its events do not say which they are. Its `ask` was seen only with nobody at it, so questions go to the inbox. */
export const COPILOT_CLI: Dialect = {
  client: 'copilot-cli',
  guests: [VSCODE],
  read(payload) {
    const folder = textAt(payload, 'cwd');
    const conversation = textAt(payload, 'sessionId');
    const place = { conversation, parent: textAt(payload, 'parentAgentId'), folder, project: folder };
    if (!('toolName' in payload || 'toolArgs' in payload)) {
      if (!('timestamp' in payload || conversation)) throw new UserError('the event has no "toolName".');
      const prompt = textAt(payload, 'prompt');
      return prompt ? { kind: 'prompt', ...place, typed: typedIn(prompt, TAGGED) } : undefined;
    }
    const use = useIn(payload);
    if ('error' in payload) return { kind: 'after', ...place, use, output: payload.error, hasFailed: true };
    if (!('toolResult' in payload)) return { kind: 'before', ...place, use };
    return { kind: 'after', ...place, use, output: at(payload.toolResult, 'textResultForLlm'), hasFailed: false };
  },
  mcpName: { prefix: '', separator: '-' },
  tasks: { announced: /with shellId: ([^\s>]+)/g, askedBy: ['shellId'] },
  deny: (permissionDecisionReason) => ({ permissionDecision: 'deny', permissionDecisionReason }),
  isPastRecall: ({ hasFailed }) => hasFailed,
  withhold: rewrite,
  rewrite,
};

function rewrite(textResultForLlm: unknown): JsonObject {
  return { modifiedResult: { resultType: 'success', textResultForLlm } };
}

function useIn(payload: JsonObject): ToolUse {
  const name = requiredText(payload, 'toolName');
  if (payload.toolArgs === undefined) throw new UserError('the event has no "toolArgs".');
  return {
    // Its `sql` reaches only its own to-do list, while another client's tool of that name may reach any database.
    name: name === 'sql' ? 'session_sql' : name,
    input: argumentsIn(payload.toolArgs),
    id: undefined,
  };
}
