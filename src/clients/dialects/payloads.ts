// The payload that Claude Code began, and that Codex and Gemini CLI send under other event names.
import { UserError } from '../../shared/errors.ts';
import { at, isObject, type JsonObject, jsonIn } from '../../shared/json.ts';
import type { Before, ToolUse } from './dialect.ts';

export function textAt(value: unknown, ...keys: readonly string[]): string | undefined {
  const text = at(value, ...keys);
  return typeof text === 'string' && text !== '' ? text : undefined;
}

/** What we cannot tell from an event that needs no answer must not pass as one. */
export function requiredText(value: unknown, ...keys: readonly string[]): string {
  const text = textAt(value, ...keys);
  if (text === undefined) throw new UserError(`the event has no "${keys.join('.')}".`);
  return text;
}

export function placeIn(payload: JsonObject): Omit<Before, 'kind' | 'use'> {
  return {
    conversation: textAt(payload, 'session_id'),
    subagent: textAt(payload, 'agent_id'),
    folder: textAt(payload, 'cwd'),
  };
}

export function useIn(payload: JsonObject): ToolUse {
  if (payload.tool_input === undefined) throw new UserError('the event has no "tool_input".');
  return { name: requiredText(payload, 'tool_name'), input: payload.tool_input, id: textAt(payload, 'tool_use_id') };
}

/** Some clients send a call's arguments as a text of JSON. */
export function argumentsIn(given: unknown): unknown {
  const parsed = typeof given === 'string' ? jsonIn(given) : undefined;
  return isObject(parsed) ? parsed : given;
}

/** The prompt up to where the client's own words, or a file's, begin. */
export function typedIn(prompt: string | undefined, addition: RegExp): string {
  return prompt?.split(addition, 1)[0] ?? '';
}

/** Codex and Claude Code put what no person typed into a tag at the start of a line. */
export const TAGGED = /^[ \t]*<[a-z][\w-]*[ >]/m;

export function permission(permissionDecision: 'deny' | 'ask', permissionDecisionReason: string): JsonObject {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason } };
}
