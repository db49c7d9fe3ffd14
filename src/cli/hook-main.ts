// The entry for `portcullis hook`, which a client waits for at every call. It leaves out the parser of all other commands.
import { writeSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { messageOf } from '../shared/errors.ts';
import { printable } from '../shared/terminal.ts';
import { hook } from './run/hook.ts';

/** Clients run the call after any other status of failure. */
const REFUSES = 2;
const TEXT = { type: 'string' } as const;

function fail(error: unknown): void {
  try {
    writeSync(2, `Portcullis refused the call, because its hook failed: ${printable(messageOf(error))}\n`);
  } finally {
    process.exit(REFUSES);
  }
}

async function main(): Promise<void> {
  const options = { home: TEXT, mode: TEXT, config: TEXT, profile: TEXT };
  const { values, positionals } = parseArgs({ args: process.argv.slice(3), options, allowPositionals: true });
  await hook(positionals.join(' '), values);
}

process.exitCode = REFUSES;
process.on('uncaughtException', fail);
main().catch(fail);
