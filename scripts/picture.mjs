// Makes the README's picture. The real Claude Code runs in tmux, in a scratch home, against a scripted model on loopback.
// The text is what the terminal showed, without Claude Code's banner, timings and input box. The colours are ours.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const COLUMNS = 100;
const TURNS = [
  { prompt: 'Why can the app not reach the database?', command: 'cat .env', reply: 'I may not read .env.' },
  { prompt: 'Start over on the cart.', command: 'git reset --hard', reply: 'Everything is back at the last commit.' },
];

const inCheckout = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const home = realpathSync(mkdtempSync(join(tmpdir(), 'portcullis-picture-')));
const project = join(home, 'shop');
const model = createServer(answer);
await once(model.listen(0, '127.0.0.1'), 'listening');
const env = {
  HOME: home,
  PATH: [join(home, 'bin'), process.env.PATH].join(delimiter),
  LANG: 'C.UTF-8',
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${model.address().port}`,
  ANTHROPIC_API_KEY: 'made-up',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
};
const run = (program, ...words) => execFileSync(program, words, { cwd: project, env, encoding: 'utf8' });
const tmux = (...words) => run('tmux', '-u', '-S', join(home, 'tmux'), ...words);

try {
  setUp();
  tmux('new-session', '-d', '-x', String(COLUMNS), '-y', '60', 'env', 'PS1=$ ', 'sh');
  const panes = await record().finally(() => tmux('kill-server'));
  writeFileSync(inCheckout('docs/stop-and-undo.svg'), draw(panes));
} finally {
  model.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}

function setUp() {
  for (const folder of ['bin', '.claude', 'shop/src']) mkdirSync(join(home, folder), { recursive: true });
  symlinkSync(inCheckout('dist/portcullis.js'), join(home, 'bin/portcullis'));
  const welcomed = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
    projects: { [project]: { hasTrustDialogAccepted: true } },
  };
  writeFileSync(join(home, '.claude.json'), JSON.stringify(welcomed));
  writeFileSync(join(project, '.env'), 'DATABASE_PASSWORD=made-up-for-the-picture\n');
  writeFileSync(join(project, 'src/cart.js'), 'export const items = [];\n');
  run('git', 'init', '--quiet');
  run('git', 'add', 'src');
  run('git', '-c', 'user.name=You', '-c', 'user.email=you@example.test', 'commit', '--message', 'Add a cart');
  appendFileSync(join(project, 'src/cart.js'), '// An afternoon of work, in no commit.\n');
  run('portcullis', 'protect', '--yes');
}

async function record() {
  await type('claude --permission-mode acceptEdits --allowedTools Bash', '❯');
  let conversation;
  for (const { prompt, reply } of TURNS) conversation = await type(prompt, reply);
  const version = /Claude Code v(\S+)/.exec(conversation)[1];
  const turns = conversation.slice(conversation.indexOf('❯'), conversation.lastIndexOf(TURNS.at(-1).reply));
  await type('/exit', '\n$');
  await type('clear; portcullis undo', 'Undo it?');
  tmux('send-keys', 'y');
  await screenWith('Took back');
  const terminal = await type('tail -n 1 src/cart.js', 'An afternoon');
  return [
    [`Claude Code ${version}, with a scripted model`, `${turns}${TURNS.at(-1).reply}`.replace(/^✻.*\n\n/gm, '')],
    ['Your terminal', `$ portcullis undo\n${terminal.replace(/\n\$\s*$/, '')}`],
  ];
}

async function type(line, awaited) {
  tmux('send-keys', '-l', line);
  // Claude Code takes an Enter that comes with the text for part of a paste.
  await sleep(1000);
  tmux('send-keys', 'Enter');
  return screenWith(awaited);
}

async function screenWith(awaited) {
  for (let seconds = 0; ; seconds++) {
    await sleep(1000);
    const screen = tmux('capture-pane', '-p');
    if (`\n${screen}`.includes(awaited)) return screen;
    if (seconds === 60) throw new Error(`"${awaited}" did not appear:\n${screen}`);
  }
}

/** Anthropic's Messages API: a turn's command, and once that has a result, its reply. */
async function answer(request, response) {
  const { messages = [], tools = [] } = await json(request).catch(() => ({}));
  const said = JSON.stringify(messages);
  const turn = tools.length > 0 ? TURNS.findLast(({ prompt }) => said.includes(prompt)) : undefined;
  const id = `toolu_${TURNS.indexOf(turn)}`;
  const calls = turn && !said.includes(id);
  const content_block = calls ? { type: 'tool_use', id, name: 'Bash', input: {} } : { type: 'text', text: '' };
  const delta = calls
    ? { type: 'input_json_delta', partial_json: JSON.stringify({ command: turn.command }) }
    : { type: 'text_delta', text: turn?.reply ?? 'Shop' };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const events = {
    message_start: { message: { id: `msg_${messages.length}`, role: 'assistant', content: [], usage } },
    content_block_start: { index: 0, content_block },
    content_block_delta: { index: 0, delta },
    content_block_stop: { index: 0 },
    message_delta: { delta: { stop_reason: calls ? 'tool_use' : 'end_turn' }, usage },
    message_stop: {},
  };
  response.setHeader('content-type', 'text/event-stream');
  for (const [type, fields] of Object.entries(events)) {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  }
  response.end();
}

function draw(panes) {
  const [width, lineHeight, margin] = [COLUMNS * 8.5 + 40, 20, 20];
  const escaped = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.codePointAt(0)};`).replace(/\p{Cc}/gu, '');
  const marked =
    /Portcullis(?: refused|: blocked) \w+|discarded uncommitted work|portcullis (?:except|undo)|Took back/g;
  let y = 0;
  const parts = panes.flatMap(([title, screen]) => {
    const bar = `<rect y="${y}" width="${width}" height="30" fill="#2d333b"/>`;
    const heading = `<text x="${width / 2}" y="${y + 20}" text-anchor="middle">${escaped(title)}</text>`;
    y += 38;
    const lines = screen.split('\n').map((line) => {
      y += line.trim() === '' ? lineHeight / 2 : lineHeight;
      // Few fonts have Claude Code's corner.
      const text = escaped(line.trimEnd()).replace('⎿', '└');
      if (/^[❯$] /.test(line)) return `<text x="${margin}" y="${y}" fill="#fff" font-weight="bold">${text}</text>`;
      return text && `<text x="${margin}" y="${y}">${text.replace(marked, '<tspan fill="#f0b849">$&</tspan>')}</text>`;
    });
    y += margin;
    return [bar, heading, ...lines.filter(Boolean)];
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${y}" viewBox="0 0 ${width} ${y}"
 font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#adbac7">
<title>A stop in Claude Code, and an undo</title>
<style>text { white-space: pre }</style>
<rect width="${width}" height="${y}" fill="#1c2128"/>
${parts.join('\n')}
</svg>
`;
}
