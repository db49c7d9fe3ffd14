import { objectionTo } from '../../clients/hooks/installed.ts';
import { failsClosed, lineOf, shellOf, wordsOf } from '../../clients/hooks/line.ts';
import { changesFile } from '../../clients/hooks/plan.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { printIn } from '../common/output.ts';
import type { HookStep } from './protect-hooks.ts';

/** Each event gets the same command, so it is shown once, and not as a diff that would fill the screen. */
export function showHook(step: HookStep): void {
  if (!changesFile(step)) return;
  const { installed, launch, trial, isLeftOut, whole } = step;
  const { client, place, handlers } = installed;
  const { settings } = client;

  printIn('bold', `${client.title}: ${place.path}`);
  if (!isLeftOut) {
    const fate = whole === undefined ? '; the file is deleted' : installed.whole === undefined ? '; a new file' : '';
    const kind = settings ? `a hook on ${Object.keys(settings.events).join(', ')}` : 'a plugin that starts the hook';
    console.log(`  built-in tools (${kind}${fate})`);
    const old = handlers[0]?.line ?? (installed.launch && wordsOf(installed.launch, client.id).join(' '));
    const shell = settings && shellOf(settings, place.platform);
    const line =
      launch &&
      (shell ? lineOf(launch, place, shell, failsClosed(launch, 'before')) : wordsOf(launch, client.id).join(' '));
    if (old !== undefined && old !== line) printIn('red', `  - ${new Redactor().text(old).text}`);
    if (line !== undefined) printIn('green', `  + ${line}`);
    const objection = launch && objectionTo(client, whole ?? '');
    if (objection) printIn('yellow', `  ${objection}, so the hook does nothing until you take them out.`);
    if (launch && client.isUntried)
      printIn('yellow', `  This follows ${client.title}'s documentation, and was not tried in it.`);
  }
  for (const finding of trial?.findings ?? []) printIn('yellow', `  ${finding}`);
  if (isLeftOut)
    printIn(
      'yellow',
      '  The hook is left out, since it would stop ordinary work. Change the policy, or run this without --yes.',
    );
  else if (trial?.stops && !installed.isPresent)
    printIn('yellow', '  To leave built-in tools alone, answer no and add --no-hooks.');
  console.log();
}
