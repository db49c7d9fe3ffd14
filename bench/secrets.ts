// Speed of the secret finder, and what it takes for a secret in real source code, where nearly nothing is one.
//   npx rolldown bench/secrets.ts --platform node --file node_modules/.cache/secrets.mjs && node node_modules/.cache/secrets.mjs [--list]
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findSecrets } from '../src/secrets/find.ts';
import { Redactor } from '../src/secrets/redactor.ts';

const MEGABYTE = 1_000_000;
const HOSTILE = [
  ...['a', '-', '\\', 'key', 'token=', 'token ', 'a_token:a.', 'password="', 'password=\\"', "pwd='$A", '"secret":{'],
  ...['eyJ', 'eyJ-', 'sk-', 'AKIA', '://a:', 'bearer ', 'curl -u ', 'curl "', 'mysql -p', 'cookie:a=', 'pwd: |\n '],
  ...[
    'echo a|sudo -S b;',
    'sudo "$(',
    'sudo <<a\n',
    '(su a)|',
    'into a(pwd)values(',
    '.fill("',
    'set password ',
    'a:@/a',
  ],
  ['-----BEGIN PRIVATE', 'KEY-----\n'].join(' '),
];

const redactor = new Redactor();
const files = readdirSync('node_modules', { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile() && /\.(?:[cm]?[jt]s|json|md|ya?ml)$/.test(entry.name))
  .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
const megabytes = files.reduce((sum, text) => sum + text.length, 0) / MEGABYTE;

const findings = files.flatMap((text) =>
  findSecrets(text).map(({ start, end, kind }) => [
    kind,
    text.slice(Math.max(0, start - 40), start),
    text.slice(start, end),
  ]),
);
const changed = files.filter((text) => redactor.text(text).redacted).length;
console.log(
  `${files.length} files, ${megabytes.toFixed(0)} MB: ${findings.length} findings; the log masks in ${changed} files`,
);
if (process.argv.includes('--list')) for (const finding of findings) console.log(JSON.stringify(finding).slice(0, 160));

const kilobytes = files.filter((text) => text.length > 2000).map((text) => text.slice(1000, 2000));
const big = { content: [{ type: 'text', text: (kilobytes[0] as string).repeat(30_000) }], isError: false };
const rows = { rows: Array.from({ length: 300_000 }, (_, id) => ({ id, name: `row ${id}` })) };
const reply = JSON.stringify({ content: [{ type: 'text', text: kilobytes.slice(0, 1000).join('') }] });
report('findSecrets, source code', best(files, findSecrets) * (files.length / megabytes), 'ms/MB');
report('text, 1 KB of source', 1000 * best(kilobytes, (text) => redactor.text(text)), 'µs');
report('json, 1 KB write', 1000 * best(kilobytes, (content) => redactor.json({ path: 'a.ts', content }, 16_384)), 'µs');
report('json, 30 MB text', 1000 * best(Array(200).fill(big), (value) => redactor.json(value, 2048)), 'µs');
report('json, 300,000 rows', 1000 * best(Array(200).fill(rows), (value) => redactor.json(value, 2048)), 'µs');
report(
  'maskJsonText, 1 MB',
  best([reply], (text) => redactor.maskJsonText(text)),
  'ms',
);
for (const piece of HOSTILE) {
  const [small, large] = [0.25, 1].map(
    (size) => best([piece.repeat((size * MEGABYTE) / piece.length)], (text) => redactor.text(text), 2) / size,
  );
  report(`hostile ${JSON.stringify(piece)}`, large as number, `ms/MB at 1 MB, ${small?.toFixed(1)} at 0.25 MB`);
}

/** Milliseconds for one input, in the best round. */
function best<Input>(inputs: readonly Input[], run: (input: Input) => unknown, rounds = 5): number {
  const times = Array.from({ length: rounds }, () => {
    const start = performance.now();
    for (const input of inputs) run(input);
    return performance.now() - start;
  });
  return Math.min(...times) / inputs.length;
}

function report(name: string, value: number, unit: string): void {
  console.log(`${name.padEnd(44)}${value.toFixed(1).padStart(8)} ${unit}`);
}
