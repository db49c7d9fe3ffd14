// Asking through the client's own prompt: by a request on the 2025 revisions, and by a round on 2026-07-28.
import { randomUUID } from 'node:crypto';
import type { Form, Prompter, Reply } from '../gate/door.ts';
import { elapsedMs } from '../shared/clock.ts';
import { at, isObject } from '../shared/json.ts';
import { resultAnswer } from '../wire/answers.ts';
import { textAt, withMembers } from '../wire/json-text.ts';
import type { Request } from '../wire/messages.ts';
import type { Owed } from './held-requests.ts';
import { askOwn, OWN_PREFIX } from './pending.ts';
import type { Relay } from './relay.ts';
import { identityOf } from './requests.ts';

/** A held call, as its latest round has it. */
interface Asker extends Owed {
  request: Request;
}

/** Nobody reads a prompt and declines it sooner. */
const READING_MS = 1000;

/** How the client can be asked, if it can. A result has no `asker`, and cannot be asked about in a round. */
export function prompterFor(relay: Relay, asker?: Asker): Prompter | undefined {
  const modern = at(asker?.request.params, '_meta', 'io.modelcontextprotocol/clientCapabilities');
  const declared = at(modern ?? relay.held.clientCapabilities, 'elicitation');
  if (!isObject(declared) || (declared.url && !declared.form)) return undefined;
  if (modern === undefined) return { way: 'beside', ask: (form, signal) => askByRequest(relay, asker, form, signal) };
  return asker?.id ? { way: 'round', ask: (form, signal) => askByRound(relay, asker, form, signal) } : undefined;
}

async function askByRequest(
  relay: Relay,
  asker: Asker | undefined,
  form: Form,
  signal: AbortSignal,
): Promise<Reply | undefined> {
  const { client, askedOfClient } = relay;
  const { id, text, reply } = askOwn(askedOfClient, 'elicitation/create', paramsOf(form));
  signal.addEventListener('abort', () => {
    const asked = askedOfClient.get(id);
    // Some clients leave the prompt up, and whoever answers it then has to be told that it was too late.
    askedOfClient.cancel(id);
    if (asked) relay.send(client, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${id}}}`);
  });
  const replyIn = replyReader(form, asker);
  relay.send(client, text);
  return replyIn((await reply)?.result);
}

/**
 * Answers the request with our question, and waits for the client to repeat it. The request that comes back becomes the
 * asker's, with the server's own state and answers in place of ours.
 */
function askByRound(
  relay: Relay,
  asker: Asker,
  form: Form,
  signal: AbortSignal,
): Promise<{ reply: Reply | undefined } | undefined> {
  // No server learns this, so none can pose its own question under it.
  const token = OWN_PREFIX + randomUUID();
  const [{ rounds }, first] = [relay.held, asker.request];
  const question = { method: 'elicitation/create', params: paramsOf(form) };
  const result = { resultType: 'input_required', inputRequests: { [token]: question }, requestState: token };
  relay.send(relay.client, asker.id && resultAnswer(asker.id, result));
  asker.id = undefined;
  const replyIn = replyReader(form, asker);
  return new Promise((resolve) => {
    signal.addEventListener('abort', () => rounds.delete(token) && resolve(undefined));
    rounds.set(token, (next) => {
      if (identityOf(next) !== identityOf(first)) return false;
      rounds.delete(token);
      const own = (key: string): string | undefined => textAt(first.text, 'params', key);
      const restored = { requestState: own('requestState'), inputResponses: own('inputResponses') };
      asker.id = next.id;
      asker.request = { ...next, text: withMembers(next.text, ['params'], restored) };
      resolve({ reply: replyIn(at(next.params, 'inputResponses', token)) });
      return true;
    });
  });
}

/** Deny is first and the default, so that a bare Enter allows nothing in whichever way a client draws it. */
function paramsOf({ text, options }: Form): object {
  const ordered = options.toSorted((left, right) => Number(right.choice === 'deny') - Number(left.choice === 'deny'));
  const choice = {
    type: 'string',
    title: 'Allow it?',
    enum: ordered.map((option) => option.choice),
    enumNames: ordered.map(({ label }) => label),
    default: 'deny',
  };
  return { message: text, requestedSchema: { type: 'object', properties: { choice }, required: ['choice'] } };
}

/** Reads the answer to a form that is being sent now. A client with nobody at it declines in a person's very words. */
function replyReader({ options }: Form, asker: Asker | undefined): (result: unknown) => Reply | undefined {
  const askedAt = elapsedMs();
  const isHeadless = at(asker?.request.params, '_meta', 'x-codex-turn-metadata', 'turn_trigger') === 'exec';
  return (result) => {
    const action = at(result, 'action');
    if (action === 'decline') return isHeadless || elapsedMs() - askedAt < READING_MS ? 'declined' : 'deny';
    if (action !== 'accept' && action !== 'cancel') return undefined;
    const given = action === 'accept' && at(result, 'content', 'choice');
    return options.find(({ choice }) => choice === given)?.choice ?? 'dismissed';
  };
}
