import { lockText, readLock } from '../../pins/lock/file.ts';
import { findLocks } from '../../pins/lock/place.ts';
import { keepPolicy } from '../../policy/kept.ts';
import { projectPaths, readProjectFile } from '../../policy/lookup.ts';
import { compilePolicy } from '../../policy/policy.ts';
import { isTrusted, trust } from '../../policy/trust.ts';
import { isSecretName } from '../../secrets/names.ts';
import { UserError } from '../../shared/errors.ts';
import { confirm } from '../common/confirm.ts';
import type { HomeFlags } from '../common/options.ts';
import { printIn, printLines } from '../common/output.ts';
import { projectVariables, readHome } from '../common/settings.ts';

export async function trustProject(flags: HomeFlags & { yes?: boolean }): Promise<void> {
  const { state } = readHome(flags);
  const policies = projectPaths(process.cwd()).flatMap((path) => readProjectFile(path) ?? []);
  // A broken file would stop every server that starts here.
  await compilePolicy(
    policies.map((file) => ({ ...file, trusted: true })),
    {},
  );
  const variables = projectVariables();
  // Trust binds to what a lock says, however a checkout spells it. Being long, it is shown first.
  const locks = findLocks(process.cwd()).map(({ path }) => ({ path, text: lockText(readLock(path)) }));
  const found = [...locks, ...policies, ...(variables ? [variables] : [])];
  if (found.length === 0)
    throw new UserError('this folder has no policy file, no lock, and no .env with a setting of ours.');
  const strangers = found.filter(({ path, text }) => !isTrusted(state, path, text));
  if (strangers.length === 0) return console.log('Already trusted, and unchanged since.');

  for (const file of strangers) {
    printIn('bold', file.path);
    const hidden = variables?.assignments.map(
      ({ name, value }) => `${name}=${isSecretName(name) ? '(hidden)' : value}`,
    );
    printLines(file === variables ? (hidden ?? []).join('\n') : file.text);
    console.log();
  }
  if (locks.some((file) => strangers.includes(file)))
    console.log(
      "Trusted, a lock's definitions pass in this project whatever you have pinned, unless they are poisoned.",
    );
  if (strangers.some((file) => !locks.includes(file)))
    console.log(
      "Trusted, a project's policy replaces your own in its folder and the repository's folders below, and can loosen it.",
    );
  await confirm('Trust what is shown above?', flags.yes);
  for (const { path, text } of strangers) trust(state, path, text);
  for (const { path, text } of policies) keepPolicy(state, path, text);
  printLines(strangers.map(({ path }) => `Trusted ${path}, until it changes.`).join('\n'));
}
