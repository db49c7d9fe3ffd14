import { unescape as percentDecoded } from 'node:querystring';
import { wordSet } from '../shared/words.ts';
import { NOWHERE, type Place, placeAfter, placeUnder, secretsAt } from './fields.ts';
import { isSecretName } from './names.ts';

/** A shorter value, masked wherever it occurs, would take honest text with it. */
const SHORTEST = 6;
/** Defaults that everyone knows, and that are also ordinary words. */
const COMMON = wordSet('password secret postgres example enabled disabled default required optional bearer');
const PATH = /^(?:~?\.{0,2}\/[\w.-]+\/[\w./ -]*\.\w{2,5}|\/(?:home|Users|etc|run|tmp|var|usr|opt)\/.*|[A-Z]:\\.*)$/;

/** The secrets that a server is started with: whole values, and parts such as the password in `DATABASE_URL`. */
export function secretValuesOf(environment: NodeJS.ProcessEnv, commandLine: readonly string[]): string[] {
  const values = Object.entries(environment).flatMap(([name, value = '']) => partsOf(value, placeUnder(name, NOWHERE)));
  let place = NOWHERE;
  const argumentValues = commandLine.flatMap((argument) => {
    const here = place;
    place = placeAfter(argument, here, NOWHERE);
    // An argument is one word, so `--password=a b` gives all that follows the `=`.
    const [, flag, value] = /^(--?[\w-]+)=(.*)$/s.exec(argument) ?? [];
    return flag && value && isSecretName(flag) ? partsOf(value, placeUnder(flag, NOWHERE)) : partsOf(argument, here);
  });
  return [...new Set([...values, ...argumentValues])].filter(isDistinctive);
}

/** Whether a secret can be masked wherever it occurs. */
export function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST && !COMMON.has(value.toLowerCase()) && !PATH.test(value);
}

/** The ways a known value is written inside other text: as it is, in a URL, and in JSON. */
export function spellingsOf(value: string): string[] {
  const escaped = JSON.stringify(value).slice(1, -1);
  return [value, escaped, encodeURIComponent(Buffer.from(value).toString())];
}

function partsOf(value: string, place: Place): string[] {
  const spans = [...secretsAt(value, place, true, []), ...secretsAt(value, NOWHERE, true, [])];
  return spans.flatMap(({ start, end }) => [value.slice(start, end), percentDecoded(value.slice(start, end))]);
}
