// The secrets of a command line, by the role that its program gives them.
import { inInput } from './command-input.ts';
import { isSecretName } from './names.ts';
import { INPUT_FLAG, ROLES, type Role, RUNNERS, WITH_USER } from './program-roles.ts';
import { type Command, readScript, type Word } from './shell-words.ts';
import type { SecretSpan } from './spans.ts';
import { isSecretValue } from './values.ts';
import { type Part, partOf, programOf } from './word-parts.ts';

const DEEPEST = 4;
const NONE: readonly Role[] = [];
const FLAG = /^-.|^\/[a-z]+(?::|$)/;
const MARKED_SECRET = /(?:^|=)SecureString$|^--(?:masked|sensitive)$|^secrets?\/|^http-basic\.|pass$/i;
/** A variable, a file or the standard input: it says where the secret is. */
const POINTER = /^\$\w*$|^@[\w./-]+\.\w{2,4}$|^fileb?:|^(?:~|\.{1,2})\/|^\/[a-z.]+\/[\w./-]*$/;

/** Finds the programs of a text. One pattern of all their names would take a millisecond to compile, in every hook. */
const NAME = /(?<![\w.-])[\w-]{2,24}(?=[\s"')]|\.exe|@|$)/g;

let roles: Map<string, Role[]> | undefined;

function rolesOf(program: string): readonly Role[] {
  if (!roles) {
    roles = new Map();
    for (const role of ROLES) {
      for (const name of (role[0].split(' ', 1)[0] as string).split('|'))
        roles.set(name, (roles.get(name) ?? []).concat([role]));
    }
  }
  return roles.get(program) ?? NONE;
}

/** Spares most texts the shell's reader. */
function mayHoldSecret(text: string): boolean {
  const mayApply = ([needs]: Role): boolean => {
    const need = needs.split(' ', 2)[1] ?? '';
    return (
      /^[-?]/.test(need) || need.split('|').some((word) => text.includes(word) || text.includes(word.toUpperCase()))
    );
  };
  if (hasInputFlag(text) || (text.includes(' -p') && / --?u/.test(text))) return true;
  const programs = new Set(text.match(NAME)?.filter((name) => rolesOf(name) !== NONE));
  return [...programs].some((name) => rolesOf(name).some(mayApply));
}

function hasInputFlag(text: string): boolean {
  return (text.includes('stdin') || text.includes('--with-')) && INPUT_FLAG.test(text);
}

/** In a script, and in the scripts that it quotes. */
export function secretsInScript(text: string, depth = 0): SecretSpan[] {
  if (depth === DEEPEST || !text.includes(' ') || !mayHoldSecret(text)) return [];
  const { commands, inner } = readScript(text);
  const quoted = inner.flatMap((word) => secretsInScript(word.text, depth + 1).map((span) => ({ ...span, word })));
  return [...commands.flatMap(secretsOf), ...quoted].map(({ word: { offsets }, start, end }) => {
    return { start: offsets[start] as number, end: (offsets[end - 1] as number) + 1, kind: 'password' };
  });
}

export function secretsOf(command: Command): Part[] {
  const { words } = command;
  const fed = words.some(({ text }) => hasInputFlag(text)) ? inInput(command, false, undefined) : [];
  const parts = fed.concat(inRole(WITH_USER, command, 0));
  const first = words.findIndex(({ text }) => !/^\w+=|^\$\w+$/.test(text));
  const isRunner = RUNNERS.has(programOf(words[first]));
  const seen = new Set<string>();
  for (let index = first; index === first || (isRunner && index < words.length); index++) {
    const program = programOf(words[index]);
    if (seen.has(program)) continue;
    seen.add(program);
    for (const role of rolesOf(program)) for (const part of inRole(role, command, index)) parts.push(part);
  }
  return parts.filter(({ word, start, end }) => {
    const value = word.text.slice(start, end);
    return !POINTER.test(value) && isSecretValue(value, 'sure', true);
  });
}

function inRole([needs, places, part]: Role, command: Command, program: number): Part[] {
  const words = command.words.slice(program + 1);
  const operands = operandsAfter(needs.split(' '), words);
  if (!operands) return [];
  return places.split(' ').flatMap((place) => {
    if (place.startsWith('<')) return inInput(command, place === '<1', part);
    if (!place.startsWith('#')) return words.flatMap((word, index) => flagValue(place, word, words[index + 1], part));
    const runs: Word[][] = [[]];
    for (const word of operands) FLAG.test(word.text) ? runs.push([]) : runs.at(-1)?.push(word);
    // Which flags take a value is not known, so the operands are taken to be the longest run of other words.
    const longest = runs.reduce((most, { length }) => Math.max(most, length), Number(place.slice(1)));
    const chosen = place === '#*' ? runs.flat() : runs.flatMap((run) => run[longest - 1] ?? []);
    return chosen.flatMap((word) => partOf(word, 0, word.text.length, part));
  });
}

/** The words after the subcommands, if the command has all that it needs. */
function operandsAfter(needs: readonly string[], words: readonly Word[]): Word[] | undefined {
  const isFlag = (index: number): boolean => words[index]?.text.startsWith('-') === true;
  let next = 0;
  for (const need of needs.slice(1)) {
    const choices = need.split('|');
    const meets = ({ text }: Word): boolean => {
      if (need === '?') return isSecretName(text) || MARKED_SECRET.test(text);
      return choices.some((choice) => (choice[0] === '-' ? hasFlag(text, choice) : text.toLowerCase() === choice));
    };
    let index = next;
    const isFree = need === '?' || (need[0] === '-' && !RUNNERS.has(needs[0] as string));
    while (index < words.length && !meets(words[index] as Word)) {
      // Only flags and their values stand before a subcommand. Past those, a runner's flag is another program's.
      if (!isFree && !isFlag(index) && !isFlag(index - 1)) return undefined;
      index++;
    }
    if (index === words.length) return undefined;
    if (need !== '?' && need[0] !== '-') next = index + 1;
  }
  return words.slice(next);
}

function hasFlag(text: string, flag: string): boolean {
  return text === flag || (flag.length === 2 && /^-[a-z]{2,5}$/i.test(text) && text.includes(flag[1] as string));
}

function flagValue(flag: string, word: Word, next: Word | undefined, part: RegExp | undefined): Part[] {
  const { text } = word;
  if (text === flag) return next && !/^--?[a-z-]+$/.test(next.text) ? partOf(next, 0, next.text.length, part) : [];
  if (text.startsWith(`${flag}=`)) return partOf(word, flag.length + 1, text.length, part);
  // Not `-key` for `-k`.
  const isAttached = flag.length === 2 && text.startsWith(flag) && !/^-[a-z_-]+$/.test(text);
  return isAttached ? partOf(word, 2, text.length, part) : [];
}
