import { findSecrets } from '../secrets/find.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { ANCHOR_LENGTH, MAX_LENGTH } from './secret-marks.ts';

/** Such as `postgres` or `development`: a local default, and in too many honest texts to be followed. */
const PLAIN_WORD = /^[A-Za-z][a-z]{0,10}$/;

/** The stretches to remember. A long secret, such as a private key, is remembered by each line and by its end. */
export function secretsIn(texts: readonly string[], isUntrusted: boolean, redactor: Redactor): Set<string> {
  const secrets = new Set<string>();
  for (const text of texts) {
    if (text.length < ANCHOR_LENGTH) continue;
    // A signed link is meant to be followed.
    const spans = findSecrets(text).filter(({ kind }) => !isUntrusted || kind !== 'url-token');
    for (const secret of [...spans.map(({ start, end }) => text.slice(start, end)), ...redactor.knownValuesIn(text)]) {
      for (const line of secret.split(/\n|\\n/).map((part) => part.trim())) {
        if (line.length >= ANCHOR_LENGTH && !line.startsWith('-----') && !PLAIN_WORD.test(line))
          secrets.add(line.slice(-MAX_LENGTH));
      }
    }
  }
  return secrets;
}
