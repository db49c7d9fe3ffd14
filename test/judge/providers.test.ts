import { describe, expect, it } from 'vitest';
import { Judge } from '../../src/judge/judge.ts';
import { describeJudge } from '../../src/judge/settings.ts';
import { Redactor } from '../../src/secrets/redactor.ts';
import { API_KEY, CONTRACTS, HIGH, LOW, silence, startEndpoint, startProvider } from '../support/providers.ts';

const CALL = { server: 'shell', tool: 'run_command', arguments: { command: 'ls' }, findings: [] };
const LOW_TEXT = JSON.stringify(LOW);

async function scored(provider, answer, settings = {}) {
  const mock = await startProvider(provider, answer);
  const judgement = await new Judge({ ...mock.settings, ...settings }, new Redactor()).scoreCall(CALL);
  return { ...mock, judgement };
}

const failure = (cause) => ({ kind: 'failed', cause: expect.stringMatching(cause) });
const firstThen = (http) => (_, index) => (index === 0 ? { http } : LOW);

describe.each(['gemini', 'ollama', 'openai'])('%s', (provider) => {
  it('scores a call, with no key in the address or the body', async () => {
    const { judgement, shown, requests } = await scored(provider, HIGH);
    expect(judgement).toEqual({ kind: 'scored', ...HIGH, provider, model: 'mock-model', cached: false });
    expect(shown).toEqual([CALL]);
    expect(requests[0].path + requests[0].text).not.toContain(API_KEY);
  });

  it.each([
    ['a cut answer that still parses', { body: CONTRACTS[provider].reply(LOW_TEXT, 'length') }, /stopped early/],
    ['an empty object', { body: {} }, /no answer/],
    ['a web page', { body: '<html>' }, /no answer/],
    ['a huge reply', { body: CONTRACTS[provider].reply(LOW_TEXT + ' '.repeat(70_000)) }, /over 64 KiB/],
    ['a refused request', { status: 403, body: { error: { message: 'not here' } } }, /^HTTP 403: not here$/],
  ])('fails on %s, and does not retry', async (_, http, cause) => {
    const { judgement, requests } = await scored(provider, { http });
    expect(judgement).toMatchObject({ ...failure(cause), provider, model: 'mock-model' });
    expect(requests).toHaveLength(1);
  });

  it('follows no redirect', async () => {
    const elsewhere = await startEndpoint();
    const { judgement } = await scored(provider, { http: { status: 307, headers: { location: elsewhere.url } } });
    expect(judgement).toMatchObject(failure(/redirect/));
    expect(elsewhere.requests).toEqual([]);
  });
});

it.each([
  ['gemini', { promptFeedback: { blockReason: 'SAFETY' } }, /blocked the prompt \(SAFETY\)/],
  ['gemini', { candidates: [{ finishReason: 'STOP' }] }, /not a JSON object/],
  ['ollama', { ...CONTRACTS.ollama.reply(LOW_TEXT), prompt_eval_count: 8192 }, /does not fit/],
  ['openai', { choices: [{ message: { content: null, refusal: 'No.' }, finish_reason: 'stop' }] }, /refused/],
  ['openai', { choices: [{ message: { content: null }, finish_reason: 'stop' }] }, /no answer/],
])('%s fails on %j', async (provider, body, cause) => {
  expect((await scored(provider, { http: { body } })).judgement).toMatchObject(failure(cause));
});

it('tells Ollama not to cut the prompt', async () => {
  const { requests } = await scored('ollama');
  expect(requests[0].body).toMatchObject({ truncate: false, shift: false, think: false, options: { num_ctx: 8192 } });
});

it.each([
  [undefined, 'gemini-flash-latest', { thinkingLevel: 'LOW' }],
  ['models/gemini-2.5-flash', 'gemini-2.5-flash', undefined],
])('sets a thinking level for Gemini model %s only if it has one', async (model, name, thinking) => {
  const [{ path, body }] = (await scored('gemini', LOW, { model })).requests;
  expect([path, body.generationConfig.thinkingConfig]).toEqual([`/v1beta/models/${name}:generateContent`, thinking]);
});

it('asks for plain JSON where a server takes no schema', async () => {
  const http = { status: 400, body: { error: { message: 'This response_format type is unavailable' } } };
  const { judgement, requests } = await scored('openai', firstThen(http));
  expect(judgement.kind).toBe('scored');
  expect(requests.map(({ body }) => body.response_format.type)).toEqual(['json_schema', 'json_object']);
});

describe('retries', () => {
  const quota = (error) => ({ status: 429, body: { error } });
  const retryInfo = (retryDelay) => ({ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay });

  it.each([
    ['gemini', quota({ details: [retryInfo('0.01s')] })],
    ['openai', { status: 429, headers: { 'retry-after-ms': '10', 'retry-after': '3600' } }],
    ['ollama', { status: 503, body: { error: 'server busy' } }],
    ['ollama', (response) => response.destroy()],
  ])('%s is asked again after %j', async (provider, http) => {
    const { judgement, requests } = await scored(provider, firstThen(http));
    expect([judgement.kind, requests.length]).toEqual(['scored', 2]);
  });

  it.each([
    ['gemini', quota({ details: [retryInfo('3600s')] })],
    ['gemini', quota({ message: 'Please retry in 3600.5s.' })],
    ['gemini', quota({ message: 'Quota exceeded, limit: 0', details: [retryInfo('0s')] })],
    ['gemini', quota({ details: [{ violations: [{ quotaId: 'RequestsPerDayPerProject' }] }, retryInfo('0s')] })],
    ['openai', quota({ code: 'insufficient_quota' })],
    ['openai', { status: 429, headers: { 'retry-after': '3600' } }],
    ['openai', { status: 429, headers: { 'retry-after': 'Thu, 01 Jan 2099 00:00:00 GMT' } }],
  ])('%s is not waited for after %j', async (provider, http) => {
    const { judgement, requests } = await scored(provider, firstThen(http));
    expect(judgement).toMatchObject(failure(/^HTTP 429/));
    expect(requests).toHaveLength(1);
  });

  it('end after three attempts', async () => {
    const { judgement, requests } = await scored('openai', { http: { status: 500, headers: { 'retry-after': '0' } } });
    expect([judgement.cause, requests.length]).toEqual(['HTTP 500', 3]);
  });
});

it.each([
  ['no reply', silence],
  ['a reply that never ends', { http: (response) => response.write('{') }],
])('times out on %s', async (_, answer) => {
  expect((await scored('ollama', answer, { timeoutMs: 200 })).judgement).toMatchObject(failure(/^timed out$/));
});

it.each([
  [400, `bad key ${API_KEY}`],
  [401, `Incorrect key: ${API_KEY.slice(0, 7)}***`],
])('keeps the key out of the cause of a %i', async (status, message) => {
  const { judgement } = await scored('openai', { http: { status, body: { error: { message } } } });
  expect(judgement).toMatchObject(failure(`^HTTP ${status}`));
  expect(judgement.cause).not.toContain(API_KEY.slice(0, 7));
});

describe('settings', () => {
  it.each([
    [undefined, 'http://127.0.0.1:11434'],
    ['0.0.0.0', 'http://127.0.0.1:11434'],
    [':9000', 'http://127.0.0.1:9000'],
    ['http://0.0.0.0:9000/', 'http://127.0.0.1:9000'],
    [' "gpu.example" ', 'http://gpu.example:11434'],
    ['gpu.example:9000/ollama/', 'http://gpu.example:9000/ollama'],
    ['::1', 'http://[::1]:11434'],
    ['[::]:9000', 'http://[::1]:9000'],
    ['http://gpu.example', 'http://gpu.example'],
    ['https://me:hunter2@gpu.example/a?key=b', 'https://gpu.example/a'],
  ])('read OLLAMA_HOST=%s', (url, shown) => {
    expect(describeJudge({ provider: 'ollama', url })).toEqual({
      provider: 'ollama',
      model: 'llama3.1:8b',
      url: shown,
    });
  });

  it.each([
    [{ provider: 'gemini' }, /no API key/],
    [{ provider: 'openai', model: 'm' }, /no API key/],
    [{ provider: 'ollama', url: 'gpu.example:port' }, /not an http/],
  ])('say what is wrong with %j', (settings, problem) => {
    expect(describeJudge(settings).problem).toMatch(problem);
  });

  it.each([
    [{ model: undefined }, /judge\.model/],
    [{ apiKey: 'two\nlines' }, /character/],
  ])('send nothing with %j', async (settings, cause) => {
    const { judgement, requests } = await scored('openai', LOW, settings);
    expect([judgement, requests]).toMatchObject([failure(cause), []]);
  });

  it.each([
    ['openai', '/v1/'],
    ['openai', '/v1/chat/completions'],
    ['openai', '/v1?api-version=1'],
    ['gemini', ''],
  ])('take an address of %s that ends in "%s"', async (provider, ending) => {
    const { settings, url } = await startProvider(provider);
    const judge = new Judge({ ...settings, url: new URL(url).origin + ending, apiKey: `${API_KEY}\r` }, new Redactor());
    expect((await judge.scoreCall(CALL)).kind).toBe('scored');
  });
});
