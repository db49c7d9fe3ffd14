import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { NEEDS_GIT, WORK, Workshop } from './support.ts';

describe.skipIf(NEEDS_GIT)('a call that leaves something running', () => {
  it('has the part that it waited for taken back', async () => {
    const shop = new Workshop(`${WORK}\necho old > server.log`);
    const before = shop.picture();
    // The script waits for the redirect, which would else race with the call's end.
    const script = shop.hidden('while [ -s server.log ]; do sleep 0.01; done; rm -r notes; echo made > made.txt');
    const { notice } = await shop.shell(`sleep 0 > server.log 2>&1 & ${script}`);
    expect(notice).toContain('notes/plans.md');
    expect((await shop.run(['undo', '--yes'])).status).toBe(0);
    expect(shop.picture()).toEqual(before);
  });

  it('has only what it named restored, of all that changed after it returned', () => {
    const shop = new Workshop();
    const later = 'rm src/draft.js; git checkout -q -- src/app.js; git branch -qD idea';
    const { end } = shop.begin(`(sleep 9; ${later}) & rm settings.local; ${shop.hidden('rm -r notes')}`);
    shop.sh('rm -r notes settings.local');
    end();
    // A shorter age makes the clean-up drop every copy that no call needs.
    shop.limits = { ...shop.limits, maxAgeMs: shop.limits.maxAgeMs / 2 };
    shop.begin('rm guide.md').end();
    shop.sh(`${later}; echo by hand | tee guide.md mine.txt`);
    expect(end()).toBeUndefined();
    expect(shop.list()[0].changes.filter(({ name }) => name === 'settings.local')).toHaveLength(1);
    expect(shop.undo()).toEqual({});
    expect(shop.sh('cat notes/plans.md src/draft.js src/app.js guide.md mine.txt; git show idea:idea.md')).toMatch(
      /plans.*draft.*afternoon.*by hand\nby hand\nonly on/s,
    );
  });

  it("has the project's work saved where the client runs it in the background", async () => {
    const shop = new Workshop();
    await shop.shell(shop.hidden('true'), { input: { run_in_background: true } });
    const folder = join(shop.ours, 'undo/contents');
    expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))).toContain(
      'plans for the week\n',
    );
  });
});
