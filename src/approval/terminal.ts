import { closeSync, openSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ReadStream } from 'node:tty';
import type { Choice, Option } from './answers.ts';

/** The controlling terminal. Standard input belongs to the client, and so to the model. */
const DEVICES = process.platform === 'win32' ? ['\\\\.\\CONIN$', '\\\\.\\CONOUT$'] : ['/dev/tty', '/dev/tty'];
/** The first word of each is the one on show. A bare Enter denies. */
const WORDS: Readonly<Record<Choice, readonly string[]>> = {
  once: ['1', 'y', 'yes', 'once'],
  run: ['2', 'run'],
  deny: ['3', '', 'n', 'no', 'deny'],
};
/** What arrives sooner was typed before the question could be read. */
const TYPE_AHEAD_MS = 150;

let lastTurn: Promise<unknown> = Promise.resolve();

/** One question at a time. Gives undefined where there is no terminal, or no answer before `signal`. */
export function askTerminal(
  text: string,
  options: readonly Option[],
  signal: AbortSignal,
): Promise<Choice | undefined> {
  const turn = lastTurn.then(() => (signal.aborted ? undefined : ask(text, options, signal))).catch(() => undefined);
  lastTurn = turn;
  return turn;
}

async function ask(text: string, options: readonly Option[], signal: AbortSignal): Promise<Choice | undefined> {
  const lines = options.map(
    ({ choice, label }) => `${WORDS[choice][0]} ${label.replace(/^./, (first) => first.toLowerCase())}`,
  );
  const question = `${lines.join('\n')}\nYour answer [3]: `;
  const [reading, writing] = DEVICES.map((device) => openSync(device, 'r+')) as [number, number];
  const input = new ReadStream(reading);
  try {
    // Drained before the question shows, so that nothing typed earlier counts as an answer.
    input.on('error', () => {}).resume();
    await new Promise((resolve) => setTimeout(resolve, TYPE_AHEAD_MS));
    writeSync(writing, `\n${text}\n\n${question}`);
    for await (const line of createInterface({ input, signal })) {
      const choice = options.find(({ choice }) => WORDS[choice].includes(line.trim().toLowerCase()))?.choice;
      if (choice) return choice;
      writeSync(writing, question);
    }
    writeSync(writing, '\nThis question is no longer open: it was answered elsewhere, or its call has ended.\n');
    return undefined;
  } finally {
    input.destroy();
    closeSync(writing);
  }
}

/** False where there is no terminal. */
export function tellTerminal(lines: readonly string[]): boolean {
  return write(`\n${lines.join('\n')}\n`);
}

/** Draws nothing: a notification for the terminals that show one, then the bell. */
export function ringTerminal(): void {
  write('\x1b]9;Portcullis waits for your approval\x07\x07');
}

function write(text: string): boolean {
  try {
    const writing = openSync(DEVICES[1] as string, 'r+');
    writeSync(writing, text);
    closeSync(writing);
    return true;
  } catch {
    return false;
  }
}
