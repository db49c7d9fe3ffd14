// What the doctor has to say of the clients' files beyond the risks of each server.
import { at, isObject, type JsonObject, jsonIn } from '../shared/json.ts';
import type { ConfigFile } from './config-file.ts';
import { type Entry, isRemote, wrapperOf } from './entry.ts';
import type { Machine } from './locations.ts';
import type { Risk } from './risks.ts';
import { settingsVariables } from './settings-variables.ts';
import { envFileOf } from './start.ts';

/** A wrapper takes its policy from these, and cannot tell who set them. */
const CHOOSES_POLICY = ['MCP_POLICY_PATH', 'MCP_PROFILE', 'PORTCULLIS_HOME'];

export function warningsAbout(files: readonly ConfigFile[], machine: Machine): Risk[] {
  const withWrappers = files.filter(({ entries }) => entries.some((entry) => wrapperOf(entry)));
  const clients = new Set(withWrappers.flatMap(({ clients }) => clients.map(({ id }) => id)));
  return [
    ...files.filter(({ mark }) => mark).map(marked),
    ...files.flatMap((file) => file.entries.flatMap((entry) => aboutEntry(entry, file, machine))),
    ...[...new Set(['claude-code', ...clients])]
      .flatMap((id) => settingsVariables(id, machine))
      .flatMap(({ path, isProjects, variables }) => (isProjects ? policyChosen(variables, path) : [])),
    ...inline(machine),
  ];
}

function marked({ path, clients }: ConfigFile): Risk {
  const who = clients[0].id === 'gemini-cli' ? 'Gemini CLI' : 'some clients';
  return {
    id: 'byte-order-mark',
    reason: `${path} starts with a byte order mark, which ${who} cannot read`,
    guide: 'Save it as UTF-8 without one.',
  };
}

function aboutEntry(entry: Entry, file: ConfigFile, machine: Machine): Risk[] {
  if (entry.disabled) return [];
  const where = `the entry ${entry.name} in ${file.path}`;
  const variables = { ...envFileOf(entry, machine), ...entry.environment };
  const warnings = file.scope === 'project' ? policyChosen(variables, where) : [];
  if (!wrapperOf(entry)) return warnings;
  if (entry.isForbidden)
    warnings.push({
      id: 'forbidden-server',
      reason: `${where} is wrapped, though ${entry.obstacle}`,
      guide: 'Run "portcullis unprotect" for it.',
    });

  const key = ['headers', 'transportType'].find((name) => isRemote(entry) && (entry.body[name] ?? 'stdio') !== 'stdio');
  if (key)
    warnings.push({
      id: 'left-over-key',
      reason: `${where} is wrapped, but still has the "${key}" of a URL`,
      guide: 'Run "portcullis unprotect" for it, then "portcullis protect".',
    });
  return warnings;
}

function policyChosen(variables: JsonObject, where: string): Risk[] {
  const names = CHOOSES_POLICY.filter((name) => variables[name]);
  const reason = `${where} sets ${names.join(', ')}, so this project chooses the policy of a wrapped server`;
  return names.length > 0 ? [{ id: 'project-variables', reason, guide: 'Remove it, unless you put it there.' }] : [];
}

function inline({ environment }: Machine): Risk[] {
  const servers = at(jsonIn(environment.OPENCODE_CONFIG_CONTENT ?? ''), 'mcp');
  if (!isObject(servers) || Object.keys(servers).length === 0) return [];
  const reason = `OPENCODE_CONFIG_CONTENT gives opencode servers that are in no file: ${Object.keys(servers).join(', ')}`;
  return [{ id: 'inline-config', reason, guide: 'Move them to a file, or wrap them by hand.' }];
}
