import { describe, expect, it } from 'vitest';
import { NEEDS_GIT, Workshop } from './support.ts';

describe.skipIf(NEEDS_GIT)('what a person is told', () => {
  it('does not include the deletion of a folder that stays', async () => {
    const shop = new Workshop('');
    await shop.shell('mkdir -p made/used made/spare && echo a > made/used/a && echo b > made/spare/b');
    shop.sh('echo mine > made/used/mine');
    const { status, stdout } = await shop.run(['undo', '--yes']);
    const deleted = [...stdout.matchAll(/delete +(\S+)/g)].map(([, name]) => name);
    expect([status, deleted.sort()]).toEqual([0, ['made/spare/', 'made/spare/b', 'made/used/a']]);
    expect(stdout).toContain('Took back 3 changes');
    expect(shop.sh('find made')).toBe('made\nmade/used\nmade/used/mine\n');
  });
});
