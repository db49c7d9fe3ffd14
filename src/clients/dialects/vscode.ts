import type { Dialect } from './dialect.ts';
import { permission, requiredText, textAt, useIn } from './payloads.ts';

/**
 * It has no hook of its own, and calls Claude Code's and Copilot CLI's. From its maker's documentation and source, and
 * never run: so its `ask` is not relied on, and nor is it to keep a blocked result from the model.
 */
export const VSCODE: Dialect = {
  client: 'vscode',
  isSender: (payload) =>
    'hookEventName' in payload ||
    ('hook_event_name' in payload && 'timestamp' in payload && !('permission_mode' in payload)),
  read(payload) {
    const folder = textAt(payload, 'cwd');
    const conversation = textAt(payload, 'session_id') ?? textAt(payload, 'sessionId');
    const place = { conversation, folder, project: folder };
    switch (textAt(payload, 'hookEventName') ?? requiredText(payload, 'hook_event_name')) {
      case 'PreToolUse':
        return { kind: 'before', ...place, use: useIn(payload) };
      case 'PostToolUse':
        return { kind: 'after', ...place, use: useIn(payload), output: payload.tool_response, hasFailed: false };
      case 'UserPromptSubmit':
        return { kind: 'prompt', ...place, typed: textAt(payload, 'prompt') ?? '' };
      default:
        return undefined;
    }
  },
  mcpName: { prefix: 'mcp_', separator: '_' },
  tasks: { announced: /terminal with ID=([\w-]+)/g, askedBy: ['id'] },
  deny: (reason) => permission('deny', reason),
  isPastRecall: () => true,
  withhold: (reason) => ({ decision: 'block', reason }),
  personKey: 'systemMessage',
};
