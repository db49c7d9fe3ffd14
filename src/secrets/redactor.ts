import { boundedJson } from './bounded-json.ts';
import { excerpt, type Redacted } from './excerpt.ts';
import { NOWHERE } from './fields.ts';
import { secretsInJson } from './json-spans.ts';
import { isDistinctive, spellingsOf } from './known-values.ts';
import { masked } from './spans.ts';

export type { Redacted };

/** Each known value is one more pass over a text. */
const MOST_OF_A_CALL = 32;

/** Masks what looks like a secret, and the values that are known to be secret. */
export class Redactor {
  #known: readonly string[] = [];

  constructor(knownValues: Iterable<string> = []) {
    this.learn(knownValues);
  }

  /** For secrets that come later, such as a renewed token. */
  learn(values: Iterable<string>): void {
    this.#known = [...new Set([...this.#known, ...[...values].filter(Boolean).flatMap(spellingsOf)])];
  }

  /** Text for the log, of at most `limit` characters. A value under a secret name is masked however weak it is. */
  text(text: string, limit = Number.POSITIVE_INFINITY): Redacted {
    return excerpt(text, limit, NOWHERE, this.#known);
  }

  /** A JSON value for the log, as valid JSON of about `limit` characters at most. Its cost depends on the limit. */
  json(value: unknown, limit: number): Redacted {
    return boundedJson(value, limit, this.#known);
  }

  /**
   * One that also knows the secrets in a call's arguments, for the evidence and the result that repeat them. It is for
   * that call alone: were they learnt, a model could hide any text of a later call by first passing it as a password.
   */
  forCall(callArguments: unknown, limit: number): Redactor {
    const taken: string[] = [];
    boundedJson(callArguments, limit, [], taken);
    const redactor = new Redactor([...new Set(taken)].filter(isDistinctive).slice(0, MOST_OF_A_CALL));
    redactor.#known = [...redactor.#known, ...this.#known];
    return redactor;
  }

  knownValuesIn(text: string): string[] {
    return this.#known.filter((value) => text.includes(value));
  }

  /**
   * Valid JSON text for a client, with the secrets in its string values masked and every other byte as it was; undefined
   * where it holds none. Code, templates and sample values pass.
   */
  maskJsonText(jsonText: string): string | undefined {
    const spans = secretsInJson(jsonText, this.#known);
    return spans.length === 0 ? undefined : masked(jsonText, spans);
  }
}
