import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { NEEDS_GIT, WORK, Workshop } from './support.ts';

const NESTED = `mkdir lib && cd lib && git init -q && echo one > kept.txt && echo two > edited.txt && git add . && git commit -qm one
  echo more >> edited.txt && echo new > new.txt && cd ..`;
const WORKTREE =
  'git worktree add -q .trees/topic idea && echo new > .trees/topic/new.md && echo more >> .trees/topic/idea.md';

function expectRestored(shop, command, repositories = undefined) {
  const before = shop.picture(repositories);
  const { unsaved } = shop.call(command);
  const after = shop.picture(repositories);
  expect(unsaved).toEqual([]);
  expect(after).not.toEqual(before);
  expect(shop.undo({ as: 'UNDO' })).toEqual({});
  expect(shop.picture(repositories)).toEqual(before);
  return after;
}

describe.skipIf(NEEDS_GIT)('undo', () => {
  const LOSSES = [
    'git reset -q --hard',
    'git reset -q --hard HEAD~1',
    'git reset -q --soft HEAD~1',
    'git reset -q',
    'git checkout -q -- .',
    'git checkout -q HEAD~1 -- src/api.js',
    'git checkout -qf idea',
    'git restore -SW src',
    'git clean -qfdx',
    'git rm -qrf src',
    'git stash -qu',
    'git stash clear',
    'git stash drop -q "stash@{1}"',
    'git stash drop -q',
    'git branch -qD idea',
    'git commit -q --amend -m other',
    'git branch | grep idea | xargs git branch -qD',
    'rm -rf src notes data',
    'mv notes elsewhere',
    'mv src/draft.js src/app.js',
    'cp -r notes/. src',
    'mkdir -p a/b && cp src/*.js a/b/',
    "sed -i 's/.*//' src/*.js",
    "find . -name '*.js' -not -path './dist/*' -delete",
    'chmod -R u+x notes src',
    'chmod -R go-rwx src guide.md',
    'rm -r notes && ln -s ../other notes',
    'rm guide.md && mkdir guide.md && echo x > guide.md/inner',
    'echo oops > notes/link',
  ];

  it.each(LOSSES)('takes back %s, and can be taken back itself', (command) => {
    const shop = new Workshop();
    const after = expectRestored(shop, command);
    expect(shop.undo({ id: 'UNDO' })).toEqual({});
    expect(shop.picture()).toEqual(after);
  });

  it.each(LOSSES)('takes back a script that runs %s', (command) => {
    const shop = new Workshop();
    expectRestored(shop, shop.hidden(command));
  });

  it.each([
    'echo oops > ../other/todo.txt',
    'rm -r ../other',
    "find ../other -name '*.txt' -delete",
    'mv ../other/* notes',
    'cd ../other && perl -e "unlink <*>"',
  ])('reaches outside the project for %s', (command) => expectRestored(new Workshop(), command));

  it.each([
    ['a folder without git', 'mkdir -p src build && echo a > src/a && echo b > build/b', 'rm -r src build'],
    ['a repository with no commit', 'git init -q && echo a > a && echo b > b && git add a', 'git rm -qf a; rm b'],
    [
      'names that are no text',
      `${WORK}\necho a > $'caf\\xe9\\n.txt'; echo b > $'src/\\xff'; git add src; git commit -qm odd`,
      'rm -r caf* src',
    ],
    [
      'SHA-256 objects',
      WORK.replace('init -q', 'init -q --object-format=sha256'),
      'git reset -q --hard HEAD~1; rm guide.md',
    ],
    ['a split index', `${WORK}\ngit update-index --split-index`, 'git reset -q --hard'],
    ['unusual modes', `${WORK}\nchmod 600 guide.md && chmod 700 src`, 'rm -r guide.md src'],
    ['a committed link', `${WORK}\nln -s guide.md link && git add link && git commit -qm link`, 'rm link'],
    ['autocrlf', `${WORK}\ngit config core.autocrlf true && rm guide.md && git checkout -q guide.md`, 'rm guide.md'],
    [
      'an eol attribute',
      `${WORK}\necho '*.md eol=crlf' > .gitattributes && rm guide.md && git checkout -q guide.md`,
      'rm guide.md',
    ],
    [
      'a filter that keeps the size',
      `${WORK}\nfor way in clean smudge; do git config filter.turn.$way 'tr a-z n-za-m'; done
      echo '*.txt filter=turn' > .gitattributes && echo secret > a.txt && touch -d 2020-01-01 a.txt && git add a.txt && git commit -qm a`,
      'rm a.txt',
    ],
    [
      'an assume-unchanged file',
      `${WORK}\ngit update-index --assume-unchanged guide.md && echo '# Other' > guide.md`,
      'rm guide.md',
    ],
    [
      'a skip-worktree file',
      `${WORK}\ngit update-index --skip-worktree guide.md && echo '# Other' > guide.md`,
      'rm guide.md',
    ],
    [
      'a sparse checkout',
      `${WORK}\ngit stash -qu && git sparse-checkout set --sparse-index notes`,
      'git reset -q --hard HEAD~1; rm guide.md',
    ],
    [
      'a conflict',
      `${WORK}\ngit stash -q && echo mine > idea.md && git add idea.md && git commit -qm mine; git merge -q idea || true`,
      'git reset -q --hard',
    ],
    ['a folder named like a pattern', `${WORK}\nmkdir [id] && git mv src/app.js [id]/`, 'git -C "[id]" restore "*.js"'],
    ['empty folders', `${WORK}\nmkdir -p logs/old src/empty`, 'rm -r logs src'],
    ['hard links', `${WORK}\nln src/draft.js notes/hard && ln src/draft.js ../other/hard`, 'echo oops > src/draft.js'],
    ['a build name that git does not ignore', `${WORK}\nmkdir build && echo mine > build/notes`, 'rm -r build'],
  ])('works with %s', (_, setUp, command) => {
    const named = new Workshop(setUp);
    expectRestored(named, command);
    const unread = new Workshop(setUp);
    expectRestored(unread, unread.hidden(command));
  });

  it.each([
    [NESTED, 'lib', 'rm -rf lib', false],
    [NESTED, 'lib', 'git clean -qffd', false],
    [NESTED, 'lib', 'git -C lib reset -q --hard', false],
    [NESTED, 'lib', 'rm lib/*.txt', true],
    [
      `${NESTED}\ngit submodule -q add ./lib lib && git submodule -q absorbgitdirs && git commit -qm lib`,
      'lib',
      'rm lib/*.txt',
      true,
    ],
    [WORKTREE, '.trees/topic', 'git worktree remove --force .trees/topic', false],
    [WORKTREE, '.trees/topic', 'git worktree remove --force topic', false],
    [WORKTREE, '.trees/topic', 'git worktree remove --force .trees/topic', true],
    [WORKTREE, '.trees/topic', 'git -C .trees/topic reset -q --hard HEAD~1', true],
  ])('restores a repository inside the project (%#)', (setUp, folder, command, isHidden) => {
    const shop = new Workshop(`${WORK}\n${setUp}`);
    expectRestored(shop, isHidden ? shop.hidden(command) : command, ['.', folder]);
  });

  it('names a nested repository that a script took with all its commits', () => {
    const shop = new Workshop(`${WORK}\n${NESTED}`);
    shop.call(shop.hidden('rm -rf lib'));
    expect(shop.undo()).toEqual({ 'lib/.git': 'it was not saved' });
    expect(shop.read('lib/edited.txt')).toBe('two\nmore\n');
  });

  it('saves the work of another repository that a program is pointed at', () => {
    const shop = new Workshop(`${WORK}\ngit init -q ../other`);
    expectRestored(shop, `${shop.hidden('rm "$1"/todo.txt')} ../other`);
  });

  it('restores what it can, and deletes nothing, where a script has replaced the repository', () => {
    const shop = new Workshop();
    const { git: _, ...files } = shop.picture();
    shop.call(shop.hidden('rm -rf .git notes && git init -q && git add src && git commit -qm fresh'));
    expect(shop.undo()).toEqual({ '.git': 'it was not saved' });
    expect(shop.picture()).toMatchObject(files);
  });

  it('writes through no hard link that has appeared since', () => {
    const shop = new Workshop();
    shop.call('echo oops > src/draft.js');
    shop.sh('ln src/draft.js ../other/hard');
    expect(shop.undo()).toEqual({});
    expect(shop.sh('cat src/draft.js ../other/hard')).toBe('export const draft = 1;\noops\n');
  });

  it('brings back commits and staged content that git has cleaned up since', () => {
    const shop = new Workshop(`${WORK}\ngit config branch.idea.remote origin`);
    const before = shop.picture();
    shop.call('git stash clear && git branch -qD idea && git reset -q --hard HEAD~1');
    shop.sh('rm .git/ORIG_HEAD && git reflog expire --expire=now --all && git gc -q --prune=now');
    expect(shop.undo()).toEqual({});
    expect(shop.picture()).toEqual(before);
    expect(
      shop.sh('git fsck --no-dangling && git show :src/util.js idea:idea.md && git config branch.idea.remote'),
    ).toMatch(/staged\nonly on this branch\norigin/);
  });

  it('lists just what changed', () => {
    const shop = new Workshop();
    shop.call('git clean -qfd');
    expect(
      shop
        .list()[0]
        .changes.map(({ name, change }) => `${change} ${name}`)
        .sort(),
    ).toEqual(['notes/', 'notes/link', 'notes/plans.md', 'src/draft.js'].map((name) => `deleted ${name}`));
  });

  it('walks back, past calls that changed no file', () => {
    const shop = new Workshop();
    const pictures = ['echo one > src/app.js', 'echo two >> src/app.js', 'rm src/app.js'].map((command) => {
      const before = shop.picture();
      for (const each of [command, shop.hidden('true'), 'git branch -q -f same && git branch -q same2 || true'])
        shop.call(each);
      return before;
    });
    for (const { git: _, ...files } of pictures.reverse()) {
      expect(shop.undo()).toEqual({});
      expect(shop.picture()).toMatchObject(files);
    }
    expect(() => shop.undo()).toThrow('nothing to undo');
  });

  it('leaves what has changed since, until it is forced', () => {
    const shop = new Workshop();
    shop.call(shop.hidden('git checkout -q -- src/app.js && rm src/draft.js && echo made > made.txt'));
    shop.sh('echo later >> src/app.js && echo later >> made.txt && echo later >> guide.md && echo mine > mine.csv');
    expect(shop.undo()).toEqual({ 'src/app.js': 'changed since', 'made.txt': 'changed since' });
    expect(shop.read('src/draft.js')).toContain('draft');
    expect(shop.undo({ force: true, as: 'FORCED' })).toEqual({});
    expect(shop.sh('cat src/app.js guide.md mine.csv; ls')).toMatch(
      /afternoon of edits\n# Guide\nlater\nmine\n(?!.*made)/s,
    );
    shop.undo({ id: 'FORCED' });
    expect(shop.read('made.txt')).toBe('made\nlater\n');
  });

  it('never writes through a link that has appeared since, even when forced', () => {
    const shop = new Workshop();
    shop.call('rm notes/plans.md src/draft.js');
    shop.sh('rm -r notes && ln -s ../other notes && ln -s ../../other/todo.txt src/draft.js');
    expect(shop.undo({ force: true })).toEqual({ 'notes/plans.md': 'notes is no longer a folder' });
    expect(shop.sh('ls ../other; cat ../other/todo.txt src/draft.js')).toBe(
      'todo.txt\noutside the project\nexport const draft = 1;\n',
    );
  });

  it('restores only what was named, and deletes nothing, where no end was seen', () => {
    const shop = new Workshop();
    const command = `rm -r notes && echo x > guide.md && echo x > made.txt && git checkout -q -- src/app.js && git branch -qD idea && ${shop.hidden('rm src/draft.js')}`;
    shop.begin(command);
    expect(shop.list()).toEqual([]);
    shop.sh(command);
    expect(shop.undo()).toEqual({});
    expect(shop.sh('cat notes/plans.md guide.md made.txt src/app.js; git show idea:idea.md')).toMatch(
      /plans.*Guide\nx\n.*afternoon.*only on/s,
    );
    expect(existsSync(`${shop.project}/src/draft.js`)).toBe(false);
  });

  it('restores a branch whose name could not be told, where no end was seen', () => {
    const shop = new Workshop();
    shop.begin('git branch -D "$NAME"');
    shop.sh('git branch -qD idea');
    expect(shop.undo()).toEqual({});
    expect(shop.sh('git show idea:idea.md')).toContain('only on');
  });

  it('does not take lines that a person added for the work of a declined overwrite', () => {
    const shop = new Workshop();
    shop.begin('echo oops > src/app.js');
    shop.sh('echo by hand >> src/app.js');
    expect(shop.undo()).toEqual({ 'src/app.js': 'changed since' });
  });

  it('replaces nothing that it cannot save, even when forced', () => {
    const shop = new Workshop();
    shop.call('rm src/draft.js');
    shop.sh('cp data/dev.sqlite src/draft.js');
    shop.limits = { ...shop.limits, callBytes: 1000 };
    expect(shop.undo({ force: true })).toEqual({ 'src/draft.js': 'what is there now cannot be saved: too large' });
    shop.sh('cmp data/dev.sqlite src/draft.js');
  });

  it('keeps what a command names when it returns before its work is done', () => {
    const shop = new Workshop();
    shop.begin('(sleep 1; rm src/draft.js) &').end();
    shop.sh('rm src/draft.js');
    expect(shop.undo()).toEqual({});
    expect(shop.read('src/draft.js')).toContain('draft');
  });

  it('blames a call for nothing that a person or another call did while it ran', () => {
    const shop = new Workshop();
    const [script, told] = [shop.begin(shop.hidden('rm src/draft.js')), shop.begin('git checkout -- src/app.js')];
    shop.call('echo other >> notes/plans.md');
    shop.sh('git checkout -q -- src/app.js && rm src/draft.js');
    told.end();
    script.end();
    const names = shop.list().map(({ changes }) => changes.map(({ name }) => name));
    expect(names).toEqual([['notes/plans.md'], ['src/app.js'], ['src/draft.js']]);
  });

  it('does not delete the only copy of a moved file that was too large to save', () => {
    const shop = new Workshop();
    shop.limits = { ...shop.limits, callBytes: 1000 };
    const before = shop.sh('cksum < data/dev.sqlite');
    expect(shop.call('mv data/dev.sqlite moved.sqlite').unsaved).toEqual([]);
    shop.undo();
    expect(shop.sh('cat data/*.sqlite *.sqlite 2>/dev/null | cksum')).toBe(before);
  });

  it('does not delete a file that a script moved in from a place that was not saved', async () => {
    const shop = new Workshop();
    await sleep(50);
    shop.call(shop.hidden('mv ../other/todo.txt . && mv guide.md moved.md && echo made > made.txt'));
    expect(shop.undo()).toEqual({});
    expect(shop.sh('ls *.txt *.md')).toBe('guide.md\ntodo.txt\n');
  });

  it.each([
    ['git reset -q --hard', /src\/app.js, src\/util.js\. To have it back: portcullis undo \w{26}$/],
    ['git clean -qfdx', /data\/dev.sqlite/],
    ['echo oops > src/app.js', /"echo oops > src\/app.js" discarded uncommitted work: src\/app.js\./],
    ['git stash drop -q', /the stash "WIP on main/],
    ['git branch -qD idea', /the branch idea/],
    ['git stash clear; git branch -qD idea; git reset -q --soft HEAD~1', /commits of main/],
  ])('tells once what %s discarded', (command, what) => {
    const { notice, end } = new Workshop().call(command);
    expect(notice).toMatch(what);
    expect(end()).toBeUndefined();
  });

  it.each([
    'echo more >> src/app.js',
    'sed -i s/1/2/ src/app.js src/draft.js',
    'mv src/draft.js src/final.js',
    'rm guide.md',
    'echo rewritten > guide.md',
    'rm -r dist',
    'git stash -qu',
    'git commit -qam all',
    'git commit -q --amend -m other',
    'git stash pop -q',
    'git checkout -q idea',
  ])('says nothing of %s', (command) => expect(new Workshop().call(command).notice).toBeUndefined());
});
