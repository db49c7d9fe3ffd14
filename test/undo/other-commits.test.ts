import { describe, expect, it } from 'vitest';
import { NEEDS_GIT, WORK, Workshop } from './support.ts';

/** One small edit, and a remote that is a commit ahead. */
const BEHIND = `${WORK}
git reset -q --hard && git clone -q . ../remote && git remote add origin ../remote
echo new > ../remote/new.md && git -C ../remote add . && GIT_COMMITTER_DATE=2020-01-01T00:00 git -C ../remote commit -qm new
echo '// an afternoon of edits' >> src/app.js`;

describe.skipIf(NEEDS_GIT)('a move to another commit', () => {
  const DISCARDS = ['git fetch -q && git reset -q --hard origin/main', 'git checkout -qf idea', 'git switch -qf idea'];

  it.each([...DISCARDS, 'git commit -q --allow-empty -m other && git reset -q --hard'])(
    'tells of the edit that %s discarded',
    async (command) => {
      expect((await new Workshop(BEHIND).shell(command)).notice).toContain('uncommitted work: src/app.js.');
    },
  );

  it("tells of an edit that gave way to another commit's version of its file", () => {
    const shop = new Workshop(`${BEHIND}\necho '// new' >> src/api.js`);
    expect(shop.call('git checkout -q HEAD~1 -- src/api.js').notice).toContain('work: src/api.js.');
  });

  it('says nothing where one side of a conflict is taken', () => {
    const shop = new Workshop(`${BEHIND}
      echo only on main > idea.md && git add . && git commit -qm main; git merge -q idea || true`);
    expect(shop.call('git checkout -q --theirs idea.md').notice).toBeUndefined();
  });

  it.each(DISCARDS)('tells of it where a script runs %s', (command) => {
    const shop = new Workshop(BEHIND);
    expect(shop.call(shop.hidden(command)).notice).toContain('uncommitted work: src/app.js.');
  });

  it.each([
    'sed -i s/afternoon/evening/ src/app.js && git commit -qam edited',
    'sed -i s/afternoon/evening/ src/app.js && git commit -qa --amend -m edited',
    'git commit -qam kept && git checkout -qf idea',
    'git switch -qc kept && git add . && git commit -qm kept && git switch -q main && git reset -q --hard',
    'git pull -q --ff-only origin main',
  ])('says nothing of %s', (command) => expect(new Workshop(BEHIND).call(command).notice).toBeUndefined());

  it('says nothing of a file that was saved though its commit held it', () => {
    const shop = new Workshop(`${BEHIND}\ngit checkout -q . && git update-index --assume-unchanged src/api.js`);
    expect(shop.call('git checkout -q HEAD~1').notice).toBeUndefined();
  });

  it("does not, once declined, answer for a person's edit of an untracked file in its way", () => {
    const shop = new Workshop(`${WORK}\necho mine > idea.md`);
    shop.begin('git checkout -f idea');
    shop.sh('echo by hand >> idea.md');
    expect(shop.undo()).toEqual({ 'idea.md': 'changed since' });
  });
});

describe.skipIf(NEEDS_GIT)('an untracked file that is too large to save', () => {
  const LARGE = `${WORK}\ncp data/dev.sqlite idea.md && cp data/dev.sqlite nearby.bin`;
  const unsavedBy = (command, setUp = '') => {
    const shop = new Workshop(`${LARGE}\n${setUp}`);
    shop.limits = { ...shop.limits, callBytes: 100_000 };
    return shop.begin(command).unsaved.map(({ path }) => path);
  };

  it('is asked about where a commit would overwrite it', async () => {
    const shop = new Workshop(LARGE);
    shop.policy('undo: { max_call: 100KB }');
    const { verdict, reason } = await shop.shell('git checkout idea -- idea.md');
    expect([verdict, reason]).toEqual(['deny', expect.stringContaining('idea.md (too large)')]);
  });

  it.each([
    ['git reset --hard idea'],
    ['git checkout -f idea'],
    ['git switch -f idea'],
    ['git checkout idea .'],
    ['git restore --source=idea idea.md'],
    ['git reset --hard idea', 'echo idea.md >> .gitignore'],
    ['git reset --hard', 'git checkout -qf idea && git rm -q --cached idea.md && cp nearby.bin idea.md'],
  ])('is a loss of %s (%#)', (command, setUp) => expect(unsavedBy(command, setUp)).toEqual(['idea.md']));

  it.each([
    'git reset --hard',
    'git reset --hard HEAD~1',
    'git reset --hard @{upstream}',
    'git reset --hard "$REVISION"',
    'git checkout idea',
    'git checkout idea -- src',
    'git checkout -- .',
  ])('is no loss of %s', (command) => expect(unsavedBy(command)).toEqual([]));
});
