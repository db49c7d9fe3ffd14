// What a person is shown. Whatever a tool or a model wrote is one printable line, after words of ours or indented under them.
import type { Facts } from '../facts/types.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { isObject } from '../shared/json.ts';
import { printable, shorten } from '../shared/terminal.ts';
import { coversOf, describeAsker, type Stakes, spanOf } from './answers.ts';

/** These names are public: `approvals --json` prints them. Every text is redacted. */
export interface Prompt extends Stakes {
  readonly callId: string;
  readonly server: string;
  /** Whether the person decides on running the call, or on giving its result to the model. */
  readonly about: 'call' | 'result';
  readonly arguments: unknown;
  /** The arguments were too large to keep whole. */
  readonly truncated: boolean;
  readonly reasons: readonly string[];
  /** The programs that it runs and the hosts that it contacts, which a mask or a cut might otherwise hide. */
  readonly effects: readonly string[];
  /** The command, or the tool and what it acts on. A wrapper of an earlier version gives neither this nor `covers`. */
  readonly summary?: string;
}

const STORED_LENGTH = 100_000;
const QUESTION_LINES = 3;
const LEAD_LENGTH = 300;
/** For a prompt that has to fit a dialog. */
export const BRIEF = { length: 1500, lines: 20 };
export const WHOLE = { length: Number.POSITIVE_INFINITY, lines: Number.POSITIVE_INFINITY };

export function shownArguments(value: unknown, redactor: Redactor): Pick<Prompt, 'arguments' | 'truncated'> {
  const { text, truncated } = redactor.json(value, STORED_LENGTH);
  return { arguments: JSON.parse(text), truncated };
}

export function effectsOf({ commands, urls }: Facts, redactor: Redactor): string[] {
  const forms = commands.flatMap(({ segments }) => segments.flatMap(({ unwrapped }) => unwrapped));
  const lists = { runs: forms.map((form) => form.split(' ', 1)[0] ?? ''), contacts: urls.map(({ host }) => host) };
  const effects = Object.entries(lists).flatMap(([verb, names]) =>
    names.length > 0 ? `${verb} ${redactor.text([...new Set(names)].join(', '), BRIEF.length).text}` : [],
  );
  return commands.every(({ complete }) => complete)
    ? effects
    : [...effects, 'may do more: not all of it could be read'];
}

/** What would happen, why it asks, and who asks. Claude Code shows no more of a prompt than its first three lines. */
export function leadOf(prompt: Prompt): [what: string, why: string, who: string] {
  const { about, summary = prompt.tool, reasons, ruleIds } = prompt;
  const short = (text: string): string => shorten(oneLine(text), LEAD_LENGTH);
  return [
    `Portcullis asks${about === 'call' ? '' : ' to pass on the result of'}: ${short(summary)}`,
    `Reason: ${short(reasons[0] ?? '')} (${printable(ruleIds.join(', '))})`,
    `From ${describeAsker(prompt)}`,
  ];
}

/** For a client that shows the call itself, and this beside it. A client with nobody at it gives this to the model. */
export function questionText(prompt: Prompt): string {
  const [what, why, who] = leadOf(prompt);
  const others = prompt.reasons
    .slice(1, QUESTION_LINES)
    .map((reason) => `Also: ${shorten(oneLine(reason), LEAD_LENGTH)}`);
  const more = prompt.reasons.length > QUESTION_LINES ? [`And ${prompt.reasons.length - QUESTION_LINES} more.`] : [];
  return [what, why, ...others, ...more, who].join('\n');
}

function oneLine(text: string): string {
  return printable(text).replace(/\s{12,}/g, (gap) => ` [${gap.length} blank] `);
}

/** Four spaces after a blank line also make a code block, so a client that renders Markdown hides nothing. */
export function promptText(prompt: Prompt, room: typeof BRIEF): string {
  let isCut = false;
  const section = (heading: string, lines: readonly string[]): string[] => {
    const whole = lines.map(oneLine);
    const shown = whole.slice(0, room.lines).map((line) => shorten(line, room.length));
    isCut ||= whole.some((line, index) => line !== shown[index]);
    return lines.length > 0 ? [`${heading}\n\n${shown.map((line) => `    ${line}`).join('\n')}`] : [];
  };
  const members = isObject(prompt.arguments) ? Object.entries(prompt.arguments) : [['', prompt.arguments]];
  const isCall = prompt.about === 'call';
  const sections = [
    leadOf(prompt).join('\n'),
    ...section('Tool:', [`${prompt.server}: ${prompt.tool}`]),
    ...section(`Why (${printable(prompt.ruleIds.join(', '))}):`, prompt.reasons),
    ...section('It:', prompt.effects),
    ...section(
      isCall ? 'Arguments:' : 'Result:',
      members.map(([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`),
    ),
    ...section('Its definition changed, and a yes accepts the new one for good:', prompt.changes),
    ...section(`A yes for this ${spanOf(prompt)} covers:`, coversOf(prompt)),
  ];
  if (prompt.truncated) sections.push('WARNING: it is too large to show whole. Part of it is not shown anywhere.');
  else if (isCut) sections.push('WARNING: not all of it fits here. "portcullis approvals" shows the rest.');
  return sections.join('\n\n');
}
