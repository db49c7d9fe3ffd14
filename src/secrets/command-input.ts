import type { Command, Word } from './shell-words.ts';
import { type Part, partOf, programOf } from './word-parts.ts';

const MOST_FILTERS = 3;
/** An interpreter that is given no script, or the shell of `sudo -s`. */
const READS_COMMANDS =
  /(?:^| )(?:(?:ba|da|z|k|fi|pw)?sh|python3?|node|perl|ruby|php|su)(?: -|$)|^sudo .*-[a-zA-Z]{0,3}[si]$/;

/** The lines that a command reads from its standard input, where the script spells them out. */
export function inInput(command: Command, isFirstLine: boolean, part: RegExp | undefined): Part[] {
  const names = command.words.map(programOf);
  // What an interpreter reads may be run, and has to stay in sight.
  const mayRun = !names.includes('-c') && READS_COMMANDS.test(names.join(' '));
  const parts: Part[] = [];
  for (const words of sourcesOf(command, 0)) {
    for (const word of words) {
      for (const { 0: line, index } of word.text.matchAll(/(?<=^|\n|\\n).+?(?=$|[\r\n]|\\n)/g)) {
        if (mayRun && (words.length > 1 || /\s/.test(line))) continue;
        parts.push(...partOf(word, index, index + line.length, part));
        if (isFirstLine && index + line.length < word.text.length) return parts;
      }
    }
    if (isFirstLine) break;
  }
  return parts;
}

/** The words of each here-string, here-document and `echo` that feeds it. */
function sourcesOf({ input, upstream }: Command, depth: number): Word[][] {
  const piped = upstream.flatMap((producer) => {
    const names = producer.words.map(programOf);
    const at = names.findIndex((name) => /^(?:echo|printf|yes|Write-Output)$/.test(name));
    if (at < 0)
      return depth < MOST_FILTERS && /^(?:cat|base64|tr|tee)$/.test(names[0] ?? '')
        ? sourcesOf(producer, depth + 1)
        : [];
    const words = producer.words.slice(at + 1).filter(({ text }) => !/^-(?:[neE]+|-)$/.test(text));
    return [names[at] === 'printf' && words.length > 1 ? words.slice(1) : words];
  });
  return [...input.map((word) => [word]), ...piped];
}
