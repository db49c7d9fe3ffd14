import { RE2JS } from 're2js';
import { messageOf, UserError } from '../shared/errors.ts';
import type { KeyPath } from './positions.ts';
import type { When } from './schema.ts';

export type ReplyTest = (texts: readonly string[]) => boolean;

/** RE2 runs in linear time, so no reply can stall a user's pattern. */
export function compileReplyTest(when: When | undefined, locate: (keys: KeyPath) => string): ReplyTest | undefined {
  if (!when?.response_matches) return undefined;
  const compileAll = (key: 'response_matches' | 'response_not_matches'): ReplyTest => {
    const expressions = (when[key] ?? []).map((pattern, index) => {
      try {
        return RE2JS.compile(pattern);
      } catch (error) {
        throw new UserError(`${locate([key, index])}: ${key} takes RE2 expressions: ${messageOf(error)}`);
      }
    });
    return (texts) => expressions.some((expression) => texts.some((text) => expression.test(text)));
  };
  const [matches, excluded] = [compileAll('response_matches'), compileAll('response_not_matches')];
  return (texts) => matches(texts) && !excluded(texts);
}
