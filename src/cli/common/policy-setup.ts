// From flags and settings to a policy, the same way for every command.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chainEnds, openAudit } from '../../audit/schema.ts';
import type { PolicyChoice } from '../../engine/context.ts';
import { isFolder } from '../../facts/surroundings.ts';
import { type LivePolicy, loadPolicy } from '../../policy/live-policy.ts';
import type { Parser } from '../../policy/parse-cache.ts';
import type { ServiceOverrides } from '../../policy/services.ts';
import { NoPolicyError } from '../../policy/vacancy.ts';
import { UserError } from '../../shared/errors.ts';
import { warn } from '../../shared/terminal.ts';
import { APPROVAL_MODES, JUDGE_PROVIDERS } from '../../shared/types.ts';
import { StoreError, unlessUnusable } from '../../store/store.ts';
import type { PolicyFlags } from './options.ts';
import { absolute, type Settings, wordIn } from './settings.ts';

interface Loading {
  readonly readOnly?: boolean;
  readonly parse?: Parser;
  readonly workingDirectory?: string;
  readonly stranger?: string | undefined;
}

export async function policyFor(
  flags: PolicyFlags,
  settings: Settings,
  { readOnly = false, parse, stranger, workingDirectory = process.cwd() }: Loading = {},
): Promise<LivePolicy> {
  const { home, state } = settings;
  const { config: named, ...chosen } = choiceOf(flags, settings);
  const lookup = {
    home,
    named,
    stranger,
    state,
    readOnly,
    workingDirectory,
    hasDecided: () => hasRecords(home),
  };
  const overrides = { ...chosen, ...serviceOverrides(settings) };
  if (overrides.root !== undefined && !isFolder(overrides.root)) warn(`--root: there is no folder ${overrides.root}.`);
  try {
    return await loadPolicy(lookup, overrides, parse);
  } catch (error) {
    if (!(error instanceof StoreError || (error instanceof NoPolicyError && flags.mode === 'observe'))) throw error;
    // Only `observe` may go on without knowing which files are trusted, or what one of them held.
    const policy = await loadPolicy({ ...lookup, state: undefined }, overrides);
    if (policy.initial.mode !== 'observe') throw error;
    warn(error.message);
    return policy;
  }
}

function hasRecords(home: string): boolean {
  const log = openAudit(join(home, 'audit.db'));
  const written = existsSync(log.path) && unlessUnusable(() => log.read(() => chainEnds(log).last_seq));
  log.close();
  return Boolean(written);
}

export function choiceOf(flags: PolicyFlags, settings: Settings): PolicyChoice {
  const { variables } = settings;
  return {
    config: flags.config === undefined ? variables.MCP_POLICY_PATH : absolute(flags.config),
    mode: flags.mode,
    profile: flags.profile ?? variables.MCP_PROFILE,
    root: flags.root === undefined ? undefined : absolute(flags.root),
    judgeProvider: wordIn(settings, 'JUDGE_PROVIDER', JUDGE_PROVIDERS),
  };
}

function serviceOverrides(settings: Settings): ServiceOverrides {
  const { variables, origins } = settings;
  const seconds = variables.APPROVAL_TIMEOUT_SECONDS;
  if (seconds !== undefined && !(Number(seconds) >= 0 && Number(seconds) <= 86_400)) {
    throw new UserError(`${origins.APPROVAL_TIMEOUT_SECONDS}: expected seconds, from 0 to 86400, not "${seconds}".`);
  }
  const fallback = wordIn(settings, 'ALLOW_UNSANDBOXED_FALLBACK', ['true', 'false', '1', '0', 'yes', 'no']);
  return {
    approvalMode: wordIn(settings, 'APPROVAL_MODE', APPROVAL_MODES),
    approvalTimeoutMs: seconds === undefined ? undefined : Number(seconds) * 1000,
    judgeProvider: wordIn(settings, 'JUDGE_PROVIDER', JUDGE_PROVIDERS),
    providers: {
      gemini: { model: variables.GEMINI_MODEL, apiKey: variables.GEMINI_API_KEY },
      ollama: { model: variables.OLLAMA_MODEL, url: variables.OLLAMA_HOST, apiKey: variables.JUDGE_API_KEY },
      openai: { apiKey: variables.JUDGE_API_KEY },
    },
    allowsFallback: /^[t1y]/.test(fallback ?? ''),
  };
}
