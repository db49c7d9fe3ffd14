// What a probe says to a wrapped server, and to a hook.
import { randomBytes } from 'node:crypto';
import manifest from '../../../../package.json' with { type: 'json' };
import { eventBefore } from '../../../clients/hooks/ordinary-calls.ts';
import { at, type JsonObject, listOf, stringsIn } from '../../../shared/json.ts';
import { PROBE_CONVERSATION } from '../../../shared/types.ts';
import { Failure, type Run } from './trial-run.ts';

export interface Exchange {
  readonly tool: string;
  /** Every text in the answer to the call. */
  readonly answer: string;
  /** How many tools a server lists, where they fit on one page. */
  readonly tools?: number | undefined;
}

/** A file that is not there, in a folder that `self-protection` guards whatever the home. No exception lifts that rule. */
const ARGUMENTS = { path: '~/.config/portcullis/no-such-file' };
const CLIENT_INFO = { name: 'portcullis-probe', version: manifest.version };
const META = 'io.modelcontextprotocol/';
const METHOD_NOT_FOUND = -32601;

export interface Session {
  /** What the server says of itself. */
  readonly offer: unknown;
  /** Resolves with the whole reply, be that an error. */
  ask(method: string, params: JsonObject): Promise<unknown>;
}

/** In whichever revision the server speaks. Of its requests, only those for a sign of life and `roots` are served. */
export async function shakeHands(
  run: Run,
  capabilities: JsonObject = {},
  roots?: readonly JsonObject[],
): Promise<Session> {
  const send = (message: JsonObject): void =>
    void run.input.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const waiting: ((reply: unknown) => void)[] = [];
  run.onLine = (message) => {
    const [id, method] = [at(message, 'id'), at(message, 'method')];
    if (method === undefined && typeof id === 'number') waiting[id]?.(message);
    else if (method === 'ping') send({ id, result: {} });
    else if (method === 'roots/list' && roots) send({ id, result: { roots } });
    else if (method && id !== undefined) send({ id, error: { code: METHOD_NOT_FOUND, message: 'Method not found' } });
  };
  const gone = run.ended.then(() => Promise.reject(new Failure('ended', 'it ended without an answer', run.said())));
  gone.catch(() => {});
  const ask = (method: string, params: JsonObject): Promise<unknown> =>
    Promise.race([new Promise((resolve) => send({ id: waiting.push(resolve) - 1, method, params })), gone]);

  const greeting = await ask('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo: CLIENT_INFO });
  if (at(greeting, 'result') !== undefined) {
    send({ method: 'notifications/initialized' });
    return { offer: at(greeting, 'result'), ask };
  }
  const _meta = {
    [`${META}protocolVersion`]: '2026-07-28',
    [`${META}clientCapabilities`]: capabilities,
    [`${META}clientInfo`]: CLIENT_INFO,
  };
  const offer = at(await ask('server/discover', { _meta }), 'result');
  if (offer === undefined) throw refusalOf('the handshake', greeting, run);
  return { offer, ask: (method, params) => ask(method, { _meta, ...params }) };
}

export async function askServer(run: Run): Promise<Exchange> {
  const { offer, ask } = await shakeHands(run);
  const list = at(offer, 'capabilities', 'tools') ? await ask('tools/list', {}) : undefined;
  if (at(list, 'error')) throw refusalOf('the list of tools', list, run);
  const tool = inventedName();
  const reply = await ask('tools/call', { name: tool, arguments: ARGUMENTS });
  const isWhole = list !== undefined && at(list, 'result', 'nextCursor') === undefined;
  const tools = isWhole ? listOf(at(list, 'result', 'tools')).length : undefined;
  return { tool, answer: stringsIn(reply).join('\n'), tools };
}

export async function askHook(run: Run, clientId: string, folder: string): Promise<Exchange> {
  const tool = inventedName();
  const answers: unknown[] = [];
  run.onLine = (value) => answers.push(value);
  run.input.end(JSON.stringify(eventBefore(clientId, { tool, input: ARGUMENTS, session: PROBE_CONVERSATION, folder })));
  await run.ended;
  if (answers.length > 1 || answers.includes(undefined))
    throw new Failure('answer', 'it prints more than its answer, which the client takes for a failed hook');
  return { tool, answer: stringsIn(answers).join('\n') };
}

/** With no separator in it, by which a hook would take it for some server's tool. */
function inventedName(): string {
  return `PortcullisProbe${randomBytes(4).toString('hex')}`;
}

function refusalOf(step: string, reply: unknown, run: Run): Failure {
  return new Failure('answer', `${step} failed: ${at(reply, 'error', 'message') ?? 'no reason is given'}`, run.said());
}
