// The values of an SQL INSERT that go into a column with a secret name, or beside the name of a secret setting.
// With no columns named, those that look like a password in a table of accounts.
import { quotedAt, type Range, takeLiteral } from './literals.ts';
import { isSecretName, strengthOf } from './names.ts';
import { endOf, type Search } from './spans.ts';
import { looksLikePassword } from './values.ts';

const HEAD =
  /\b(?:into|insert)\s{1,40}([^\s()]{1,200})(?:\s{0,40}\(([^()]{1,2000})\)\s{0,40}|\s{1,40})values?\s{0,40}(?=\()/gi;
const ACCOUNTS = /user|account|admin|login|member|customer|employee|staff|auth|cred|secret|token|passw|key/i;
const PLAIN = /[^()"'\\,]*/y;
const NEXT_ROW = /\s{0,80},\s{0,80}(?=\()/y;

export function readInserts(search: Search): void {
  const { text } = search;
  HEAD.lastIndex = 0;
  for (let head = HEAD.exec(text); head; head = HEAD.exec(text)) {
    const columns = head[2]?.split(',').map((column) => column.replace(/\W/g, '')) ?? [];
    const isGuessed = columns.length === 0 && ACCOUNTS.test(head[1] as string);
    const isSecret = columns.map(isSecretName);
    const nameAt = columns.findIndex((column) => /(?:name|key)$/i.test(column));
    const valueAt = columns.findIndex((column) => /value$/i.test(column));
    for (let start = HEAD.lastIndex; start >= 0; start = endOf(NEXT_ROW, text, HEAD.lastIndex)) {
      const { cells, end } = rowAt(text, start);
      const textIn = (column: number): string => text.slice(cells.get(column)?.start ?? 0, cells.get(column)?.end ?? 0);
      for (const [column, cell] of cells) {
        const isSetting =
          columns.length > 0
            ? column === valueAt && isSecretName(textIn(nameAt))
            : /^[\w.-]+$/.test(textIn(column - 1)) && strengthOf(textIn(column - 1)) === 'sure';
        if (isSecret[column] || isSetting || (isGuessed && looksLikePassword(textIn(column))))
          takeLiteral(search, cell);
      }
      HEAD.lastIndex = end;
    }
  }
}

/** The first string in each cell, as the password is in `crypt('...', gen_salt('bf'))`. */
function rowAt(text: string, opening: number): { cells: Map<number, Range>; end: number } {
  const cells = new Map<number, Range>();
  let [position, depth, column] = [opening, 0, 0];
  while (position < text.length) {
    const quoted = quotedAt(text, position);
    const earlier = cells.get(column);
    // A doubled quote goes on with the same string.
    if (quoted && (!earlier || earlier.end + 1 === position))
      cells.set(column, { ...quoted, ...(earlier && { start: earlier.start }) });
    if (text[position] === '(') depth++;
    else if (text[position] === ',' && depth === 1) column++;
    else if (text[position] === ')' && --depth === 0) return { cells, end: position + 1 };
    position = endOf(PLAIN, text, quoted?.after ?? position + 1);
  }
  return { cells, end: text.length };
}
