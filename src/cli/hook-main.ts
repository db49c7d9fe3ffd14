// The entry for `portcullis hook`, which a client waits for at every call. It leaves out the parser of all other commands.
import { parseArgs } from 'node:util';
import { messageOf } from '../shared/errors.ts';
import { printable } from '../shared/terminal.ts';

/** Clients run the call after any other status of failure. */
const REFUSES = 2;
const TEXT = { type: 'string' } as const;

function fail(error: unknown): void {
  process.stderr.write(`Portcullis refused the call, because its hook failed: ${printable(messageOf(error))}\n`, () =>
    process.exit(REFUSES),
  );
}

async function main(): Promise<void> {
  const options = { home: TEXT, mode: TEXT, config: TEXT, profile: TEXT };
  const { values, positionals } = parseArgs({ args: process.argv.slice(3), options, allowPositionals: true });
  // Loaded here, so that a SQLite binding which cannot be loaded refuses too.
  await (await import('./run/hook.ts')).hook(positionals.join(' '), values);
}

process.exitCode = REFUSES;
process.on('uncaughtException', fail);
main().catch(fail);
