import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { mayChangeFiles } from '../../src/facts/changes.ts';
import { Incoming } from '../../src/undo/contents.ts';
import { UndoStore } from '../../src/undo/store.ts';
import { filesIn, NEEDS_GIT, WORK, Workshop } from './support.ts';

const contentsOf = (shop) =>
  readdirSync(join(shop.ours, 'undo/contents')).map((name) => join(shop.ours, 'undo/contents', name));
const storedBytes = (shop) => contentsOf(shop).reduce((sum, file) => sum + statSync(file).size, 0);
const limited = (shop, limits) => Object.assign(shop, { limits: { ...shop.limits, ...limits } });

describe('what is known to change no file', () => {
  const changes = (command) => mayChangeFiles(new Workshop('').factsOf(command));

  it.each([
    'ls -la && cat README.md | grep -n x | head -5',
    'git status; git log --oneline | wc -l; git diff HEAD~1; git stash list; git branch -a',
    "find . -name '*.ts' | xargs grep -l x 2>/dev/null",
    "cd src && sed -n '1,20p' a.ts && awk '{print $1}' a.ts | sort | uniq -c",
    'bash -c "echo $HOME"; npm --version; git clean -ndx',
  ])('includes %s', (command) => expect(changes(command)).toBe(false));

  it.each([
    'make',
    './ls',
    'bash run.sh',
    'npm test',
    'ls | xargs ./tidy',
    '$TOOL',
    'sort -o a a',
    'uniq a b',
    'sed -i.bak s/a/b/ a',
    `awk '{print > $1}' a`,
    'find . -delete',
    'rm "$FILE"',
    'cd "$X" && rm a',
    'git diff --output=a',
    'git pull',
    'git undo-all',
    'echo $(python3 tidy.py)',
    'curl -O https://example.test/a',
  ])('does not include %s', (command) => expect(changes(command)).toBe(true));
});

describe.skipIf(NEEDS_GIT)('saving', () => {
  it('writes nothing to the repository, and runs nothing that it or the environment names', () => {
    const shop = new Workshop(`${WORK}
      mkdir sub && (cd sub && git init -q && echo a > a && git add . && git commit -qm a)
      git submodule -q add ./sub sub && git submodule -q absorbgitdirs
      mkdir -p bin ../markers && printf '#!/bin/sh\\necho "$0 $*" >> %s/markers/ran\\ncat\\n' "$HOME" > bin/git && chmod +x bin/git
      echo '* filter=one diff=one' | tee .gitattributes sub/.gitattributes
      touch -d tomorrow guide.md src/api.js sub/a
      for folder in . sub; do
        hooks=$(git -C $folder rev-parse --absolute-git-dir)/hooks && mkdir -p $hooks
        for hook in post-index-change reference-transaction; do cp bin/git $hooks/$hook; done
        git -C $folder config trace2.eventTarget "$HOME/markers/trace"
        for key in core.fsmonitor core.pager filter.one.clean filter.one.smudge diff.one.textconv gpg.program remote.origin.uploadpack; do
          git -C $folder config $key "$PWD/bin/git"
        done
      done
      git config remote.origin.url "$PWD/sub" && git config remote.origin.promisor true && git config log.showSignature true
      blob=$(git rev-parse HEAD:guide.md) && rm .git/objects/\${blob:0:2}/\${blob:2}
      cp .git/config ../.gitconfig`);
    const program = join(shop.project, 'bin/git');
    const variables = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.fsmonitor', GIT_CONFIG_VALUE_0: program };
    const paths = {
      PATH: `${shop.project}/bin:${process.env.PATH}`,
      GIT_TRACE: `${shop.home}/markers/trace`,
      HOME: shop.home,
    };
    for (const [name, value] of Object.entries({ ...variables, ...paths })) vi.stubEnv(name, value);
    shop.atEnd(() => vi.unstubAllEnvs());
    const state = () => shop.sh('find .git -printf "%p %s %T@\\n" | sort');
    const before = state();

    shop.call(shop.hidden('rm src/draft.js src/api.js sub/a'));
    shop.begin('git clean -fdx; git reset --hard');
    expect(state()).toBe(before);
    expect(shop.undo({ id: shop.list().find(({ ended }) => ended).callId })).toEqual({});
    expect(shop.sh('cat src/draft.js src/api.js sub/a')).toMatch(/draft.*api = 2;\na\n/s);
    expect(readdirSync(join(shop.home, 'markers'))).toEqual([]);
    // The trap works: git itself falls into it.
    shop.sh('git status < /dev/null || true');
    expect(readdirSync(join(shop.home, 'markers'))).toContain('ran');
  });

  it('copies neither what a commit holds nor an ignored build folder, and each content once, for its owner only', () => {
    const shop = new Workshop(`${WORK}
      head -c 300000 /dev/urandom > src/big.bin && git add src/big.bin && git commit -qm big src/big.bin
      head -c 300000 /dev/urandom > dist/bundle && cp data/dev.sqlite data/copy.sqlite`);
    for (const command of ['make', 'rm src/big.bin', 'rm -rf src dist data', 'git clean -fdx', 'tar xf a.tar -C .'])
      shop.begin(command);
    expect(storedBytes(shop)).toBeGreaterThan(200_000);
    expect(storedBytes(shop)).toBeLessThan(210_000);
    for (const path of [join(shop.ours, 'undo'), shop.store.path, ...contentsOf(shop)])
      expect(statSync(path).mode & 0o077).toBe(0);
  });

  it('does not read an unchanged file again, but notices a change that keeps its size and time', async () => {
    const shop = new Workshop(`${WORK}\ntouch -d 2020-01-01 src/draft.js`);
    await sleep(50);
    shop.begin('make');
    const copy = vi.spyOn(Incoming.prototype, 'addFile');
    shop.atEnd(() => copy.mockRestore());
    shop.begin('make');
    expect(copy).not.toHaveBeenCalled();
    shop.sh("echo 'export const draft = 2;' > src/draft.js && touch -d 2020-01-01 src/draft.js");
    shop.call(shop.hidden('rm src/draft.js'));
    expect(copy).toHaveBeenCalledOnce();
    shop.undo();
    expect(shop.read('src/draft.js')).toBe('export const draft = 2;\n');
  });

  it.each([
    ['rm -rf data', ['data/dev.sqlite']],
    ['echo > data/dev.sqlite', ['data/dev.sqlite']],
    ['git clean -fdx', ['data/dev.sqlite', 'large.bin']],
    ['git clean -fd', ['large.bin']],
    ['git clean -fdX', ['data/dev.sqlite']],
    ['git reset --hard', ['guide.md']],
    ['git checkout -- "*.md"', ['guide.md']],
    ['git branch -D idea && git gc --prune=now', ['refs/heads/idea']],
    ['git reflog expire --expire=now --all && git gc --prune=now', ['refs/stash']],
    ['git branch -D none && git gc --prune=now', []],
    ['git --git-dir=../dotfiles --work-tree=.. reset --hard', ['…']],
    ['GIT_WORK_TREE=../other git checkout .', ['…']],
    ['git clean -fd notes', []],
    ['git clean -fd -e "*.bin"', []],
    ['git checkout -- src', []],
    ['git checkout idea', []],
    ['rm -rf dist', []],
    ['mv large.bin data/', []],
    ['echo >> large.bin', []],
    ['make', []],
    ['cd "$REPO" && git reset --hard', ['…']],
    ['cd "$REPO" && git checkout main', []],
  ])('says what %s would destroy unsaved', (command, paths) => {
    const shop = new Workshop(`${WORK}\nfor file in large.bin guide.md dist/large; do cp data/dev.sqlite $file; done`);
    const { unsaved } = limited(shop, { callBytes: 100_000 }).begin(command);
    expect(unsaved.map(({ path }) => path).sort()).toEqual(paths);
  });

  it.each([
    ['git checkout -- src/app.js', true],
    ['git stash clear', true],
    ['git branch -D idea', true],
    ['git checkout idea', false],
  ])('where git cannot read the repository, takes %s for a loss: %s', (command, isLoss) => {
    const { unsaved } = new Workshop(`${WORK}\necho damaged > .git/index`).begin(command);
    expect(unsaved.map(({ why }) => why)).toEqual(isLoss ? ['git cannot read the repository'] : []);
  });

  it('skips a large file that lies nearby, names it, and says so if it is lost', () => {
    const shop = new Workshop(`${WORK}\ntruncate -s 2G large.bin`);
    const { unsaved, skipped, notice } = shop.call(shop.hidden('rm large.bin src/draft.js'));
    expect([unsaved, skipped]).toEqual([[], [{ path: 'large.bin', why: 'too large' }]]);
    expect(notice).toContain('1 of them could not be saved');
    expect(shop.undo()).toEqual({ 'large.bin': 'it was not saved' });
    expect(shop.read('src/draft.js')).toContain('draft');
  });

  it('says that nothing is saved when the store cannot be written', () => {
    const shop = new Workshop();
    shop.write(join(shop.ours, 'undo'), 'a file where the folder should be');
    expect(shop.begin('rm src/draft.js').unsaved).toMatchObject([{ path: 'src/draft.js' }]);
    expect(shop.begin('git reset --hard').unsaved).not.toEqual([]);
    expect(shop.begin('make')).toMatchObject({ unsaved: [], skipped: expect.arrayContaining([expect.anything()]) });
  });

  it('never takes a whole home for a project', () => {
    const shop = new Workshop('echo private > ../diary.txt && cd .. && git init -q');
    shop.surroundings = { ...shop.surroundings, bases: [shop.home], roots: [] };
    shop.begin('make');
    expect(contentsOf(shop)).toEqual([]);
  });

  it('holds the cap on size by itself, and gives up the oldest calls first', () => {
    const shop = limited(new Workshop(''), { maxBytes: 1e6 });
    for (let round = 0; round < 12; round++) {
      shop.sh(`head -c 200000 /dev/urandom > ${round}.bin`);
      shop.call(`rm ${round}.bin`);
      expect(storedBytes(shop)).toBeLessThanOrEqual(1e6);
    }
    expect(
      shop
        .list()
        .slice(0, 3)
        .map(({ summary }) => summary),
    ).toEqual(['rm 11.bin', 'rm 10.bin', 'rm 9.bin']);
    for (const { callId } of shop.list()) expect(shop.undo({ id: callId })).toEqual({});
  });

  it('erases what is older than the cap on age', async () => {
    const shop = limited(new Workshop('echo old secret > a && echo new > b'), { maxAgeMs: 300 });
    shop.call('rm a');
    await sleep(400);
    expect(shop.list()).toEqual([]);
    shop.begin('rm b');
    expect(contentsOf(shop).map((file) => readFileSync(file, 'utf8'))).toEqual(['new\n']);
  });

  it('copies again what a clean-up took while the save relied on it', async () => {
    const shop = new Workshop('echo kept > a && echo fresh > b');
    await sleep(50);
    shop.begin('rm a').end();
    const { commit } = UndoStore.prototype;
    const spy = vi.spyOn(UndoStore.prototype, 'commit').mockImplementationOnce(function (...given) {
      shop.store.sweep({ ...shop.limits, maxBytes: 1 });
      expect(contentsOf(shop)).toEqual([]);
      return commit.apply(this, given);
    });
    shop.atEnd(() => spy.mockRestore());
    shop.call('rm a b');
    expect(shop.undo()).toEqual({});
    expect(shop.sh('cat a b')).toBe('kept\nfresh\n');
  });

  it('starts afresh after its folder was erased, and refuses a damaged copy', async () => {
    const shop = new Workshop('echo kept > a');
    await sleep(50);
    shop.begin('rm a');
    rmSync(join(shop.ours, 'undo'), { recursive: true });
    shop.call('rm a');
    shop.write(contentsOf(shop)[0], 'torn\n');
    expect(shop.undo()).toEqual({ a: 'its saved copy is damaged' });
    expect(filesIn(shop.project)).toEqual({});
  });

  it('removes what a killed save left', async () => {
    const shop = new Workshop('echo a > a');
    const child = spawn(process.execPath, ['-e', '0']);
    await new Promise((done) => child.once('exit', done));
    const left = shop.write(join(shop.ours, `undo/incoming/${child.pid}-abc/0`), 'half');
    shop.begin('rm a');
    expect(existsSync(left)).toBe(false);
  });
});
