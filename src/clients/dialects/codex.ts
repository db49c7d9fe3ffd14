import { at } from '../../shared/json.ts';
import type { Dialect } from './dialect.ts';
import { permission, placeIn, requiredText, TAGGED, textAt, typedIn, useIn } from './payloads.ts';

/** It runs a call whose hook says `ask`, or whose answer has a key that it does not know. */
export const CODEX: Dialect = {
  client: 'codex',
  read(payload) {
    const place = placeIn(payload);
    // The model picks a call's folder. Only an event that no call caused names the project.
    const outsideCalls = { ...place, project: place.subagent ? undefined : place.folder };
    const output = payload.tool_response;
    switch (requiredText(payload, 'hook_event_name')) {
      case 'PreToolUse':
        return { kind: 'before', ...place, use: useIn(payload) };
      case 'PostToolUse':
        return { kind: 'after', ...place, use: useIn(payload), output, hasFailed: at(output, 'isError') === true };
      case 'UserPromptSubmit':
      case 'SessionStart':
        return { kind: 'prompt', ...outsideCalls, typed: typedIn(textAt(payload, 'prompt'), TAGGED) };
      default:
        return undefined;
    }
  },
  mcpName: { prefix: 'mcp__', separator: '__' },
  resourceTool: 'read_mcp_resource',
  hasOwnEnvironment: true,
  deny: (reason) => permission('deny', reason),
  withhold: (reason) => ({ decision: 'block', reason }),
  personKey: 'systemMessage',
};
