// What the terminal and the page say of a hook beside its risks.
import { localTime } from '../../shared/terminal.ts';
import type { HookReport } from './inspect.ts';

export function notesOn({ status, mode, lastCalledAt, tried }: HookReport): string[] {
  if (status === 'missing') return [];
  const never =
    status === 'guarded' ? 'installed, but never called: restart the client, and use a tool' : 'never called';
  return [
    lastCalledAt === null ? never : `last called ${localTime(lastCalledAt)}`,
    ...(mode === undefined ? [] : [mode === 'observe' ? 'observe mode, so nothing is stopped' : `${mode} mode`]),
    ...(tried ? [] : ["this hook follows the client's documentation, and was not tried in it"]),
  ];
}
