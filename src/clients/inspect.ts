// The clients' half of the doctor's report. It holds no secret.

import { isAbsolute } from 'node:path';
import { listOf } from '../shared/json.ts';
import { made } from '../shared/maps.ts';
import { wrappedBody } from './bodies.ts';
import type { ConfigFile } from './config-file.ts';
import { commandLineOf, type Entry, isRemote, serverOf, wrapperOf } from './entry.ts';
import { missingProgram, PORTABLE_LAUNCHER } from './launcher.ts';
import { type Launching, launcherFor } from './launcher-choice.ts';
import type { Machine } from './locations.ts';
import { type LoginStatus, loginCommand, loginUrl } from './login.ts';
import { type Identify, identityOf, pinnedName, plainName } from './names.ts';
import { obstacleTo } from './obstacles.ts';
import { type Risk, risksOf, secretRisk } from './risks.ts';
import { maskedWords, redactorFor } from './secrets.ts';
import { flagValue, homeOf } from './wrapper.ts';

export interface ServerReport {
  readonly name: string;
  readonly project?: string | undefined;
  readonly status: 'protected' | 'unprotected' | 'risky' | 'invalid' | 'disabled';
  readonly command: string;
  readonly args: readonly string[];
  readonly url?: string | undefined;
  readonly protected: boolean;
  /** Where the entry sets one, which beats the policy's. */
  readonly mode?: string | undefined;
  /** The engine that it would start in. */
  readonly confined?: string | undefined;
  readonly invalid: boolean;
  readonly risks: readonly Risk[];
  /** The command to run if the server asks for a sign-in. */
  readonly login?: string | undefined;
  /** Beside `login`: whether tokens are stored, or are known to be wanted. */
  readonly loginStatus?: LoginStatus | undefined;
  readonly wrapSnippet?: { readonly command: string; readonly args: readonly string[] } | undefined;
}

export interface ConfigReport {
  readonly client: string;
  readonly path: string;
  readonly scope: 'global' | 'project';
  readonly exists: true;
  readonly parseStatus: 'ok' | 'invalid-json' | 'invalid-shape';
  readonly parseError?: string | undefined;
  readonly servers: readonly ServerReport[];
}

export interface Inspection extends Launching {
  readonly identify: Identify;
  /** `home` is the entry's own, if it names one. */
  loginStatusOf(url: string, home: string | undefined): LoginStatus;
}

export function inspectFiles(files: readonly ConfigFile[], how: Inspection): ConfigReport[] {
  const sources = new Map<string | undefined, Set<string>>();
  for (const entry of files.flatMap((file) => file.entries).filter((entry) => pinnedName(entry) && !entry.disabled))
    made(sources, pinnedName(entry), () => new Set()).add(identityOf(entry, how.identify).source);
  return files.map((file) => ({
    client: file.clients[0].id,
    path: file.path,
    scope: file.scope,
    exists: true,
    parseStatus: file.problem?.status ?? 'ok',
    parseError: file.problem?.message,
    servers: file.entries.map((entry) =>
      inspect(file, entry.merged ?? entry, (sources.get(pinnedName(entry))?.size ?? 0) > 1, how),
    ),
  }));
}

function inspect(file: ConfigFile, entry: Entry, sharesName: boolean, how: Inspection): ServerReport {
  const { name, project, disabled } = entry;
  const wrapper = wrapperOf(entry);
  const redactor = redactorFor(entry);
  const hidden = (text: string): string => redactor.text(text).text;
  const shown = (words: readonly unknown[]): { command: string; args: string[] } => {
    const [command = '', ...args] = maskedWords(words.map(String), redactor);
    return { command, args };
  };
  const fault = faultIn(entry, how.machine);
  const own =
    fault || disabled ? [secretRisk(entry)] : risksOf(entry, identityOf(entry, how.identify), how.machine.userHome);
  const others = [...own, sharesName ? sharedName(entry) : undefined].filter((risk) => risk !== undefined);
  const first = disabled ? undefined : (fault ?? (wrapper ? undefined : unprotected(entry, file)));
  const login = disabled ? undefined : loginUrl(entry);
  const home = homeOf(wrapper);
  const [target = ''] = serverOf(entry);
  return {
    name,
    project,
    status: statusOf(entry, fault, others),
    ...shown(commandLineOf(entry)),
    url: isRemote(entry) ? hidden(target) : undefined,
    protected: wrapper !== undefined,
    mode: flagValue(wrapper, '--mode'),
    invalid: fault !== undefined && !disabled,
    risks: [...(first ? [first] : []), ...others].map(({ id, guessed, reason, guide }) => ({
      id,
      guessed,
      reason: hidden(reason),
      guide: hidden(guide),
    })),
    login: login && loginCommand(login, home),
    loginStatus: login === undefined ? undefined : how.loginStatusOf(login, home),
    wrapSnippet: wrapper || obstacleTo(entry, file) ? undefined : shown(suggestion(file, entry, how)),
  };
}

function statusOf(entry: Entry, fault: Risk | undefined, risks: readonly Risk[]): ServerReport['status'] {
  if (entry.disabled) return 'disabled';
  if (fault) return 'invalid';
  if (!wrapperOf(entry)) return 'unprotected';
  return risks.some(({ guessed }) => !guessed) ? 'risky' : 'protected';
}

function faultIn(entry: Entry, machine: Machine): Risk | undefined {
  const wrapper = wrapperOf(entry);
  const guide = 'Correct the entry. "portcullis config example" shows its form.';
  if (entry.launch.kind === 'invalid') return { id: 'invalid-shape', reason: entry.launch.reason, guide };
  if (wrapper?.server.length === 0) return { id: 'invalid-shape', reason: 'its wrapper names no server', guide };
  // A bare name is looked up on the client's PATH, which need not be ours.
  const program = wrapper?.server[0] ?? '';
  if (isAbsolute(program) && missingProgram([program], machine))
    return { id: 'missing-program', reason: `${program} does not exist`, guide: "Correct the server's path." };
  const missing = wrapper && missingProgram(wrapper.launcher, machine);
  if (!missing) return undefined;
  return missing === PORTABLE_LAUNCHER[0]
    ? { id: 'missing-program', reason: `${missing} is not on PATH`, guide: 'Install Portcullis globally.' }
    : { id: 'missing-program', reason: `${missing} does not exist`, guide: 'Run "portcullis protect" to repair it.' };
}

function unprotected(entry: Entry, file: ConfigFile): Risk {
  const obstacle = obstacleTo(entry, file);
  const guide = obstacle ? `"portcullis protect" leaves it alone: ${obstacle}.` : 'Run "portcullis protect".';
  return { id: 'unprotected', reason: 'its calls do not pass through Portcullis', guide };
}

function sharedName(entry: Entry): Risk {
  const reason = `a different server is also named "${pinnedName(entry)}", so each looks like a change of the other`;
  return { id: 'shared-name', reason, guide: 'Give one of them another --name.' };
}

function suggestion(file: ConfigFile, entry: Entry, how: Inspection): unknown[] {
  const launcher = launcherFor(file, how);
  const body = wrappedBody(entry, { launcher, flags: [{ name: '--name', value: plainName(entry.name) }] });
  return [body[entry.commandKey], listOf(body.args)].flat();
}
