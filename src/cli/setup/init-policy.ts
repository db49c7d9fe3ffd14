// The policy files that `init` writes.
import { lstatSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readWhole } from '../../clients/config-file.ts';
import { replaceFile } from '../../clients/replace-file.ts';
import { rewrite } from '../../clients/syntax/rewrite.ts';
import { applySplices } from '../../clients/syntax/splices.ts';
import { childAt, type Document } from '../../clients/syntax/tree.ts';
import { YAML_SYNTAX } from '../../clients/syntax/yaml.ts';
import { DEFAULT_POLICY } from '../../policy/default-policy.ts';
import { parsePolicy } from '../../policy/parse.ts';
import { trust } from '../../policy/trust.ts';
import { UserError } from '../../shared/errors.ts';
import { at, isObject } from '../../shared/json.ts';
import { readTextFile } from '../../shared/text-file.ts';
import type { Mode } from '../../shared/types.ts';
import { printLines } from '../common/output.ts';
import { policyFor } from '../common/policy-setup.ts';
import type { Settings } from '../common/settings.ts';
import { STARTERS } from './starter-policies.ts';

const SHARED_FILE_MODE = 0o644;

/** Undefined before the home has a policy. */
export function currentMode(home: string): Mode | undefined {
  const path = join(home, 'policy.yaml');
  const text = readTextFile(path);
  return text === undefined ? undefined : (parsePolicy(path, text).document.mode ?? 'protect');
}

export async function currentJudge(settings: Settings): Promise<string> {
  return (await policyFor({}, settings, { readOnly: true })).initial.judge?.provider ?? 'none';
}

/** Makes sure that the home has a policy, and changes only its mode. */
export function saveMode({ home, variables }: Settings, wanted: Mode | undefined): void {
  const path = join(home, 'policy.yaml');
  const [old, before] = [readWhole(path), currentMode(home)];
  const mode = wanted ?? before ?? 'protect';
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (mode !== before) replaceFile(path, old, withMode(path, old ?? DEFAULT_POLICY, mode));
  printLines(`The mode is ${mode}, in ${path}`);
  if ((variables.MCP_POLICY_PATH ?? path) !== path)
    printLines(`MCP_POLICY_PATH is set, so ${variables.MCP_POLICY_PATH} is in force instead. Set the mode there.`);
}

/** An address that is not given goes: it was written for the earlier choice. */
export function saveJudgeSection({ home }: Settings, named: Readonly<Record<string, string | undefined>>): void {
  const path = join(home, 'policy.yaml');
  const old = readWhole(path);
  const document = YAML_SYNTAX.parse(old ?? DEFAULT_POLICY);
  const earlier = at(document.value, 'judge');
  const judge = JSON.parse(JSON.stringify({ ...(isObject(earlier) && earlier), ...named }));
  replaceFile(path, old, withSetting(path, document, 'judge', judge));
  printLines(`Set judge in ${path}`);
}

export function saveStarter(
  { state }: Settings,
  name: keyof typeof STARTERS,
  mode: Mode | undefined,
  force: boolean,
): void {
  const path = resolve('portcullis.yaml');
  const text = mode ? withMode(path, STARTERS[name], mode) : STARTERS[name];
  refuseLink(path);
  const old = readWhole(path);
  if (old !== undefined && old !== text && !force)
    throw new UserError(`${path} already exists, and was kept. Add --force to replace it.`);
  replaceFile(path, old, text, old === undefined ? SHARED_FILE_MODE : undefined);
  trust(state, path, text);
  printLines(`Wrote and trusted ${path}. It replaces your own policy for servers that start in this folder.`);
}

/** A cloned repository chooses where its links lead. */
export function refuseLink(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    throw new UserError(`${path} is a link, so nothing was written through it. Remove it first.`);
}

function withMode(path: string, text: string, mode: Mode): string {
  const document = YAML_SYNTAX.parse(text);
  const written = isObject(document.value) && childAt(document.root, ['mode'])?.node;
  if (!written) return withSetting(path, document, 'mode', mode);
  return applySplices(text, [{ ...written, text: text.slice(written.start, written.end).replace(/\w+/, mode) }]);
}

function withSetting(path: string, document: Document, key: string, value: unknown): string {
  const { text } = document;
  const line = `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`;
  if (!isObject(document.value)) return `${text}${/^$|\n$/.test(text) ? '' : '\n'}${line}\n`;
  const edited = rewrite(YAML_SYNTAX, document, [{ keys: [], wanted: { ...document.value, [key]: value } }]);
  if (!edited) throw new UserError(`${path}: its ${key} cannot be changed in place. Write this there: ${line}`);
  return edited.text;
}
