// The values of an SQL INSERT that go into a column with a secret name, or beside the name of a secret setting.
import { quotedAt, type Range, takeLiteral } from './literals.ts';
import { isSecretName } from './names.ts';
import { endOf, type Search } from './spans.ts';

const HEAD = /\binto\s{1,40}[^\s()]{1,200}\s{0,40}\(([^()]{1,2000})\)\s{0,40}values\s{0,40}(?=\()/gi;
const PLAIN = /[^()"'\\,]*/y;
const NEXT_ROW = /\s{0,80},\s{0,80}(?=\()/y;

export function readInserts(search: Search): void {
  const { text } = search;
  HEAD.lastIndex = 0;
  for (let head = HEAD.exec(text); head; head = HEAD.exec(text)) {
    const columns = (head[1] as string).split(',').map((column) => column.replace(/\W/g, ''));
    const isSecret = columns.map(isSecretName);
    const nameAt = columns.findIndex((column) => /(?:name|key)$/i.test(column));
    const valueAt = columns.findIndex((column) => /value$/i.test(column));
    for (let start = HEAD.lastIndex; start >= 0; start = endOf(NEXT_ROW, text, HEAD.lastIndex)) {
      const { cells, end } = rowAt(text, start);
      const name = cells.get(nameAt);
      const isSetting = name !== undefined && isSecretName(text.slice(name.start, name.end));
      for (const [column, cell] of cells) {
        if (isSecret[column] || (isSetting && column === valueAt)) takeLiteral(search, cell);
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
