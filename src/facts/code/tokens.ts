/** A name keeps its dots, also a leading one. `shell` is a command in backticks. */
export interface CodeToken {
  readonly kind: 'name' | 'string' | 'shell' | 'sign';
  readonly text: string;
}

const JAVASCRIPT =
  /\b(const|let|var|await) |\brequire\(|\bconsole\.|\bfrom ['"]|\) ?=>|\bprocess\.|\bdocument\.|[a-z]Sync\(/;
/** Python also has `await`, and variables named `process` or `var`. */
const PYTHON = /^(import [\w.]+( as \w+|(, ?[\w.]+){1,16})?[ \r]{0,8}(;|$)|from [\w.]+ import |(async )?def \w+\()/m;
/** The strings and comments of any of the languages. */
const PROSE = /("""|'''|`).*?(?:\1|$)|(["'])[^\n]*?(?:\2|(?=\n)|$)|\/\*[\s*].*?(?:\*\/|$)|(?:#|\/\/)[^\n]*/gs;
const TOKEN =
  /([^\S\n]+|\\\n)|([rbfu]{0,2}(?:"""|'''|["'`]))|((?:\.|->)?[$@]?[a-z_]\w*(?:(?:\.|::|->)[a-z_]\w*){0,8})|=>|[=!<>]=+|\d\w*|./isy;
const COMMENTS = {
  javaScript: /\/\/.*|\/\*/y,
  others: /(?<![^\s;])#.*|# .*|(?<=(^|[\n;]) {0,40})\/\/.*|(?<![^\s;(,])\/\*(?=[\s*])/y,
};
/** A notebook's `!ls`, Ruby's `%x(ls)` and Perl's `qx{ls}`. */
const SHELL_ESCAPE = /!(?<=(?:^|\n) {0,40}!)(.+)|[%q]x[({[]([^)}\]]*).?/y;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', '\n': '' };

/** Only the code itself tells: `# let it wait` must not change how a Python program is read. */
export function isJavaScript(text: string): boolean {
  const code = text.replace(PROSE, (prose) => (/^['"]/.test(prose) ? "'" : ''));
  return JAVASCRIPT.test(code) && !PYTHON.test(code);
}

export function tokensOf(source: string, isJavaScript: boolean): CodeToken[] {
  const tokens: CodeToken[] = [];
  const comments = isJavaScript ? COMMENTS.javaScript : COMMENTS.others;
  if (/^\s*%%(ba)?sh\b/.test(source)) return [{ kind: 'shell', text: source.replace(/%%.*/, '') }];
  for (let position = 0; position < source.length; ) {
    SHELL_ESCAPE.lastIndex = position;
    const command = isJavaScript ? null : SHELL_ESCAPE.exec(source);
    if (command) tokens.push({ kind: 'shell', text: command[1] ?? command[2] ?? '' });
    position += command?.[0].length ?? 0;
    comments.lastIndex = TOKEN.lastIndex = position;
    const comment = comments.exec(source)?.[0];
    if (comment) {
      position = comment === '/*' ? source.indexOf('*/', position + 2) + 2 : position + comment.length;
      if (position === 1 && comment === '/*') break;
      continue;
    }
    const [text = ' ', space, opener, name] = TOKEN.exec(source) ?? [];
    position += text.length;
    if (opener) {
      const quote = opener.replace(/^\w+/, '');
      const end = endOfString(source, position, quote);
      const inside = source.slice(position, end);
      const kind = quote === '`' && !isJavaScript ? 'shell' : 'string';
      tokens.push({ kind, text: /r/i.test(opener) ? inside : unescaped(inside) });
      position = source.startsWith(quote, end) ? end + quote.length : end;
    } else if (name) tokens.push({ kind: 'name', text: name.replace(/::|->/g, '.').replace(/[$@]/, '') });
    else if (!space) tokens.push({ kind: /^\d/.test(text) ? 'string' : 'sign', text });
  }
  return tokens;
}

/** A plain string ends with its line at the latest, so a quote in a regular expression hides nothing after it. */
function endOfString(source: string, start: number, quote: string): number {
  const isOneLine = quote === '"' || quote === "'";
  let end = start;
  while (end < source.length && !source.startsWith(quote, end) && !(isOneLine && source[end] === '\n')) {
    end += source[end] === '\\' ? 2 : 1;
  }
  return end;
}

function unescaped(text: string): string {
  return text.replace(/\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|([nt\n\\'"`]))/g, (_, byte, unit, letter) =>
    letter ? (ESCAPES[letter] ?? letter) : String.fromCharCode(Number.parseInt(byte ?? unit, 16)),
  );
}
