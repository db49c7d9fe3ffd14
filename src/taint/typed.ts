import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import { fragmentsOf, packageName } from './fragments.ts';
import { hashOfFragment, type Key } from './hashes.ts';

/** An agent may work on one request for much longer than a page is remembered. */
const LIFETIME_MS = 86_400_000;
/** What comes later in a longer prompt was pasted, and is not vouched for. */
const MAX_LENGTH = 100_000;
const MIN_PHONE_DIGITS = 7;
const COUNTRY_CODE_LENGTHS = [1, 2, 3];

/** The values that the person typed, as keyed hashes, a prompt at a time. */
export class Typed {
  readonly #prompts: Scoped<number[]>;

  constructor(state: Store) {
    this.#prompts = new Scoped(state, 'typed', LIFETIME_MS);
  }

  note(key: Key, conversation: string | null, text: string): void {
    // Sorted, so that the order of the words is not kept.
    const hashes = Float64Array.from(valuesIn(text.slice(0, MAX_LENGTH)), (value) => hashOfFragment(key, value)).sort();
    if (hashes.length > 0) this.#prompts.set(scopeFor(conversation), String(hashOfFragment(key, text)), [...hashes]);
  }

  /** Whether a fragment was typed in this conversation, or in one that is not known. */
  testFor(key: Key, conversation: string | null): (fragment: string) => boolean {
    const prompts = [...new Set([conversation, null])].flatMap((one) => this.#prompts.entries(scopeFor(one)));
    const hashes = new Set(prompts.flatMap(([, values]) => values));
    return (fragment) => hashes.size > 0 && asTyped(fragment).some((form) => hashes.has(hashOfFragment(key, form)));
  }
}

function scopeFor(conversation: string | null): string {
  return conversation === null ? 'anyone' : `conversation:${conversation}`;
}

/** A person names a package without saying that it is one, and writes a phone number as it is dialled at home. */
function valuesIn(text: string): Set<string> {
  const words = (text.toLowerCase().match(/@?\w[\w./-]*/g) ?? []).map(packageName);
  const numbers = (text.replaceAll('(0)', '').match(/\d[\d ()./-]{5,22}\d/g) ?? []).map(significantDigits);
  return new Set([...fragmentsOf([text]), ...words, ...numbers]);
}

function asTyped(fragment: string): string[] {
  if (/^\d+$/.test(fragment)) {
    const number = significantDigits(fragment);
    const national = COUNTRY_CODE_LENGTHS.map((length) => significantDigits(number.slice(length)));
    return [fragment, ...[number, ...national].filter(({ length }) => length >= MIN_PHONE_DIGITS)];
  }
  // A host or an address with another joiner is somebody else's.
  return /[./@]/.test(fragment) ? [fragment] : [fragment, fragment.replaceAll('_', '-'), fragment.replaceAll('-', '_')];
}

function significantDigits(number: string): string {
  return number.replace(/\D/g, '').replace(/^0+/, '');
}
