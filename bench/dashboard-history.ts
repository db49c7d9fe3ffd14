// A made-up log of an agent's working days, chained as the proxies would chain it.
import { createHash } from 'node:crypto';
import { chainEnds, HASHED_COLUMNS, hashOf, openAudit } from '../src/audit/schema.ts';
import { RULES } from '../src/shared/rules.ts';

const WORDS =
  `account auth billing cache cart checkout client config customer email export invoice ledger login metrics order
  payment queue refund report router schema search session shipping tax upload user webhook worker`.split(/\s+/);
const INSERT = `INSERT INTO records (${HASHED_COLUMNS}, hash) VALUES (${'?, '.repeat(HASHED_COLUMNS.length)}?)`;
const [HOUR_MS, BATCH_CALLS] = [3_600_000, 5000];

let seed = 1;
const random = () => {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
};
const pick = (list) => list[Math.floor(random() * list.length)];
const word = () => pick(WORDS);
const file = () => `src/${word()}/${word()}.ts`;
const digest = () => createHash('sha1').update(String(random())).digest('hex');
const code = () =>
  `export function ${word()}For(${word()}: string) {\n  return ${word()}.get(${word()}, '${digest().slice(0, 7)}');\n}\n`;

/** How often, server, tool, arguments, and where it is not simply allowed the decision and its rule. */
const KINDS = [
  [300, 'filesystem', 'read_text_file', () => ({ path: file() })],
  [110, 'filesystem', 'edit_file', () => ({ path: file(), edits: [{ oldText: word(), newText: code() }] })],
  [60, 'filesystem', 'search_files', () => ({ path: 'src', pattern: `**/*${word()}*` })],
  [
    170,
    'shell',
    'run_command',
    () => ({ command: pick([`npm test -- ${word()}`, `git show ${digest()}`, 'git status']) }),
  ],
  [110, 'github', 'search_issues', () => ({ query: `is:open ${word()} ${word()}` })],
  [70, 'postgres', 'query', () => ({ sql: `SELECT * FROM ${word()} WHERE id = ${Math.floor(random() * 1e6)}` })],
  [50, 'fetch', 'fetch', () => ({ url: `https://docs.example.com/${word()}/${word()}` })],
  [30, 'playwright', 'browser_navigate', () => ({ url: `http://localhost:3000/${word()}` })],
  [12, 'shell', 'run_command', () => ({ command: `npm test -- ${word()}` }), 'error'],
  [22, 'filesystem', 'read_text_file', () => ({ path: `/srv/shared/${word()}.md` }), 'flagged', 'outside-roots'],
  [9, 'fetch', 'fetch', () => ({ url: `https://wiki.corp/${word()}` }), 'flagged', 'private-network'],
  [5, 'github', 'delete_branch', () => ({ branch: `fix-${word()}` }), 'flagged', 'destructive-tool'],
  [8, 'postgres', 'query', () => ({ sql: 'SELECT * FROM api_clients' }), 'redacted', 'secret-in-reply'],
  [
    10,
    'filesystem',
    'read_text_file',
    () => ({ path: pick(['.env', '.env.production']) }),
    'blocked',
    'sensitive-path',
  ],
  [3, 'shell', 'run_command', () => ({ command: 'git push --force origin main' }), 'blocked', 'git-destructive'],
].flatMap(([weight, ...kind]) => Array(weight).fill(kind));

/** Appends at least `records` records, spread over the last `days`. */
export function writeHistory(path, records, days) {
  const store = openAudit(path);
  const hours = Array.from({ length: days * 24 }, (_, hour) => {
    const start = Date.now() - (days * 24 - hour) * HOUR_MS;
    return { start, weight: (0.05 + Math.sin(((hour + 19) / 24) * Math.PI) ** 4) * (0.4 + random()) };
  });
  const perWeight = records / 1.98 / hours.reduce((total, { weight }) => total + weight, 0);
  const times = hours.flatMap(({ start, weight }) => {
    const bend = 0.7 + 0.6 * random();
    return Array.from({ length: Math.ceil(weight * perWeight) }, () => start + random() ** bend * HOUR_MS).sort();
  });
  for (let first = 0; first < times.length; first += BATCH_CALLS) {
    store.transaction(() => {
      let { last_seq: seq, last_hash: hash } = chainEnds(store);
      for (const values of times.slice(first, first + BATCH_CALLS).flatMap(recordsAt)) {
        hash = hashOf(hash, [++seq, ...values]);
        store.statement(INSERT).run(seq, ...values, hash);
      }
      store.statement('UPDATE chain SET last_seq = ?, last_hash = ?').run(seq, hash);
    });
  }
  const written = store.read(() => chainEnds(store).last_seq);
  store.close();
  return written;
}

function recordsAt(time) {
  const [server, tool, argumentsOf, outcome = 'allowed', rule] = pick(KINDS);
  const started = new Date(time - (time % (6 * HOUR_MS))).toISOString().replace(/[-:]|\.\d+/g, '');
  const runId = `${started}-${server.slice(0, 4).toUpperCase()}`;
  const callId = `${Math.floor(time).toString(32).padStart(10, '0')}${digest().slice(0, 16)}`.toUpperCase();
  const turn = Math.floor(time / (2 * HOUR_MS));
  const party = { client: turn % 3 ? 'claude-code' : 'codex', conversation: `conversation-${turn}` };
  // A hook writes its context with every request, and a wrapper seldom.
  const hasContext = server === 'shell' || random() < 0.02;
  const context = { workingDirectory: `/home/user/code/${WORDS[turn % 4]}`, folders: [] };
  const record = (phase, decision, microseconds, callArguments, result) => {
    const fired = decision !== 'allowed' && rule;
    return [
      ...[new Date(time).toISOString(), runId, callId, phase, server, 'tools/call', tool],
      ...['default', 'protect', 'mcp-client', 'mcp-proxy', decision, decision === 'blocked' ? 'deny' : 'allow'],
      JSON.stringify(fired ? [rule] : []),
      fired ? `${RULES[rule] ? `The call ${RULES[rule].reason}` : 'The reply holds a secret'}.` : null,
      Math.round(microseconds),
      ...[callArguments, result].map((value) => (value ? JSON.stringify(value) : null)),
      JSON.stringify({ ...party, ...(phase === 'request' && hasContext && { context }) }),
    ];
  };
  const isAboutReply = outcome === 'redacted' || outcome === 'error';
  const request = record('request', isAboutReply ? 'allowed' : outcome, 50 + random() * 200, argumentsOf());
  if (outcome === 'blocked') return [request];
  const result = { content: [{ type: 'text', text: Array.from({ length: 1 + random() * 12 }, code).join('\n') }] };
  return [request, record('response', isAboutReply ? outcome : 'allowed', 2000 * 200 ** random(), null, result)];
}
