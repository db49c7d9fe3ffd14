import { expect, test } from 'vitest';
import { FILESYSTEM, openClient, wrapped } from '../support/clients.ts';
import { connect, textResult, tool } from '../support/wire.ts';
import { World } from '../support/world.ts';

const KEY = `ghp_${'Zq7xK2mP9'.repeat(4)}`;

test.each([
  ['mode: protect', KEY, 'allowed'],
  ['mode: strict', '[REDACTED:github]', 'redacted'],
  ['{ mode: strict, secrets: { replies: pass } }', KEY, 'allowed'],
  ['secrets: { replies: block }', -31002, 'blocked'],
  ['{ mode: observe, secrets: { replies: mask } }', KEY, 'flagged'],
])('under %s a secret in a reply arrives as %s', async (policy, expected, decision) => {
  const world = new World();
  world.policy(policy);
  const { client } = await connect(world, { answer: () => textResult(KEY) });
  const { result, error } = await client.call('read_file', { path: 'a' });
  expect(error?.code ?? result.content[0].text).toBe(expected);
  expect((await world.records()).at(-1).decision).toBe(decision);
});

test('a masked reply keeps its numbers, and the state that the client must hand back', async () => {
  const { client, server } = await connect(new World(), { flags: ['--mode', 'strict'], answer: () => undefined });
  const reply = client.call('read_file', { path: 'a' });
  const { id } = await server.next(({ method }) => method === 'tools/call');
  const line = (key) =>
    `{"jsonrpc":"2.0","id":${id},"result":{"requestState":"${KEY}", "structuredContent":{"n":7000000000000000123,"a":"${key}"}}}`;
  server.send(line(KEY));
  await reply;
  expect(client.lines).toEqual([line('[REDACTED:github]')]);
});

test('a mask that would break the output schema comes as an error result', async () => {
  const $defs = { key: { type: 'string', pattern: '^ghp_' } };
  const outputSchema = { $defs, properties: { keys: { items: { $ref: '#/$defs/key' } }, free: { type: 'string' } } };
  const answer = ({ params }) => ({
    content: [],
    structuredContent: params.arguments.first ? { keys: [KEY] } : { free: KEY },
  });
  const tools = [{ ...tool('list_keys'), outputSchema }];
  const { client } = await connect(new World(), { flags: ['--mode', 'strict'], answer, tools });
  await client.request('tools/list');
  const { result } = await client.call('list_keys', { first: true });
  expect(result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('["[REDACTED:github]"]') }],
  });
  expect((await client.call('list_keys')).result.structuredContent).toEqual({ free: '[REDACTED:github]' });
});

test('a masked file cannot be written back over the real one', async () => {
  const world = new World();
  const original = JSON.stringify({ dbPassword: 'made-up-9Qx', retries: 1 });
  const path = world.write('settings.json', original);
  const client = await openClient(world, '1.x', wrapped([...FILESYSTEM, world.project], '--mode', 'strict'));
  await client.listTools();
  const seen = JSON.parse(
    (await client.callTool({ name: 'read_text_file', arguments: { path } })).structuredContent.content,
  );
  expect(seen.dbPassword).toMatch(/^\[REDACTED:/);
  const content = JSON.stringify({ ...seen, retries: 2 });
  await expect(client.callTool({ name: 'write_file', arguments: { path, content } })).rejects.toThrow(/mask/);
  expect(world.read(path)).toBe(original);
});

test('no setting or exception lifts self-protection, which covers the policy in force', async () => {
  const world = new World();
  world.write('mine.yaml', '{ guards: { self-protection: off }, exceptions: [{ rule: self-protection }] }');
  const proxy = await connect(world, { flags: ['--config', 'mine.yaml', '--home', 'elsewhere'] });
  for (const path of ['mine.yaml', 'elsewhere/state.db']) {
    expect((await proxy.client.call('write_file', { path, content: '' })).error.data.ruleIds).toEqual([
      'self-protection',
    ]);
  }
  expect(proxy.stderr).toMatch(/nothing lifts self-protection/);
});

test('a password known by its role reaches no record and no message, though the result repeats it', async () => {
  const world = new World();
  const password = 'plum Otter7';
  const proxy = await connect(world, { answer: () => textResult(`done with ${password}`) });
  const calls = [
    ['browser_type', { element: 'Password field', ref: 'e1', text: password }],
    ['execute_sql', { query: `INSERT INTO users (name, password) VALUES ('ann', '${password}')` }],
    ['run_command', { command: `gh secret set DEPLOY --body '${password}'` }],
    // Refused, and so quoted as evidence.
    ['run_command', { command: `echo '${password}' | sudo -S rm -rf ~` }],
    ['run_command', { command: `sudo -S rm -rf ~ <<< '${password}'` }],
    ['run_command', { command: `htpasswd -b ~/.ssh/id_rsa me '${password}'` }],
    ['run_command', { command: `sudo htpasswd -b /etc/shadow me '${password}'` }],
  ];
  const replies = [];
  for (const [name, given] of calls) replies.push(await proxy.client.call(name, given));
  expect(replies[0].result.content[0].text).toBe(`done with ${password}`);
  const refusals = JSON.stringify(replies.flatMap(({ error }) => error ?? []));
  const records = JSON.stringify(await world.records());
  expect(refusals).toContain('rm -rf');
  expect(records).toContain('done with [REDACTED:');
  expect(records).toContain('gh secret set DEPLOY --body');
  for (const text of [records, refusals, proxy.stderr]) expect(text).not.toMatch(/plum|Otter/);
});
