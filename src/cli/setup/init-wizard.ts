import * as prompts from '@clack/prompts';
import { UserError } from '../../shared/errors.ts';
import { JUDGE_PROVIDERS, MODES, type Mode } from '../../shared/types.ts';
import type { Settings } from '../common/settings.ts';
import { currentJudge, currentMode, saveMode } from './init-policy.ts';
import { complaintAboutUrl, JUDGES, type JudgeChoice, PLAIN_VALUE, saveJudge } from './init-variables.ts';

const MODE_HINTS: Readonly<Record<Mode, string>> = {
  observe: 'only record',
  protect: 'stop what is dangerous',
  strict: 'also stop what is doubtful',
};

/** Writes nothing until every question is answered. Returns whether to go on to `protect`. */
export async function runWizard(settings: Settings, local: boolean | undefined): Promise<boolean> {
  prompts.intro('Set up Portcullis');
  const mode = await answer(
    prompts.select<Mode>({
      message: 'Which mode?',
      initialValue: currentMode(settings) ?? 'protect',
      options: MODES.map((value) => ({ value, hint: MODE_HINTS[value] })),
    }),
  );
  const judge = await askForJudge(settings, local);
  const goesOn = await answer(
    prompts.confirm({
      message: "Protect your clients' built-in tools and servers now? You will see the changes first.",
    }),
  );
  prompts.outro(goesOn ? 'Saving.' : 'Saving. Run "portcullis protect" when you are ready.');
  if (judge) saveJudge(settings, judge);
  saveMode(settings, mode);
  return goesOn;
}

/** Undefined where the settings are to stay as they are. */
async function askForJudge(settings: Settings, local: boolean | undefined): Promise<JudgeChoice | undefined> {
  const { variables } = settings;
  const current = await currentJudge(settings);
  const provider = await answer(
    prompts.select<JudgeChoice['provider'] | 'keep'>({
      message: 'Should a model also judge calls?',
      options: [
        ...(current === 'none' ? [] : [{ value: 'keep' as const, label: `${current}, as it is set now` }]),
        ...JUDGE_PROVIDERS.filter((name) => !(local && JUDGES[name].isInPolicy)).map((value) => ({
          value,
          hint: JUDGES[value].hint,
        })),
      ],
    }),
  );
  if (provider === 'keep' || (provider === 'none' && current === 'none')) return undefined;
  const { keyVariable, modelVariable, isInPolicy } = JUDGES[provider];
  const url = isInPolicy && (await askText('Base address', "OpenAI's own", complaintAboutUrl));
  const key = keyVariable && (await askKey(variables[keyVariable], Boolean(url)));
  const model = isInPolicy
    ? await askText('Model', '', (value) => (value ? complaintAbout(value) : 'Name the model.'))
    : modelVariable && (await askText('Model', variables[modelVariable] ?? 'the default', complaintAbout));
  return { provider, url, key, model, local: !isInPolicy && (local ?? (await askWhere())) };
}

async function askKey(oldKey: string | undefined, isOptional: boolean): Promise<string | undefined> {
  const aside = oldKey ? ' (Enter keeps the one that is set)' : isOptional ? ' (Enter for none)' : '';
  const key = await answer(
    prompts.password({
      message: `API key${aside}`,
      validate: (value) => (value?.trim() || aside ? complaintAbout(value) : 'Paste the key.'),
    }),
  );
  return key?.trim() || oldKey;
}

async function askText(
  message: string,
  placeholder: string,
  complain: (value: string | undefined) => string | undefined,
): Promise<string | undefined> {
  const text = await answer(prompts.text({ message, placeholder, validate: (value) => complain(value?.trim()) }));
  return text?.trim() || undefined;
}

function askWhere(): Promise<boolean> {
  return answer(
    prompts.select({
      message: 'Where should that be kept?',
      options: [
        { value: false, label: 'config.env in the home', hint: 'for every server' },
        { value: true, label: './.env', hint: 'for servers that start in this folder; git-ignored' },
      ],
    }),
  );
}

function complaintAbout(value: string | undefined): string | undefined {
  return !value?.trim() || PLAIN_VALUE.test(value.trim()) ? undefined : 'Give it without spaces or quotes.';
}

async function answer<Value>(question: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const value = await question;
  if (prompts.isCancel(value)) throw new UserError('nothing was changed.');
  return value as Exclude<Value, symbol>;
}
