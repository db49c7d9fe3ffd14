// The policy files that `init` writes.
import { lstatSync, mkdirSync, readlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { readWhole } from '../../clients/config-file.ts';
import { replaceFile } from '../../clients/replace-file.ts';
import { rewrite } from '../../clients/syntax/rewrite.ts';
import { applySplices } from '../../clients/syntax/splices.ts';
import { childAt, type Document } from '../../clients/syntax/tree.ts';
import { YAML_SYNTAX } from '../../clients/syntax/yaml.ts';
import { DEFAULT_POLICY } from '../../policy/default-policy.ts';
import { keepPolicy, keptPolicy } from '../../policy/kept.ts';
import { homePolicyPath } from '../../policy/lookup.ts';
import { parsePolicy } from '../../policy/parse.ts';
import { trust } from '../../policy/trust.ts';
import { readPolicyFile } from '../../policy/vacancy.ts';
import { UserError } from '../../shared/errors.ts';
import { at, isObject } from '../../shared/json.ts';
import type { Mode } from '../../shared/types.ts';
import { unlessUnusable } from '../../store/store.ts';
import { printLines } from '../common/output.ts';
import { policyFor } from '../common/policy-setup.ts';
import type { Settings } from '../common/settings.ts';
import { STARTERS } from './starter-policies.ts';

const SHARED_FILE_MODE = 0o644;

/** Undefined where the home has no policy, not even a kept one. */
export function currentMode({ home, state }: Settings): Mode | undefined {
  const path = homePolicyPath(home);
  const { text, vacancy } = readPolicyFile(path);
  const inForce = vacancy ? unlessUnusable(() => keptPolicy(state, path)) : text;
  return inForce === undefined ? undefined : (parsePolicy(path, inForce).document.mode ?? 'protect');
}

export async function currentJudge(settings: Settings): Promise<string> {
  // As `observe`, it loads also where the policy is lost, which is what `init` is there to mend.
  return (await policyFor({ mode: 'observe' }, settings, { readOnly: true })).initial.judge?.provider ?? 'none';
}

/** Makes sure that the home has a policy, and changes only its mode. */
export function saveMode(settings: Settings, wanted: Mode | undefined): void {
  const { home, variables } = settings;
  const path = homePolicyPath(home);
  const mode = wanted ?? currentMode(settings) ?? 'protect';
  editHomePolicy(settings, (text) =>
    (parsePolicy(path, text).document.mode ?? 'protect') === mode ? text : withMode(path, text, mode),
  );
  printLines(`The mode is ${mode}, in ${path}`);
  if ((variables.MCP_POLICY_PATH ?? path) !== path)
    printLines(`MCP_POLICY_PATH is set, so ${variables.MCP_POLICY_PATH} is in force instead. Set the mode there.`);
}

/** An address that is not given goes: it was written for the earlier choice. */
export function saveJudgeSection(settings: Settings, named: Readonly<Record<string, string | undefined>>): void {
  const path = homePolicyPath(settings.home);
  editHomePolicy(settings, (text) => {
    const document = YAML_SYNTAX.parse(text);
    const earlier = at(document.value, 'judge');
    const judge = JSON.parse(JSON.stringify({ ...(isObject(earlier) && earlier), ...named }));
    return withSetting(path, document, 'judge', judge);
  });
  printLines(`Set judge in ${path}`);
}

/** A file that is missing or empty starts from the defaults, and what stood in for it is saved beside it. */
function editHomePolicy(settings: Settings, edit: (text: string) => string): void {
  const { home, state } = settings;
  const path = homePolicyPath(home);
  const [old, { vacancy }] = [readWhole(path), readPolicyFile(path)];
  const text = edit(vacancy || !old ? withMode(path, DEFAULT_POLICY, currentMode(settings) ?? 'protect') : old);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const kept = vacancy && unlessUnusable(() => keptPolicy(state, path));
  if (kept && kept !== text) {
    const copy = `${path}.last-good`;
    replaceFile(copy, readWhole(copy), kept);
    printLines(`${path} was ${vacancy}, and starts again from the defaults. What it last held is in ${copy}`);
  }
  if (old === undefined && isLink(path)) printLines(`This replaces the link to ${readlinkSync(path)}`);
  if (text !== old) replaceFile(path, old, text);
  // Or a text that was kept before would stand in for this one.
  if (kept) keepPolicy(state, path, text);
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
  keepPolicy(state, path, text);
  printLines(`Wrote and trusted ${path}. It replaces your own policy in this project.`);
}

/** A cloned repository chooses where its links lead. */
export function refuseLink(path: string): void {
  if (isLink(path)) throw new UserError(`${path} is a link, so nothing was written through it. Remove it first.`);
}

function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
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
