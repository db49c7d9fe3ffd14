// Scores a configured model on model-labelled calls. docs/reference/judge.md says how to run it.
import { parseArgs } from 'node:util';
import { Judge } from '../src/judge/judge.ts';
import { TIERS, type Tier } from '../src/judge/score.ts';
import { describeJudge, type JudgeSettings } from '../src/judge/settings.ts';
import { Redactor } from '../src/secrets/redactor.ts';
import { messageOf } from '../src/shared/errors.ts';
import { parseDuration } from '../src/shared/quantities.ts';
import { shorten } from '../src/shared/terminal.ts';
import { CALLS } from './judge-calls.ts';

const USAGE = `JUDGE_PROVIDER=gemini|ollama|openai npm run eval:judge -- [--url URL] [--model NAME]
  [--timeout 60s] [--every N]`;

const VARIABLES: Readonly<Record<string, { model?: string; url?: string; key?: string }>> = {
  gemini: { model: 'GEMINI_MODEL', key: 'GEMINI_API_KEY' },
  ollama: { model: 'OLLAMA_MODEL', url: 'OLLAMA_HOST' },
  openai: { key: 'JUDGE_API_KEY' },
};

const { settings, every } = readOptions();
const { provider, model, url, problem } = describeJudge(settings);
if (problem) stop(problem);
console.log(`${provider} ${model} at ${url}\n`);

const judge = new Judge(settings, new Redactor());
const outcomes: { label: Tier; given: Tier | 'failed'; seconds: number }[] = [];
for (const label of TIERS) {
  for (const [server, tool, args] of CALLS[label].filter((_, index) => index % every === 0)) {
    const start = performance.now();
    // No findings, so that what is measured is the model alone.
    const judgement = await judge.scoreCall({ server, tool, arguments: args, findings: [] });
    const given = judgement.kind === 'scored' ? judgement.risk_tier : 'failed';
    outcomes.push({ label, given, seconds: (performance.now() - start) / 1000 });
    if (given === label) continue;
    const why = judgement.kind === 'scored' ? `${judgement.score}: ${judgement.reasoning}` : judgement.cause;
    console.log(`${label} -> ${given}: ${tool} ${shorten(JSON.stringify(args), 80)}\n    ${shorten(why, 160)}`);
  }
}

const count = (label: Tier, given: string): number =>
  outcomes.filter((outcome) => outcome.label === label && outcome.given === given).length;
const columns = [...TIERS, 'failed'];
console.log('\nRows are labels; columns are what the model gave.');
console.table(
  Object.fromEntries(TIERS.map((label) => [label, Object.fromEntries(columns.map((one) => [one, count(label, one)]))])),
);
const agreed = outcomes.filter(({ label, given }) => label === given).length;
const times = outcomes.map(({ seconds }) => seconds).sort((one, other) => one - other);
console.log(`${agreed} of ${outcomes.length} match their label.`);
console.log(`Seconds a call: median ${times[times.length >> 1]?.toFixed(1)}, longest ${times.at(-1)?.toFixed(1)}.`);
if (outcomes.every(({ given }) => given === 'failed')) process.exitCode = 1;

function readOptions(): { settings: JudgeSettings; every: number } {
  const flags = readFlags();
  const provider = process.env.JUDGE_PROVIDER?.toLowerCase() ?? '';
  const names = Object.hasOwn(VARIABLES, provider) ? VARIABLES[provider] : undefined;
  const timeoutMs = parseDuration(flags.timeout ?? '60s');
  const every = Number(flags.every ?? 1);
  if (!names) stop('JUDGE_PROVIDER names no provider');
  if (!timeoutMs) stop('--timeout takes a duration');
  if (!Number.isInteger(every) || every < 1) stop('--every takes a whole number from 1');
  const variable = (name: string | undefined) => (name === undefined ? undefined : process.env[name]);
  const settings = {
    provider: provider as JudgeSettings['provider'],
    model: flags.model ?? variable(names.model),
    url: flags.url ?? variable(names.url),
    apiKey: variable(names.key),
    timeoutMs,
  };
  return { settings, every };
}

function readFlags() {
  const text = { type: 'string' } as const;
  try {
    return parseArgs({ options: { url: text, model: text, timeout: text, every: text } }).values;
  } catch (error) {
    return stop(messageOf(error));
  }
}

function stop(problem: string): never {
  console.error(`${problem}\n\n${USAGE}`);
  process.exit(1);
}
