// Controls start terminal escapes; format characters reorder or hide text; the rest forge a new line.
const UNPRINTABLE = String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]`;
const PLAIN = /^[ -~]*$/;
const SHORT_FORMS: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const MAX_BACKLOG_BYTES = 2 ** 20;

/** One line that a terminal shows as it is, with every invisible character spelled out. */
export function printable(text: string): string {
  // Unicode's tables take longer to compile than a hook takes to decide.
  if (PLAIN.test(text)) return text;
  return text.replace(
    new RegExp(UNPRINTABLE, 'gu'),
    (found) => SHORT_FORMS[found] ?? `\\u{${found.codePointAt(0)?.toString(16)}}`,
  );
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

export function localTime(time: number | string): string {
  // Swedish happens to write dates as ISO 8601 does.
  return new Date(time).toLocaleString('sv');
}

/** Tells the person. Standard output may belong to the protocol, so this never uses it. */
export function warn(text: string): void {
  writeErrorLine(`portcullis: ${text}`);
}

/** While nobody reads standard error, lines are dropped rather than left to fill our memory. */
export function writeErrorLine(text: string): void {
  if (process.stderr.writableLength < MAX_BACKLOG_BYTES) process.stderr.write(`${printable(text)}\n`);
}
