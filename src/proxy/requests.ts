// What a client's request says.
import { canonical } from '../pins/canonical.ts';
import { at, isObject, type JsonObject, listOf } from '../shared/json.ts';
import type { Call } from '../shared/types.ts';
import { type Id, toId } from '../wire/ids.ts';
import { textAt } from '../wire/json-text.ts';
import type { Request } from '../wire/messages.ts';

const READ = 'resources/read';
/** These reach what a URI names, as a read does: a subscription tells that a file exists, and when it changes. */
const REACHES_RESOURCE = /^(resources\/(?!unsubscribe$)|skills\/)/;

/** The call in a request whose shape fits; undefined for any other method. */
export function callIn({ method, params }: Request): Call | undefined {
  if (method === 'tools/call') {
    return { method, name: at(params, 'name') as string, arguments: at(params, 'arguments') ?? {} };
  }
  const watched = method === 'subscriptions/listen' ? listOf(at(params, 'notifications', 'resourceSubscriptions')) : [];
  if (watched.length > 0) return { method, name: READ, arguments: { uri: watched } };
  const name = method === 'prompts/get' ? method : READ;
  if (method !== name && !(REACHES_RESOURCE.test(method) && at(params, 'uri'))) return undefined;
  const { _meta, inputResponses, requestState, ...callArguments } = isObject(params) ? params : ({} as JsonObject);
  return { method, name, arguments: callArguments };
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
