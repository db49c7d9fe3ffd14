import { holdsMask } from '../secrets/mask.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { at, isObject, unicodeEscaped } from '../shared/json.ts';
import type { Finding } from '../shared/types.ts';
import { CALL_INSTRUCTIONS, RESULT_INSTRUCTIONS } from './instructions.ts';
import type { Failure, Question } from './provider.ts';
import { SCORE_SCHEMA } from './score.ts';

export interface CallToScore {
  readonly server: string;
  readonly tool: string;
  readonly description?: string | undefined;
  readonly arguments: unknown;
  readonly findings: readonly Finding[];
  /** The programs that it runs and the hosts that it contacts, redacted. Shown where a mask may hide one. */
  readonly effects?: readonly string[];
}

export interface ResultToScore {
  readonly server: string;
  readonly tool: string;
  readonly result: unknown;
}

const LONGEST_NAME = 200;
const LONGEST_DESCRIPTION = 1000;
const LONGEST_EVIDENCE = 200;
const MOST_FINDINGS = 8;

/**
 * Written as JSON escapes: what could close our tag or spell a chat template's token (`<|im_end|>`, `[INST]`), which
 * local servers read as the token itself, and characters that show nothing.
 */
const UNSAFE = /<(?! )|\[(?=\/?[A-Z_]{2,32}\])|[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

export function callQuestion(call: CallToScore, redactor: Redactor, longest: number): Question | Failure {
  const context = {
    ...namesOf(call, redactor),
    description: call.description && redactor.text(call.description, LONGEST_DESCRIPTION).text,
    findings: call.findings
      .toSorted((one, other) => Number(other.severity === 'high') - Number(one.severity === 'high'))
      .slice(0, MOST_FINDINGS)
      .map(({ ruleId, severity, reason, evidence }) => ({
        rule: ruleId,
        severity,
        reason: redactor.text(reason, LONGEST_EVIDENCE).text,
        evidence: redactor.text(evidence, LONGEST_EVIDENCE).text,
      })),
  };
  const dataWith = (more: object) =>
    dataOf({ ...context, ...more }, 'arguments', call.arguments ?? {}, redactor, longest);
  const plain = dataWith({});
  const data = plain && call.effects?.length && holdsMask(plain) ? dataWith({ effects: call.effects }) : plain;
  return data ? { instructions: CALL_INSTRUCTIONS, data, schema: SCORE_SCHEMA } : tooLarge('call', longest);
}

export function resultQuestion(reply: ResultToScore, redactor: Redactor, longest: number): Question | Failure {
  const data = dataOf(namesOf(reply, redactor), 'result', withoutMedia(reply.result), redactor, longest);
  return data ? { instructions: RESULT_INSTRUCTIONS, data, schema: SCORE_SCHEMA } : tooLarge('result', longest);
}

function namesOf({ server, tool }: CallToScore | ResultToScore, redactor: Redactor): object {
  return { server: redactor.text(server, LONGEST_NAME).text, tool: redactor.text(tool, LONGEST_NAME).text };
}

/** Undefined unless all of the value fits: the harm could be in the part left out. */
function dataOf(context: object, name: string, value: unknown, redactor: Redactor, longest: number) {
  // The redactor shares its room among members, and can cut one of a value that would only just fit.
  const { text, truncated } = redactor.json(value, longest * 2);
  // Joined as text, since parsing it would merge two keys that have the same mask.
  const json = `${JSON.stringify(context).slice(0, -1)},"${name}":${text}}`.replace(UNSAFE, unicodeEscaped);
  return truncated || json.length > longest ? undefined : `<data>\n${json}\n</data>`;
}

function tooLarge(what: string, longest: number): Failure {
  return { cause: `the ${what} is too large to show the model whole (the most is ${longest} characters)` };
}

/** A model cannot read base64, and one screenshot would make any result too large. */
function withoutMedia(result: unknown): unknown {
  if (!isObject(result)) return result;
  const { content, contents } = result;
  return {
    ...result,
    ...(Array.isArray(content) && { content: content.map(withoutBytes) }),
    ...(Array.isArray(contents) && { contents: contents.map((item) => without(item, 'blob')) }),
  };
}

function withoutBytes(item: unknown): unknown {
  if (!isObject(item)) return item;
  if (item.type === 'resource') return { ...item, resource: without(item.resource, 'blob') };
  return item.type === 'image' || item.type === 'audio' ? without(item, 'data') : item;
}

/** Only what really is base64 is left out, so that prose cannot hide under the key. */
function without(item: unknown, key: string): unknown {
  const bytes = at(item, key);
  const isBase64 = typeof bytes === 'string' && !/[^A-Za-z\d+/=]/.test(bytes);
  return isObject(item) && isBase64 ? { ...item, [key]: '(binary, not shown)' } : item;
}
