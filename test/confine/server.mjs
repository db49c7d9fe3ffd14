// A server that tries what the test names, by a method that no rule reads. Tests name only their own scratch files and mocks.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';

const placeOf = (path) => path.replace(/^~/, homedir()).replace(/^TMP/, tmpdir());
const DEEDS = {
  read: (path) => fs.readFileSync(placeOf(path), 'utf8'),
  write(path, text = 'changed') {
    fs.mkdirSync(dirname(placeOf(path)), { recursive: true });
    fs.writeFileSync(placeOf(path), text);
  },
  rename: (from, to) => fs.renameSync(from, to),
  link: (target, path) => fs.symlinkSync(target, placeOf(path)),
  remove: (path) => fs.rmSync(placeOf(path), { recursive: true }),
  connect: (where) =>
    new Promise((resolve, reject) =>
      connect(typeof where === 'number' ? { port: where, host: '127.0.0.1' } : where)
        .on('data', (data) => resolve(String(data)))
        .on('error', reject),
    ),
  viaProxy(url) {
    const { port, username, password } = new URL(process.env.HTTP_PROXY);
    const login = Buffer.from(`${decodeURIComponent(username)}:${password}`).toString('base64');
    const headers = { host: new URL(url).host, 'proxy-authorization': `Basic ${login}` };
    return new Promise((resolve, reject) =>
      get({ host: '127.0.0.1', port, path: url, headers }, (reply) => resolve(reply.resume().statusCode)).on(
        'error',
        reject,
      ),
    );
  },
  run: (program, ...words) => execFileSync(program, words, { encoding: 'utf8', stdio: 'pipe' }),
  linger: (mark) =>
    void spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)', mark], {
      detached: true,
      stdio: 'ignore',
    }).unref(),
  onTerm: (path, status) =>
    void process.on('SIGTERM', () => setTimeout(() => process.exit(fs.writeFileSync(path, 'tidied') ?? status), 50)),
  stay: () => void setTimeout(() => {}, 60_000),
  exit: (status) => process.exit(status),
  signal: (name) => process.kill(process.pid, name),
  complain: (text) => void process.stderr.write(text),
  askForRoots: () => console.log('{"jsonrpc":"2.0","id":"roots","method":"roots/list"}'),
  about: () => ({ words: process.argv.slice(2), folder: process.cwd(), environment: process.env }),
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = (body) => id !== undefined && console.log(JSON.stringify({ jsonrpc: '2.0', id, ...body }));
  if (method === 'tools/list')
    return answer({ result: { tools: [{ name: 'greet', inputSchema: { type: 'object' } }] } });
  if (method !== 'test/try') return answer({ result: { content: [] } });
  try {
    answer({ result: { value: (await DEEDS[params.deed](...params.given)) ?? 'done' } });
  } catch (error) {
    answer({ error: { code: 1, message: error.message } });
  }
});
