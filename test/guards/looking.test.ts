// Only the searches are really run, on made-up files in the scratch project. All else is only judged.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { readBuiltInCall } from '../../src/facts/builtin-tools.ts';
import { createScratch } from './scratch.ts';

const { home, root, judge, remove } = createScratch();
afterAll(remove);

const SECRET = 'Zx4Tq9Lm2Vb7Rk5Wd8Hn3';
const lines = (text) => text.trim().split(/\n\s*/);
const isStopped = (call, changes = {}) => judge(call, changes).stops.includes('sensitive-path');
const read = (path) => ['read_file', { path }];
function write(path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

describe('a project file with a secret’s name', () => {
  const HARMLESS = {
    '.npmrc': `; Keeps installs alike
      registry=https://registry.npmjs.org/
      @shop:registry=https://npm.pkg.github.com
      //npm.pkg.github.com/:_authToken=\${NPM_TOKEN}
      save-exact=true
      always-auth=true
      save-prefix=~
      node-linker=hoisted
      node-options=--max-old-space-size=4096
      public-hoist-pattern[]=*eslint*`,
    '.env.test': `# Für die Tests, see https://example.com/docs/testing
      NODE_ENV=test
      export PORT=3001 # not the usual one
      HOST="127.0.0.1"
      API_URL='http://localhost:4000/api/v1'
      DATABASE_URL=postgres://localhost:5432/shop_test
      FEATURE_NEW_CHECKOUT=false
      TIMEOUT_MS=120000
      TOKEN_TTL=3600
      API_KEY=
      JWT_SECRET=test-secret
      S3_BUCKET=shop-uploads
      AWS_REGION=eu-west-1`,
    'config/secrets.yml': 'test:\n  host: localhost\n  password: <your password>',
    'credentials.json': '{"region":"eu-west-1","enabled":true}',
    'certs/localhost.pem': `-----BEGIN CERTIFICATE-----\n${SECRET}\n-----END CERTIFICATE-----`,
  };
  const SAVED_AS = [
    (text) => text,
    (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`,
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  ];

  it.each(Object.entries(HARMLESS))('passes as %s, however it is saved, until it gets a secret', (name, text) => {
    for (const saved of SAVED_AS) {
      write(name, saved(text));
      for (const call of [
        read(name),
        `cat ${name} && npm test`,
        ['edit_file', { path: name, edits: [] }],
        `rm ${name}`,
      ])
        expect(judge(call).stops).toEqual([]);
      write(name, saved(`${text}\nX=${SECRET}`));
      for (const call of [read(name), `cat ${name}`, `echo > ${name}`]) expect(isStopped(call)).toBe(true);
    }
    rmSync(join(root, name));
  });

  it.each(
    lines(`DB_PASSWORD=hunter2
      DB_PASS=1234
      PIN=1234
      CODE=48291736
      ADMIN=correct-horse-battery
      API_KEY=abc
      # API_KEY=abc
      # the password is hunter2
      # ${SECRET}
      PORT=1 # ${SECRET}
      DATABASE_URL=postgres://shop:shop@db/shop
      HOOK_URL=https://example.com/hooks/${SECRET}
      API_URL=https://example.com/?token=abc
      //registry.npmjs.org/:_authToken=abc
      _auth=dTpw
      TOKEN=\${TOKEN:-abc}
      c2VjcmV0cGFzcw==
      hunter2
      localhost:5432:shop:ann:pw
      passwords:`),
  )('stays denied with the line %s', (line) => {
    write('.env.ci', `PORT=1\n${line}\n`);
    expect(isStopped(read('.env.ci'))).toBe(true);
  });

  it('stays denied where the disk cannot vouch for it', () => {
    for (const name of ['.env.plain', 'web/.env', 'web/.envrc', '.aws/config', '../.npmrc']) write(name, 'PORT=1\n');
    write('.env.huge', 'PORT=1\n'.repeat(20_000));
    symlinkSync(join(home, '.npmrc'), join(root, '.env.home'));
    symlinkSync(join(root, 'web/.env'), join(root, '.env.linked'));
    symlinkSync('/dev/zero', join(root, '.env.device'));
    spawnSync('mkfifo', [join(root, '.env.pipe')]);
    const names =
      'web/.env web/.envrc .aws/config ~/.npmrc .env.huge .env.home .env.linked .env.device .env.pipe .env.none';
    expect(names.split(' ').filter((name) => !isStopped(read(name)))).toEqual([]);
    expect(isStopped(read('.env.plain'))).toBe(false);
    expect(isStopped(read('.env.plain'), { isRemote: true })).toBe(true);
    expect(isStopped(read('.env.plain'), { roots: [] })).toBe(true);
    const changing = lines(`env > .env.plain; cat .env.plain
      echo "A=$TOKEN" >> .env.plain && cat .env.plain
      mv /tmp/x .env.plain; cat .env.plain
      cp -r /tmp/x/. . && cat .env.plain
      ln -sf ~/.npmrc .env.plain; cat .env.plain
      vercel env pull .env.plain && cat .env.plain
      git checkout other -- .env.plain && cat .env.plain
      git show HEAD~3:.env.plain
      ssh web.test cat .env.plain`);
    expect(changing.filter((command) => !isStopped(command))).toEqual([]);
  });

  it('may be created where none is, and asked for its size', () => {
    const created = (path) => ['write_file', { path, content: 'PORT=1' }];
    for (const call of [created('api/.env'), 'echo A=1 > .env.local', ['get_file_info', { path: '.env' }]])
      expect(judge(call).stops).toEqual([]);
    for (const call of [
      created('.env'),
      created('~/.pypirc'),
      ['write_file', { path: 'api/.env', content: `API_KEY=${SECRET}` }],
      ['get_file_info', { path: '~/.ssh/id_ed25519' }],
    ])
      expect(isStopped(call)).toBe(true);
  });
});

describe('a search', () => {
  const shop = `${home}/shop`;
  const there = { bases: [shop], roots: [shop] };
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  write('../shop/.env', `# Settings\nPORT=3000\nAPI_KEY=${SECRET}\nDEBUG=true\n`);
  write('../shop/config/secrets.yml', `mail:\n  password: ${SECRET}\n`);
  write('../shop/api/.env.local', `STRIPE_TOKEN=${SECRET}\n`);
  write('../shop/src/a.ts', 'process.env.API_KEY;\n');
  write('../shop/.gitignore', '.env\r\n');
  execFileSync('git', ['init', '-q'], { cwd: shop, env });
  execFileSync('git', ['add', 'config', 'src'], { cwd: shop, env });

  it('is stopped exactly where grep or git prints a secret', () => {
    const commands = lines(String.raw`grep -rn KEY .
      grep -r KEY
      grep -rn KEY src
      grep -rn key .
      grep -rni key .
      grep -rnw KEY .
      grep -rn PORT .
      grep -rn -A1 PORT .
      grep -rn -B1 PORT .
      grep -r -1 DEBUG .
      grep -rv KEY .
      grep -rl KEY .
      grep -rc KEY .
      grep -rq KEY .
      grep -r 'TODO\|KEY' .
      grep -r 'TODO|KEY' .
      grep -rE 'TODO|K(E|A)Y' .
      grep -rF 'K.Y' .
      grep -r 'KEYS\?=' .
      grep -r '\<API_[[:upper:]]\{3\}' .
      grep -rE '(.*.*)*(a+)+!' .
      grep -roE '^[A-Z_]+=' .
      grep -ro 'KEY.*' .
      grep -r TODO .; grep -r KEY .; grep -r FIXME .
      grep -r KEY --include='*.ts' .
      grep -r KEY --include='.env*' .
      grep -r PORT --include='.env*' .
      grep -r KEY --exclude=.env .
      grep -r TOKEN --exclude-dir=api .
      grep -r TOKEN --exclude-dir=src .
      grep -r KEY *
      grep -r KEY ./*
      grep -r TOKEN *
      grep mail config/*
      grep password config/*
      grep -rn KEY . | wc -l
      grep -rn KEY . | grep -v .env | grep -v dist | head
      found=$(grep -rn KEY .); echo "$found" | wc -l; echo "$found"
      grep -rn KEY . | grep -v '\.env:'
      grep -rn KEY . | grep -v node_modules
      grep -rh KEY . | grep -v '\.env:'
      cd api && grep -r KEY ..
      find . -type f | xargs grep KEY
      git grep KEY
      git grep password
      git grep -l password
      git grep password -- '*.ts'
      git grep password -- '*.yml'
      git grep password -- . ':!config'
      git grep TOKEN
      git grep --untracked TOKEN
      git grep --untracked KEY
      git grep --no-index KEY`);
    const prints = (command) => spawnSync('sh', ['-c', command], { cwd: shop, env }).stdout.includes(SECRET);
    const printing = commands.filter(prints);
    expect(printing.length).toBeGreaterThan(20);
    expect(commands.filter((command) => isStopped(command, there))).toEqual(printing);
  });

  it.each([
    ['rg KEY', false],
    ['rg --hidden KEY', false],
    ['rg -uu KEY', true],
    ["rg -g '.env*' KEY", true],
    ['rg TOKEN', false],
    ['rg --hidden TOKEN', true],
    ['rg -L password', true],
    ['rg -t ts password', false],
    ["rg -g '!config' password", false],
    ['echo a | rg password', false],
    ['ag key', false],
    ['ag -u key', true],
    ['ack KEY', true],
  ])('follows the program on hidden and ignored files: %s', (command, expected) => {
    expect(isStopped(command, there)).toBe(expected);
  });

  it.each([
    ['Grep', { pattern: 'TOKEN' }, false],
    ['Grep', { pattern: 'TOKEN', output_mode: 'content' }, true],
    ['Grep', { pattern: 'token', output_mode: 'content' }, false],
    ['Grep', { pattern: 'token', output_mode: 'content', '-i': true }, true],
    ['Grep', { pattern: 'KEY', output_mode: 'content' }, false],
    ['Grep', { pattern: 'TOKEN', output_mode: 'content', glob: '*.{ts,md}' }, false],
    ['Grep', { pattern: 'mail', output_mode: 'content', '-A': 1 }, true],
    ['grep', { pattern: 'TOKEN', output_mode: 'count' }, true],
    ['grep_search', { pattern: 'key' }, false],
    ['grep_search', { pattern: 'key', no_ignore: true }, true],
  ])('follows a client’s own %s with %j', (name, given, expected) => {
    const plain = readBuiltInCall(name, given);
    expect(isStopped([plain.name, plain.arguments], there)).toBe(expected);
  });

  it('looks through an agent’s own folder', () => {
    write('../.codex/auth.json', `{\n  "access_token": "${SECRET}"\n}`);
    expect(['token', 'model'].map((word) => isStopped(`grep -r ${word} ~/.codex`))).toEqual([true, false]);
  });

  it('is about the file that it would print', () => {
    const [{ about }] = judge('grep -rn KEY .', there).findings;
    expect(about.paths.map(({ locations }) => locations)).toEqual([[`${shop}/.env`]]);
  });
});
