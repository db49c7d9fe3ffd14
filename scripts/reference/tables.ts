// Each export is a part that a page can name.
import { VARIABLE_NAMES, type Variable } from '../../src/cli/common/settings.ts';
import { HOOK_CLIENTS } from '../../src/clients/hooks/table.ts';
import { CLIENTS } from '../../src/clients/table.ts';
import { KINDS as TOOL_KINDS } from '../../src/facts/builtin-tools.ts';
import { AGENT_LOGINS, SECRET_FILES, SECRET_FOLDERS } from '../../src/guards/secret-files.ts';
import {
  START_UP_ANYWHERE,
  START_UP_IN_HOME,
  START_UP_IN_SYSTEM,
  SYSTEM_FOLDERS,
} from '../../src/guards/system-files.ts';
import { KINDS as SECRET_KINDS } from '../../src/secrets/mask.ts';
import { defaultSetting, RULE_IDS, RULES, type Rule } from '../../src/shared/rules.ts';
import { DECISIONS, type Decision } from '../../src/shared/types.ts';
import { ErrorCode } from '../../src/wire/answers.ts';
import { code, codes, table } from './markdown.ts';

const LISTS: Readonly<Record<string, readonly string[]>> = {
  'secret-folders': SECRET_FOLDERS.paths,
  'secret-files': SECRET_FILES.paths,
  'agent-logins': AGENT_LOGINS.paths,
  'system-folders': SYSTEM_FOLDERS.paths,
  'start-up-in-home': START_UP_IN_HOME.paths.map((path) => path.slice('~/'.length)),
  'start-up-in-system': START_UP_IN_SYSTEM.paths,
  'start-up-anywhere': START_UP_ANYWHERE.paths,
  'secret-kinds': SECRET_KINDS,
};

const VARIABLES: Readonly<Record<Variable, string>> = {
  PORTCULLIS_HOME: 'The home, as `--home`. A project cannot set it in `.env`, because trust is kept there.',
  MCP_POLICY_PATH: 'The policy file, as `--config`.',
  MCP_AUDIT_DB_PATH: "The log, in place of the home's `audit.db`.",
  MCP_PROFILE: 'The profile, as `--profile`.',
  MCP_SERVER_ID: "The server's name, as `--name`.",
  APPROVAL_MODE: 'Replaces `approval.mode`: `auto`, `web`, `cli` or `none`.',
  APPROVAL_TIMEOUT_SECONDS: 'Replaces `approval.timeout`, with a number from 0 to 86400.',
  JUDGE_PROVIDER: 'Replaces `judge.provider`: `none`, `gemini`, `ollama` or `openai`.',
  JUDGE_API_KEY: 'The key for `openai` or `ollama`. A key is never in a policy.',
  GEMINI_API_KEY: 'The key for `gemini`.',
  GEMINI_MODEL: 'Replaces `judge.model` for `gemini`.',
  OLLAMA_HOST: 'Replaces `judge.url` for `ollama`.',
  OLLAMA_MODEL: 'Replaces `judge.model` for `ollama`.',
  ALLOW_UNSANDBOXED_FALLBACK:
    'With `true`, a command runs on the host where [the sandbox](sandbox.md) lacks its engine or image.',
};

const OUTCOMES: Readonly<Record<Decision, string>> = {
  allowed: 'It passed.',
  flagged: 'It passed, and is worth a look.',
  held: 'It waits for a person, the judge, a webhook or a sandbox. A later record says how that ended, if we saw it.',
  blocked: 'It was refused or withheld.',
  redacted: 'It passed with its secrets masked.',
  error: 'It is a reply that reports a failure, or that never came.',
};

const REFUSALS: Readonly<Record<number, string>> = {
  [ErrorCode.refused]: 'The call was refused, and the server never saw it.',
  [ErrorCode.replyWithheld]: 'The call ran, and its reply was withheld.',
  [ErrorCode.approvalNotGiven]: 'The call needs an approval that was not given, or a webhook or sandbox that failed.',
};
/** The codes at and below this are JSON-RPC's own. */
const RESERVED = -32000;

export const list = (name: string): string => codes(LISTS[name] ?? missing(name));
export const variables = (): string => explained('variable', VARIABLE_NAMES, VARIABLES);
export const decisions = (): string => explained('decision', DECISIONS, OUTCOMES);

export function refusals(): string {
  const ours: number[] = Object.values(ErrorCode).filter((number) => number > RESERVED);
  return explained('code', ours, REFUSALS);
}

export function rules(): string {
  const rows = RULE_IDS.map((id) => {
    const { reason, oftenMeant, advice }: Rule = RULES[id];
    const mild = oftenMeant ? `. If it ${oftenMeant}, \`protect\` asks instead` : '';
    return [code(id), defaultSetting(id, 'protect'), defaultSetting(id, 'strict'), `${reason}${mild}`, advice];
  });
  return table(['id', '`protect`', '`strict`', 'the call...', 'what to do'], rows);
}

export function clients(): string {
  const sections = CLIENTS.map(({ id, title, global, project, defaults = [], managed = [] }) => {
    const files = { Yours: global, "A project's": project, "An administrator's": [...defaults, ...managed] };
    const lines = Object.entries(files).flatMap(([whose, paths]) =>
      paths.length > 0 ? `- ${whose}: ${codes(paths)}` : [],
    );
    return `### ${title} (${code(id)})\n\n${lines.join('\n')}`;
  });
  return sections.join('\n\n');
}

export function hooks(): string {
  const rows = HOOK_CLIENTS.map(({ id, folder, file, movedBy, settings }) => [
    code(id),
    code(`~/${folder}/${file}`),
    movedBy ? code(movedBy[0]) : '',
    settings ? codes(Object.keys(settings.events)) : '(a plugin)',
  ]);
  return table(['client', 'file', 'moved by', 'events'], rows);
}

export function tools(): string {
  const lines = [...new Set(TOOL_KINDS.map(({ as }) => as))].map((plain) => {
    const names = TOOL_KINDS.flatMap(({ as, names }) => (as === plain ? names.split(/\s+/) : []));
    return `- Read as **${code(plain)}**: ${codes(names)}`;
  });
  return lines.join('\n');
}

function explained<Name extends string | number>(
  head: string,
  names: readonly Name[],
  meanings: Record<Name, string>,
): string {
  return table(
    [head, 'meaning'],
    names.map((name) => [code(name), meanings[name] ?? missing(name)]),
  );
}

function missing(name: unknown): never {
  throw new Error(`add ${name} to scripts/reference/tables.ts.`);
}
