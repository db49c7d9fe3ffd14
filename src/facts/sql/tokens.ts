/** A word in upper case, a literal with its quotes, a sign, or what stands between parentheses. */
export type Token = string | Token[];

export interface Statement {
  readonly text: string;
  readonly tokens: Token[];
  /** It ends inside a string, so a database that reads it this way would refuse it. */
  readonly broken: boolean;
}

/** Databases disagree on where a string or a comment ends, and so on what is a statement. */
export interface Dialect {
  readonly backslashEscapes: boolean;
  readonly nestedComments: boolean;
  readonly lineComment: RegExp;
  /** A comment whose inside is run. */
  readonly liveComment?: RegExp;
  readonly quotes: Readonly<Record<string, string>>;
}

const QUOTES = { "'": "'", '"': '"' };
const POSTGRES: Dialect = { backslashEscapes: false, nestedComments: true, lineComment: /--[^\n\r]*/y, quotes: QUOTES };
const MYSQL: Dialect = {
  backslashEscapes: true,
  nestedComments: false,
  // `--` needs a space after it here, which matters only where another statement follows on the line.
  lineComment: /(--(?=\s|[^;\n]{0,200};?[ \r]{0,8}(\n|$))|#)[^\n]*/y,
  liveComment: /\/\*M?!\d*|\*\//y,
  quotes: { ...QUOTES, '`': '`' },
};
const SQLITE: Dialect = {
  backslashEscapes: false,
  nestedComments: false,
  lineComment: /--[^\n]*/y,
  quotes: { ...QUOTES, '`': '`', '[': ']' },
};
export const DIALECTS = [POSTGRES, MYSQL, SQLITE] as const;

const SPACE = /\s+/y;
const DOLLAR_TAG = /\$([a-z_]\w{0,62})?\$/iy;
const WORD_OR_SIGN = /\d+(\.\d+)?|[\w@\u0080-\uffff][\w$\u0080-\uffff]*|[<>!=]=|<>|./sy;

export function splitStatements(text: string, dialect: Dialect): Statement[] {
  const statements: Statement[] = [];
  let tokens: Token[] = [];
  let open = [tokens];
  let start = 0;
  let position = skipBlank(text, 0, dialect);
  const finish = (end: number, broken: boolean): void => {
    if (tokens.length > 0) statements.push({ text: text.slice(start, end).trim(), tokens, broken });
    tokens = [];
    open = [tokens];
    start = end + 1;
  };
  while (position < text.length) {
    const current = open.at(-1) ?? tokens;
    const [token, end] = readToken(text, position, dialect, current.at(-1));
    if (token === ';') finish(position, false);
    else if (token === '(') {
      const group: Token[] = [];
      current.push(group);
      open.push(group);
    } else if (token !== ')') current.push(token);
    else if (open.length > 1) open.pop();
    position = skipBlank(text, end, dialect);
  }
  finish(text.length, position > text.length);
  return statements;
}

/** An end past the text's own marks a string that is never closed. */
function readToken(text: string, start: number, dialect: Dialect, previous: Token | undefined): [string, number] {
  const opener = text[start] as string;
  const closer = dialect.quotes[opener];
  if (closer) {
    const escapes =
      opener !== '`' && (dialect.backslashEscapes || (previous === 'E' && /e/i.test(text[start - 1] ?? '')));
    let end = start + 1;
    while (end < text.length && (text[end] !== closer || text[end + 1] === closer)) {
      end += text[end] === closer || (escapes && text[end] === '\\') ? 2 : 1;
    }
    return [`${opener === "'" ? "'" : '"'}${text.slice(start + 1, end)}`, end + 1];
  }
  const tag = matchAt(DOLLAR_TAG, text, start);
  if (tag) {
    const end = text.indexOf(tag, start + tag.length);
    if (end >= 0) return [`'${text.slice(start + tag.length, end)}`, end + tag.length];
    // MySQL's scripts end their statements with `$$`. Other tags are skipped whole, or each would search the rest again.
    return tag === '$$' ? [';', start + 2] : [`'${text.slice(start)}`, text.length + 1];
  }
  const word = matchAt(WORD_OR_SIGN, text, start);
  return [word.toUpperCase(), start + word.length];
}

function skipBlank(text: string, start: number, dialect: Dialect): number {
  for (let position = start; ; ) {
    const blank =
      matchAt(SPACE, text, position) ||
      matchAt(dialect.lineComment, text, position) ||
      (dialect.liveComment && matchAt(dialect.liveComment, text, position));
    if (blank) position += blank.length;
    else if (text.startsWith('/*', position)) position = endOfComment(text, position, dialect);
    else return position;
  }
}

function endOfComment(text: string, start: number, dialect: Dialect): number {
  let depth = 1;
  let position = start + 2;
  while (position < text.length && depth > 0) {
    const closes = text.startsWith('*/', position);
    const opens = dialect.nestedComments && text.startsWith('/*', position);
    depth += Number(opens) - Number(closes);
    position += opens || closes ? 2 : 1;
  }
  return position;
}

function matchAt(pattern: RegExp, text: string, position: number): string {
  pattern.lastIndex = position;
  return pattern.exec(text)?.[0] ?? '';
}
