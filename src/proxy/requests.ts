// What a client's request says.
import { canonical } from '../pins/canonical.ts';
import { at, isObject } from '../shared/json.ts';
import type { Call } from '../shared/types.ts';
import { type Id, toId } from '../wire/ids.ts';
import { textAt } from '../wire/json-text.ts';
import type { Request } from '../wire/messages.ts';

/** The call in a request: undefined for any other method, and `malformed` where it names no tool. */
export function callIn({ method, params }: Request): Call | 'malformed' | undefined {
  if (method !== 'tools/call' && method !== 'resources/read' && method !== 'prompts/get') return undefined;
  if (!isObject(params)) return 'malformed';
  if (method === 'tools/call') {
    return typeof params.name === 'string'
      ? { method, name: params.name, arguments: params.arguments ?? {} }
      : 'malformed';
  }
  const { _meta, inputResponses, requestState, ...callArguments } = params;
  return { method, name: method, arguments: callArguments };
}

/** The same for the same call, whatever its id and the order of its keys. Parsing rounds long numbers, so they are added. */
export function identityOf(request: Request): string {
  const numbers = textAt(request.text, 'params', 'arguments')?.match(/[\d.]{16,}/g) ?? [];
  return `${canonical(callIn(request))}${numbers.sort()}`;
}

export function cancelledBy({ method, params, text }: Request): Id | undefined {
  if (method !== 'notifications/cancelled') return undefined;
  return toId(at(params, 'requestId'), () => textAt(text, 'params', 'requestId'));
}
