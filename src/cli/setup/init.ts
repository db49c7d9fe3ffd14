import { text as readAll } from 'node:stream/consumers';
import { UserError } from '../../shared/errors.ts';
import { MODES, type Mode } from '../../shared/types.ts';
import { confirm } from '../common/confirm.ts';
import type { HomeFlags } from '../common/options.ts';
import { readSettings, type Settings } from '../common/settings.ts';
import { currentJudge, currentMode, saveMode, saveStarter } from './init-policy.ts';
import { complaintAboutUrl, JUDGES, type JudgeChoice, saveJudge } from './init-variables.ts';
import { protect } from './protect.ts';
import type { STARTER_NAMES } from './words.ts';

interface InitFlags extends HomeFlags {
  readonly mode?: Mode;
  readonly judge?: JudgeChoice['provider'];
  readonly model?: string;
  readonly url?: string;
  readonly keyStdin?: boolean;
  readonly local?: boolean;
  readonly protect?: boolean;
  readonly profile?: (typeof STARTER_NAMES)[number];
  readonly force?: boolean;
  readonly yes?: boolean;
}

export async function init(flags: InitFlags): Promise<void> {
  const settings = readSettings(flags);
  const { mode, profile, yes } = flags;
  const onward = { home: flags.home, rootDir: flags.rootDir, yes };
  const judge = await judgeFrom(flags, settings);
  if (!(mode ?? judge ?? profile ?? flags.protect ?? yes)) {
    if (!process.stdin.isTTY)
      throw new UserError('there is no terminal to ask in. Give the answers as flags (see --help), or add --yes.');
    if (await (await import('./init-wizard.ts')).runWizard(settings, flags.local)) await protect([], onward);
    return;
  }

  const before = profile ? undefined : currentMode(settings);
  if (mode && before && MODES.indexOf(mode) < MODES.indexOf(before))
    await confirmLoosening(`This loosens the mode from ${before} to ${mode}.`, yes);
  if (judge?.provider === 'none' && (await currentJudge(settings)) !== 'none')
    await confirmLoosening('This switches the judge off.', yes);
  if (profile) saveStarter(settings, profile, mode, flags.force ?? false);
  if (judge) saveJudge(settings, judge);
  if (!profile) saveMode(settings, mode);
  if (flags.protect) await protect([], onward);
  else console.log('If you have not yet, run "portcullis protect" to put it in front of your agents.');
}

function confirmLoosening(effect: string, yes: boolean | undefined): Promise<void> {
  console.log(effect);
  return confirm('Go on?', yes);
}

async function judgeFrom(flags: InitFlags, settings: Settings): Promise<JudgeChoice | undefined> {
  const { judge: provider, model, url, keyStdin, local = false } = flags;
  const { keyVariable, modelVariable, urlVariable, isInPolicy } = JUDGES[provider ?? 'none'];
  if (keyStdin && !keyVariable) throw new UserError('--key-stdin needs a --judge that takes a key.');
  if (model !== undefined && !modelVariable && !isInPolicy) throw new UserError('--model needs a --judge.');
  if (url !== undefined && !urlVariable && !isInPolicy) throw new UserError('--url needs --judge openai or ollama.');
  if (isInPolicy && !model) throw new UserError(`${provider} has no default model. Name one with --model.`);
  if (isInPolicy && complaintAboutUrl(url)) throw new UserError(`--url: ${complaintAboutUrl(url)}`);
  if (isInPolicy && (local || flags.profile))
    throw new UserError(`${provider} is set in the home's policy, so it does not go with --local or --profile.`);
  if (!provider) return undefined;
  if (keyStdin && process.stdin.isTTY)
    throw new UserError('--key-stdin would show the key as you type. Pipe it in, or run "portcullis init" alone.');
  const key = keyStdin ? (await readAll(process.stdin)).trim() : keyVariable && settings.variables[keyVariable];
  if (keyVariable && !key && (keyStdin || !url))
    throw new UserError(`${provider} needs a key. Set ${keyVariable}, or pipe it to --key-stdin.`);
  return { provider, model, url, key, local };
}
