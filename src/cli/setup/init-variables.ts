// The judge's settings, in the home's `config.env` or the project's `.env`.

import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readWhole } from '../../clients/config-file.ts';
import { replaceFile } from '../../clients/replace-file.ts';
import { lineBreakOf } from '../../clients/syntax/splices.ts';
import { isTrusted, trust } from '../../policy/trust.ts';
import { UserError } from '../../shared/errors.ts';
import type { JUDGE_PROVIDERS } from '../../shared/types.ts';
import { webUrl } from '../../shared/web-address.ts';
import { printLines } from '../common/output.ts';
import { projectVariables, type Settings, type Variable } from '../common/settings.ts';
import { refuseLink, saveJudgeSection } from './init-policy.ts';

export interface JudgeChoice {
  readonly provider: (typeof JUDGE_PROVIDERS)[number];
  readonly model: string | undefined;
  readonly url: string | undefined;
  readonly key: string | undefined;
  readonly local: boolean;
}

interface Judge {
  readonly hint: string;
  readonly keyVariable?: Variable;
  readonly modelVariable?: Variable;
  readonly urlVariable?: Variable;
  /** Its model and address have no variable. It has no default model, and at some addresses it needs no key. */
  readonly isInPolicy?: true;
}

export const JUDGES: Readonly<Record<JudgeChoice['provider'], Judge>> = {
  none: { hint: 'the built-in guards decide, and nothing leaves this machine' },
  gemini: { hint: 'redacted calls are sent to Google', keyVariable: 'GEMINI_API_KEY', modelVariable: 'GEMINI_MODEL' },
  ollama: { hint: 'a model that you run yourself', modelVariable: 'OLLAMA_MODEL', urlVariable: 'OLLAMA_HOST' },
  openai: {
    hint: 'redacted calls are sent to OpenAI, or to a compatible service',
    keyVariable: 'JUDGE_API_KEY',
    isInPolicy: true,
  },
};

/** What needs no quotes in any dotenv dialect. */
export const PLAIN_VALUE = /^[\w.:/@+=~-]+$/;
const OWNER_ONLY = 0o600;

export function saveJudge(settings: Settings, { provider, model, url, key, local }: JudgeChoice): void {
  const { keyVariable, modelVariable, urlVariable, isInPolicy } = JUDGES[provider];
  const values: Record<string, string> = {
    // The variable would also hold under a project's policy, which names no model.
    JUDGE_PROVIDER: isInPolicy ? '' : provider,
    ...(keyVariable && key && { [keyVariable]: key }),
    ...(modelVariable && model && { [modelVariable]: model }),
    ...(urlVariable && url && { [urlVariable]: url }),
  };
  const [odd] = Object.entries(values).find(([, value]) => value && !PLAIN_VALUE.test(value)) ?? [];
  if (odd) throw new UserError(`the value for ${odd} holds a space, a quote or another character that none has.`);
  mkdirSync(settings.home, { recursive: true, mode: 0o700 });
  if (isInPolicy) saveJudgeSection(settings, { provider, model, url });
  if (local) saveInProject(settings, values);
  else setVariables(join(settings.home, 'config.env'), values);
  const earlierKey = settings.variables.JUDGE_API_KEY;
  if (earlierKey && (urlVariable ?? isInPolicy) && (key ?? earlierKey) === earlierKey)
    printLines('JUDGE_API_KEY was already set, and will be sent to this service. Remove it if it is for another.');
}

export function complaintAboutUrl(url: string | undefined): string | undefined {
  return !url || webUrl(url) ? undefined : 'Give a URL that starts with https:// or http://.';
}

function saveInProject({ home, state }: Settings, values: Readonly<Record<string, string>>): void {
  const [path, ignorePath] = [resolve('.env'), resolve('.gitignore')];
  refuseLink(path);
  refuseLink(ignorePath);
  // A repository's settings can name a program for git to run, and Windows looks for git in the working directory.
  const git = ['-C', process.cwd(), '-c', 'core.fsmonitor=false', 'ls-files', '--error-unmatch', '.env'];
  if (spawnSync('git', git, { cwd: home, stdio: 'ignore' }).status === 0)
    throw new UserError(`${path} is tracked by git, so a key in it would be committed. Keep it in the home instead.`);
  const old = projectVariables();
  const hasStrangers =
    old && !isTrusted(state, path, old.text) && old.assignments.some(({ name }) => !Object.hasOwn(values, name));

  const ignored = readWhole(ignorePath);
  const lastRule = ignored?.match(/^\uFEFF?!?\/?\.env\*?(?=\s*$)/gm)?.at(-1);
  if (lastRule === undefined || lastRule.includes('!')) {
    replaceFile(ignorePath, ignored, withLine(ignored ?? '', '.env'), ignored === undefined ? 0o644 : undefined);
    printLines(`Added .env to ${ignorePath}`);
  }
  setVariables(path, values);
  if (hasStrangers) console.log('It holds other settings of ours, so read it and run "portcullis trust" to use it.');
  else trust(state, path, projectVariables()?.text ?? '');
}

function setVariables(path: string, values: Readonly<Record<string, string>>): void {
  const old = readWhole(path);
  let text = old ?? '';
  for (const [name, value] of Object.entries(values)) {
    const line = new RegExp(String.raw`^(\uFEFF?[ \t]*(?:export[ \t]+)?${name}[ \t]*=).*?([ \t]+#.*)?$`, 'gm');
    text = line.test(text)
      ? text.replace(line, (_, start, comment = '') => start + value + comment)
      : withLine(text, `${name}=${value}`);
  }
  replaceFile(path, old, text, OWNER_ONLY);
  printLines(`Set ${Object.keys(values).join(', ')} in ${path}, which only you can read.`);
}

function withLine(text: string, line: string): string {
  const lineEnd = lineBreakOf(text);
  return `${text}${/^$|[\r\n]$/.test(text) ? '' : lineEnd}${line}${lineEnd}`;
}
