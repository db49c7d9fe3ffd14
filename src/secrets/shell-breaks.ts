// Where a value gives way to a command. A mask that went further would hide that command from the judge and the person,
// but a password may hold `;` or `&` too, so an operator counts only where what follows it reads as a command.
import { endOf, type Search } from './spans.ts';

/** Programs that do harm with no argument, so that nothing else tells them from the end of a password. */
const LONE_PROGRAMS =
  'sh bash dash zsh ksh fish pwsh powershell cmd python python3 node perl ruby php env printenv reboot shutdown halt poweroff';

const PATH = String.raw`(?:~|\.{1,2})?/[\w.-]{1,64}(?:/[\w.-]{1,64}){0,8}`;
const PROGRAM = String.raw`(?:[a-z7][a-z\\_.-]{0,40}\d{0,3}(?:\.[a-z\d]{1,4})?|[A-Z][a-z]+-[A-Z][A-Za-z]+|\$\w{1,40}|${PATH})`;
const HAS_ARGUMENT = String.raw`[ \t]{1,8}(?![\s#]|\w{1,40}=(?!/))|\$\{?IFS`;

const SHELL_BREAK = [
  String.raw`\$\(|\$\{IFS|&&|\|\||[<>]\(|[;&|][ \t]`,
  String.raw`[;&|]\(?\\?${PROGRAM}(?:${HAS_ARGUMENT})`,
  String.raw`[;&|]\(?(?:${LONE_PROGRAMS.replaceAll(' ', '|')}|${PATH})(?![^\s"'\x60;&|)])`,
  String.raw`[;&|]\{[a-z]{2,40},`,
  String.raw`[<>]{1,2}(?:[ \t]|${PATH}|[\w-]{0,64}\.[a-z]{2,8}\b)`,
].join('|');

const BREAK = new RegExp(SHELL_BREAK, 'y');
export const OPERATORS = ';&|<>$';

/** A reply is run by nobody, so there the doubt goes to the secret. */
export function isBreakAt({ text, eager }: Search, index: number): boolean {
  return eager && OPERATORS.includes(text[index] ?? ' ') && endOf(BREAK, text, index) >= 0;
}

/** The end of the run at `start`, or the first break in it. `plain` reads the run, but stops at each of `OPERATORS`. */
export function endBeforeBreak(search: Search, plain: RegExp, start: number, stops = ''): number {
  const { text } = search;
  for (let end = endOf(plain, text, start); ; end = endOf(plain, text, end + 1)) {
    const next = text[end] ?? ' ';
    if (!OPERATORS.includes(next) || stops.includes(next) || isBreakAt(search, end)) return end;
  }
}
