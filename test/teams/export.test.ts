import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { AuditLog } from '../../src/audit/audit-log.ts';
import { newCallId } from '../../src/audit/ids.ts';
import { pruneTo } from '../../src/audit/prune.ts';
import { openAudit } from '../../src/audit/schema.ts';
import { Redactor } from '../../src/secrets/redactor.ts';
import { certify } from '../support/certificate.ts';
import { World } from '../support/world.ts';

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const plain = (value) => value.arrayValue?.values.map(plain) ?? Object.values(value)[0];
const flat = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, plain(value)]));
const seqsOf = (requests) => requests.flatMap(({ records }) => records.map((record) => +record['portcullis.seq']));

/** A log, and a Collector whose next answers are `script`. Each is a status, with a body and headers, or a function. */
async function setUp(context, count, tls?) {
  const world = new World(context);
  const store = openAudit(join(world.ours, 'audit.db'));
  world.atEnd(() => store.close());
  const run = { runId: 'run', server: 'files', agent: 'a', session: 's' };
  const log = new AuditLog({ store, run, redactor: new Redactor(), mirrorDirectory: undefined });
  const call = { phase: 'request', method: 'tools/call', tool: 'ponder', profile: 'default', mode: 'protect' };
  const entry = { ...call, decision: 'allowed', action: 'allow', ruleIds: [], durationMs: 0 };
  const write = (many, more = {}) => log.append(range(1, many).map(() => ({ ...entry, callId: newCallId(), ...more })));
  if (count > 0) write(count);

  const [requests, script] = [[], []];
  const server = (tls ? createTlsServer(tls) : createServer()).on('request', async (request, response) => {
    const { url, headers } = request;
    const bytes = await buffer(request);
    const text = String(headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes);
    const [{ resource, scopeLogs }] = JSON.parse(text).resourceLogs;
    const records = scopeLogs[0].logRecords.map((record) => ({ ...record, ...flat(record.attributes) }));
    const step = script.shift() ?? [200];
    requests.push({
      url,
      headers,
      text,
      records,
      resource: flat(resource.attributes),
      status: step[0],
      at: Date.now(),
    });
    if (typeof step === 'function') step(response);
    else response.writeHead(step[0], step[2]).end(JSON.stringify(step[1] ?? {}));
  });
  const listen = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  await listen(0);
  world.atEnd(stop);
  const { port } = server.address();
  const url = `http${tls ? 's' : ''}://127.0.0.1:${port}`;
  const command = ['log', 'export', '--otlp', url];
  const taken = () => seqsOf(requests.filter(({ status }) => status === 200));
  const send = (flags = [], env = {}) => world.run([...command, ...flags], { env });
  return { world, store, write, requests, script, url, command, taken, send, stop, resume: () => listen(port) };
}

describe.concurrent('log export', () => {
  test('sends each record once to each destination, under the conventions’ names', async (context) => {
    const { world, write, requests, send, taken, url } = await setUp(context, 0);
    expect((await send()).stdout).toContain('Sent 0 records');
    write(1, { decision: 'blocked', action: 'deny', ruleIds: ['a', 'b'], party: { conversation: 'talk' } });
    expect(await send()).toEqual({ status: 0, stdout: `Sent 1 record to ${url}/v1/logs.\n`, stderr: '' });
    const [{ hash, callId, timestamp }] = await world.records();
    expect(requests).toMatchObject([{ url: '/v1/logs', headers: { 'content-type': 'application/json' } }]);
    expect(requests[0].records[0]).toMatchObject({
      ...{ timeUnixNano: `${Date.parse(timestamp)}000000`, severityNumber: 13, 'mcp.method.name': 'tools/call' },
      ...{ 'gen_ai.tool.name': 'ponder', 'gen_ai.tool.call.id': callId, 'gen_ai.conversation.id': 'talk' },
      ...{ 'portcullis.seq': '1', 'portcullis.hash': hash },
      ...{ 'portcullis.decision': 'blocked', 'portcullis.rule_ids': ['a', 'b'] },
    });
    write(1200);
    await send();
    expect(taken()).toEqual(range(1, 1201));
    expect((await world.run(['log', 'export', '--otlp', `${url}/other/`])).stdout).toContain('Sent 1,201 records');
    expect(requests.at(-1).url).toBe('/other/v1/logs');
  });

  test('sends nothing that quotes a call without --arguments', async (context) => {
    const { write, requests, send } = await setUp(context, 0);
    const quoting = {
      ...{ arguments: { path: 'PRIVATE-1' }, result: 'PRIVATE-2', reason: 'PRIVATE-3', context: { root: 'PRIVATE-5' } },
      findings: [{ ruleId: 'a', severity: 'high', reason: 'reads', evidence: 'PRIVATE-4' }],
      clearance: { judge: { risk_tier: 'low', reasoning: 'PRIVATE-6' }, approval: { granted: true, new: 'PRIVATE-7' } },
    };
    write(1, quoting);
    await send();
    expect(requests[0].text).not.toContain('PRIVATE');
    expect(requests[0].records[0]).toMatchObject({ 'portcullis.approval.granted': true });
    write(1, quoting);
    await send(['--arguments']);
    expect(requests[1].text.match(/(?<=PRIVATE-)\d/g)).toEqual(['1', '2', '3', '4']);
  });

  test('follows the log through an outage', async (context) => {
    const { world, write, command, taken, stop, resume } = await setUp(context, 3);
    let said = '';
    world.start([...command, '--follow']).stderr.on('data', (text) => (said += text));
    await context.expect.poll(taken).toEqual([1, 2, 3]);
    stop();
    write(2);
    await context.expect.poll(() => said).toContain('Trying again');
    await resume();
    await context.expect.poll(() => [...new Set(taken())]).toEqual(range(1, 5));
  });

  test('loses nothing when it is killed while a request is open', async (context) => {
    const { world, script, command, send, taken, requests } = await setUp(context, 1100);
    script.push([200], () => child.kill('SIGKILL'));
    const child = world.start(command);
    await child.exited;
    await send();
    expect(taken()).toEqual(range(1, 1100));
    expect(seqsOf([requests[1]])).toEqual(seqsOf([requests[2]]));
  });

  test('retries what OTLP calls retryable, no sooner than it is told', async (context) => {
    const { script, send, taken, requests } = await setUp(context, 1600);
    script.push([429, {}, { 'retry-after': '1' }], [200], [502], [200], [504], [200], (response) => response.destroy());
    expect((await send()).status).toBe(0);
    expect(taken()).toEqual(range(1, 1600));
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(990);
  });

  test('stops at any other failure, or a long wait, and starts there the next time', async (context) => {
    const { script, send, taken, requests } = await setUp(context, 2);
    const tomorrow = new Date(Date.now() + 86_400_000).toUTCString();
    const failures = [[400], [500], [307, {}, { location: '/elsewhere' }], [503, {}, { 'retry-after': tomorrow }]];
    for (const failure of failures) {
      script.push(failure);
      expect(await send()).toMatchObject({ status: 1, stderr: expect.stringContaining(`answered ${failure[0]}`) });
    }
    expect(requests).toHaveLength(failures.length);
    script.push((response) => response.end('<html>Sign in</html>'), [413]);
    await send();
    expect(taken()).toEqual([1, 2]);
    expect(requests.at(-1).records).toHaveLength(1);
  });

  test('reports a partial success, and does not send it again', async (context) => {
    const { script, send, requests } = await setUp(context, 5);
    script.push([200, { partialSuccess: { rejectedLogRecords: '2', errorMessage: 'too old\x1b[2J' } }]);
    expect((await send()).stderr).toContain('rejected 2 of the records 1 to 5 ("too old\\u{1b}[2J")');
    await send();
    expect(requests).toHaveLength(1);
  });

  test('reports records that were pruned before they were sent', async (context) => {
    const { store, write, send, taken } = await setUp(context, 3);
    await send();
    write(4);
    await pruneTo(store, { cutoff: Date.now() + 1000, maxBytes: 1e9 });
    expect((await send()).stderr).toContain('records 4 to 7 (4 in all) were pruned before they were sent');
    expect(taken()).toEqual([1, 2, 3, 8]);
    expect((await send()).stderr).toBe('');
  });

  test('sends a log that was begun again from its start, be it shorter or longer', async (context) => {
    const { store, write, send, taken } = await setUp(context, 3);
    await send();
    for (const length of [2, 4]) {
      store.close();
      for (const ending of ['', '-wal', '-shm']) rmSync(store.path + ending, { force: true });
      write(length);
      expect((await send()).stderr).toContain('not the one that was sent before');
    }
    expect(taken()).toEqual([1, 2, 3, 1, 2, 1, 2, 3, 4]);
  });

  test('takes turns with another export to the same place', async (context) => {
    const { script, requests, send } = await setUp(context, 2000);
    script.push((response) => setTimeout(() => response.end(), 1500));
    expect((await Promise.all([send(), send()])).map(({ status }) => status)).toEqual([0, 0]);
    expect(seqsOf(requests)).toEqual(range(1, 2000));
  });

  test('honours the standard variables, and those for logs first', async (context) => {
    const [server, client] = [certify('collector.test'), certify('laptop.test')];
    const tls = { ...server.tls, ca: client.authority, requestCert: true };
    const { world, script, requests, url } = await setUp(context, 1, tls);
    script.push(() => {});
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: `${url}/all`,
      OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: `${url}/as/it/is`,
      OTEL_EXPORTER_OTLP_HEADERS: 'Authorization=Basic%20YQ==, x-team = red',
      OTEL_EXPORTER_OTLP_COMPRESSION: 'none',
      OTEL_EXPORTER_OTLP_LOGS_COMPRESSION: 'gzip',
      OTEL_EXPORTER_OTLP_TIMEOUT: '2000',
      OTEL_EXPORTER_OTLP_CERTIFICATE: world.write('ca.pem', server.authority),
      OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: world.write('cert.pem', client.tls.cert),
      OTEL_EXPORTER_OTLP_CLIENT_KEY: world.write('key.pem', client.tls.key),
      OTEL_SERVICE_NAME: 'guard',
      OTEL_RESOURCE_ATTRIBUTES: 'service.name=other,team=a%2Cb',
    };
    const result = await world.run(['log', 'export', '--otlp'], { env });
    expect(result).toMatchObject({ status: 0, stderr: expect.stringContaining('timed out') });
    expect(requests.at(-1)).toMatchObject({
      url: '/as/it/is',
      headers: { authorization: 'Basic YQ==', 'x-team': 'red', 'content-encoding': 'gzip' },
      resource: { 'service.name': 'guard', team: 'a,b' },
    });
  });

  test('names a bad setting without repeating it', async (context) => {
    const { send, requests } = await setUp(context, 1);
    for (const value of ['Bearer hunter2', 'key=hunter2%0D%0Ahost: other']) {
      const { status, stderr } = await send([], { OTEL_EXPORTER_OTLP_HEADERS: value });
      expect([status, stderr.match(/OTEL_\w+|hunter2/g)]).toEqual([1, ['OTEL_EXPORTER_OTLP_HEADERS']]);
    }
    expect(requests).toEqual([]);
  });
});
