import fc from 'fast-check';
import { expect, it } from 'vitest';
import { NEEDS_GIT, Workshop } from './support.ts';

const quoted = (names) => `$'./${names.join('/')}'`;
const name = fc.constantFrom('a', 'b', 'c d', 'x.local', '\\xe9\\n', '雪');
const path = fc.array(name, { minLength: 1, maxLength: 3 });
const content = fc
  .uint8Array({ maxLength: 12 })
  .map((bytes) => [...bytes].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''));
const mode = fc.constantFrom('600', '644', '664', '700', '755');
const inFolder = (names, command) => `mkdir -p ${quoted(names.slice(0, -1))} && ${command}`;

const write = fc.tuple(path, content).map(([at, bytes]) => inFolder(at, `printf '${bytes}' > ${quoted(at)}`));
const making = fc.oneof(
  { weight: 6, arbitrary: write },
  fc.tuple(path, mode).map(([at, bits]) => `test -f ${quoted(at)} && chmod ${bits} ${quoted(at)}`),
  // A link leads to a name beside it, so nothing is ever reached outside the project.
  fc.tuple(path, name).map(([at, target]) => inFolder(at, `ln -sn ${quoted([target])} ${quoted(at)}`)),
  fc.constantFrom('git add -A', 'git add -A && git commit -qm more', 'git commit -qam more', 'git stash -q'),
);
const losing = fc.oneof(
  making,
  path.map((at) => `rm -rf ${quoted(at.slice(0, 2))}`),
  fc.tuple(name, name).map(([from, to]) => `mv ${quoted([from])} ${quoted([to])}`),
  fc.tuple(name, name).map(([from, to]) => `cp -a ${quoted([from])} ${quoted([to])}`),
  fc.constantFrom(
    'git reset -q --hard',
    'git reset -q --hard HEAD~1',
    'git checkout -q -- .',
    'git clean -qfdx',
    'git stash clear',
  ),
);
const script = (commands) => commands.map((command) => `{ ${command}; } 2>/dev/null || true`).join('\n');
/** Git does not report a folder with no file in it, and neither do we. */
const withoutFolders = (picture) =>
  Object.fromEntries(Object.entries(picture).filter(([, what]) => !/^\d+ folder$/.test(what)));

it.skipIf(NEEDS_GIT)('restores random trees after random commands, byte for byte', { timeout: 600_000 }, async () => {
  const call = fc.tuple(fc.array(losing, { minLength: 1, maxLength: 4 }), fc.boolean());
  const history = fc.tuple(
    fc.boolean(),
    fc.array(making, { minLength: 6, maxLength: 20 }),
    fc.array(call, { minLength: 1, maxLength: 3 }),
  );
  let undone = 0;
  const property = fc.asyncProperty(history, async ([hasGit, setUp, calls]) => {
    let cleanUp = () => {};
    const start = hasGit ? "git init -q && echo '*.local' > .gitignore && git add . && git commit -qm first" : '';
    const shop = new Workshop('', { onTestFinished: (work) => (cleanUp = work) });
    shop.env.GIT_CEILING_DIRECTORIES = shop.home;
    try {
      shop.sh(`${start}\n${script(setUp)}`);
      const earlier = calls.map(([commands, isHidden]) => {
        const before = withoutFolders(shop.picture());
        const { id, unsaved } = shop.call(isHidden ? shop.hidden(script(commands)) : script(commands));
        expect(unsaved).toEqual([]);
        return { id, before };
      });
      let isGitAsItWas = true;
      for (const { id, before } of earlier.reverse()) {
        if (shop.store.call(id)) {
          const left = shop.undo({ id });
          if (isGitAsItWas) expect(left).toEqual({});
          undone++;
        }
        const { git, ...files } = withoutFolders(shop.picture());
        // A call that only stages or commits is not taken back.
        if (!shop.store.call(id)) isGitAsItWas &&= git.join() === before.git.join();
        expect({ ...files, git: isGitAsItWas ? git : before.git }).toEqual(before);
      }
    } finally {
      await cleanUp();
    }
  });
  const [seed, numRuns] = [Number(process.env.FUZZ_SEED ?? 1), Number(process.env.FUZZ_RUNS ?? 25)];
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
  expect(undone).toBeGreaterThan(numRuns / 2);
});
