// Asking through the client's own prompt: by a request on the 2025 revisions, and by a round on 2026-07-28.
import { randomUUID } from 'node:crypto';
import type { Choice } from '../approval/inbox.ts';
import type { Prompter, Reply } from '../gate/door.ts';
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

const CHOICES: readonly Choice[] = ['once', 'run', 'deny'];
const FORM = {
  type: 'object',
  properties: {
    choice: {
      type: 'string',
      title: 'Allow it?',
      enum: CHOICES,
      enumNames: ['Allow once', 'Allow this tool and rule for this run', 'Deny'],
      default: 'once',
    },
  },
  required: ['choice'],
};

/** How the client can be asked, if it can. A result has no `asker`, and cannot be asked about in a round. */
export function prompterFor(relay: Relay, asker?: Asker): Prompter | undefined {
  const modern = at(asker?.request.params, '_meta', 'io.modelcontextprotocol/clientCapabilities');
  const declared = at(modern ?? relay.held.clientCapabilities, 'elicitation');
  if (!isObject(declared) || (declared.url && !declared.form)) return undefined;
  if (modern === undefined) return { way: 'beside', ask: (text, signal) => askByRequest(relay, text, signal) };
  return asker?.id ? { way: 'round', ask: (text, signal) => askByRound(relay, asker, text, signal) } : undefined;
}

async function askByRequest(relay: Relay, message: string, signal: AbortSignal): Promise<Reply | undefined> {
  const { client, askedOfClient } = relay;
  const { id, text, reply } = askOwn(askedOfClient, 'elicitation/create', { message, requestedSchema: FORM });
  signal.addEventListener('abort', () => {
    const asked = askedOfClient.take(id);
    asked?.settle?.(undefined);
    if (asked) relay.send(client, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${id}}}`);
  });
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
  message: string,
  signal: AbortSignal,
): Promise<{ reply: Reply | undefined } | undefined> {
  // No server learns this, so none can pose its own question under it.
  const token = OWN_PREFIX + randomUUID();
  const [{ rounds }, first] = [relay.held, asker.request];
  const question = { method: 'elicitation/create', params: { message, requestedSchema: FORM } };
  const result = { resultType: 'input_required', inputRequests: { [token]: question }, requestState: token };
  relay.send(relay.client, asker.id && resultAnswer(asker.id, result));
  asker.id = undefined;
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

function replyIn(result: unknown): Reply | undefined {
  const action = at(result, 'action');
  if (action === 'decline') return 'deny';
  if (action !== 'accept') return action === 'cancel' ? 'dismissed' : undefined;
  const choice = at(result, 'content', 'choice') ?? FORM.properties.choice.default;
  return CHOICES.find((known) => known === choice) ?? 'deny';
}
