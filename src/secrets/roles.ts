// Secrets that are known only by what they are used for. They are looked for in what we store and show, which is
// bounded, and not in replies.
import { secretsInScript } from './command-lines.ts';
import { readInserts } from './inserts.ts';
import { takeLiteral } from './literals.ts';
import { readPhrases } from './phrases.ts';
import type { Search } from './spans.ts';

const SHORTEST = 8;

export function readRoles(search: Search): void {
  const { text, found } = search;
  if (text.length < SHORTEST) return;
  const lowerCase = text.toLowerCase();
  for (const span of secretsInScript(text)) found.push(span);
  readPhrases(search, lowerCase);
  if (lowerCase.includes('value') && /in(?:to|sert)\s/.test(lowerCase)) readInserts(search);
  if (text.includes('kind: Secret')) readManifests(search);
}

/** Every value in the data of a Kubernetes Secret, in YAML. */
function readManifests(search: Search): void {
  let position = 0;
  for (const manifest of search.text.split(/^(?=---)/m)) {
    let dataIndent: number | undefined;
    const lines = /^ *kind: Secret\r?$/m.test(manifest) ? manifest.matchAll(/^( *)(?:([\w.-]+): *)?(.*)/dgm) : [];
    for (const { 1: indent = '', 2: key, 3: value = '', indices } of lines) {
      if (dataIndent === undefined || indent.length <= dataIndent) {
        dataIndent = key === 'data' || key === 'stringData' ? indent.length : undefined;
      } else if (key !== undefined && !/^[|>][+-]?$/.test(value)) {
        const [start, end] = indices?.[3] ?? [0, 0];
        const quote = Number(/^(["']).*\1$/.test(value));
        takeLiteral(search, { start: position + start + quote, end: position + end - quote });
      }
    }
    position += manifest.length;
  }
}
