// What `doctor --probe` would start.

import { goesThroughCmd } from '../../../clients/cmd-words.ts';
import type { ConfigFile } from '../../../clients/config-file.ts';
import { commandLineOf, type Entry, wrapperOf } from '../../../clients/entry.ts';
import type { HookReport } from '../../../clients/hooks/inspect.ts';
import { readInstalled } from '../../../clients/hooks/installed.ts';
import { HOOK_CLIENTS, type HookClient } from '../../../clients/hooks/table.ts';
import { commandOf } from '../../../clients/hooks/try-line.ts';
import type { Machine } from '../../../clients/locations.ts';
import { maskedWords, redactorFor } from '../../../clients/secrets.ts';
import { settingsVariables } from '../../../clients/settings-variables.ts';
import { environmentOf, projectOf, type Start, startOf } from '../../../clients/start.ts';
import { homeOf } from '../../../clients/wrapper.ts';
import { secretValuesOf } from '../../../secrets/known-values.ts';
import { randomValuesIn } from '../../../secrets/random-values.ts';
import { Redactor } from '../../../secrets/redactor.ts';

export interface Target {
  readonly client: { readonly id: string; readonly title: string };
  readonly name: string;
  readonly path: string;
  /** Its command as the file has it, without secrets. */
  readonly shown: string;
  /** The files of a project that decide what runs. Whoever wrote the project wrote those. */
  readonly fromProject: readonly string[];
  /** A text is the reason why it is not started. */
  readonly start: Start | string;
  readonly throughCmd?: boolean;
  /** The home that its command names. */
  readonly home: string | undefined;
  readonly redactor: Redactor;
  /** Left out for a server. */
  readonly hook?: HookReport;
}

export function serverTargets(files: readonly ConfigFile[], machine: Machine): Target[] {
  return files.flatMap((file) =>
    file.entries
      .map((entry) => entry.merged ?? entry)
      .filter((entry) => wrapperOf(entry) && !entry.disabled)
      .map((entry) => serverTarget(entry, file, files, machine)),
  );
}

export function hookTargets(hooks: readonly HookReport[], machine: Machine): Target[] {
  return hooks
    .filter(({ status, managed }) => !managed && !['missing', 'gone', 'invalid'].includes(status))
    .map((hook) => {
      const client = HOOK_CLIENTS.find(({ id }) => id === hook.client) as HookClient;
      const installed = readInstalled(client, hook.path);
      const command = commandOf(installed);
      const environment = { ...environmentOf(client.id, machine), ...command?.variables };
      const redactor = new Redactor(secretValuesOf(environment, []));
      return {
        client,
        name: 'built-in tools',
        path: hook.path,
        shown: redactor.text(command?.line ?? '').text,
        fromProject: projectSettings(client.id, machine),
        start: command
          ? { words: command.words, environment, folder: machine.workingDirectory }
          : 'the hook is not as "protect" writes it',
        home: installed.launch?.home,
        redactor,
        hook,
      };
    });
}

export function serverTarget(entry: Entry, file: ConfigFile, files: readonly ConfigFile[], machine: Machine): Target {
  const { client, name } = entry;

  const start = entry.isForbidden ? String(entry.obstacle) : startOf(entry, file, machine);
  const redactor = redactorFor(entry);
  if (typeof start !== 'string') redactor.learn(filledSecrets(entry, start));
  const isPart = (other: ConfigFile): boolean =>
    other === file ||
    (client.merges === true &&
      other.rank < file.rank &&
      other.entries.some((found) => found.client === client && found.name === name));
  const parts = files.filter((other) => other.scope === 'project' && isPart(other));
  const words = maskedWords(commandLineOf(entry), redactor);
  // A variable such as NODE_OPTIONS runs code as surely as the command does.
  const variables = Object.keys(entry.environment).map((variable) => `${variable}=…`);
  const there = { ...machine, workingDirectory: projectOf(entry, file, machine) };
  return {
    client,
    name,
    path: file.path,
    shown: [...variables, ...words.map((word) => (/^\S+$/.test(word) ? word : JSON.stringify(word)))].join(' '),
    fromProject: [...parts.map(({ path }) => path), ...projectSettings(client.id, there)],
    start,
    throughCmd: goesThroughCmd(client, process.platform),
    home: homeOf(wrapperOf(entry)),
    redactor,
  };
}

/** What the client fills in is in no file, and a server may repeat it when it fails. */
function filledSecrets(entry: Entry, { words, environment }: Start): string[] {
  const given = Object.keys(entry.environment).map((name) => environment[name] ?? '');
  return [...secretValuesOf(environment, words), ...[...given, ...words].flatMap(randomValuesIn)];
}

function projectSettings(clientId: string, machine: Machine): string[] {
  return settingsVariables(clientId, machine).flatMap(({ path, isProjects }) => (isProjects ? path : []));
}
