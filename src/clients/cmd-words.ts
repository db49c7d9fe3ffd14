// On Windows, Cline's command line tool hands an entry's words to cmd.exe without quotes, while its extension, which
// reads the same file, adds its own. No quoting suits both, so the words that we add must need none.
import type { JsonObject } from '../shared/json.ts';
import { isWebAddress } from '../shared/web-address.ts';
import { wrappedBody } from './bodies.ts';
import { type Entry, wrapperOf } from './entry.ts';
import { withPathMoved } from './secrets.ts';
import type { Client } from './table.ts';

export const UNQUOTED =
  "on Windows the client would split the wrapper's words at a space or a sign. Install Portcullis globally, with a home whose path has neither";

export function goesThroughCmd({ joinsWords }: Client, platform: NodeJS.Platform): boolean {
  return platform === 'win32' && joinsWords === true;
}

export function isOneWordInCmd(word: string): boolean {
  return !/[\s"&|<>^%]/.test(word);
}

/** A wrapped entry in such words, or undefined where there are none. A program's own words stay as they were. */
export function forCmd(entry: Entry): JsonObject | undefined {
  const wrapper = wrapperOf(entry);
  if (!wrapper) return undefined;
  const flags = wrapper.flags.map(({ name, value }) => ({
    name,
    value: name === '--header' ? value?.replace(': ', ':') : value,
  }));
  if (![...wrapper.launcher, ...flags.map(({ value = '' }) => value)].every(isOneWordInCmd)) return undefined;
  const body = wrappedBody(entry, { launcher: wrapper.launcher, flags });
  const [target = ''] = wrapper.server;
  if (!isWebAddress(target) || isOneWordInCmd(target)) return body;
  const { url, variables } = withPathMoved(target);
  const args = [...(body.args as unknown[]).slice(0, -1), url];
  return { ...body, args, [entry.client.envKey]: { ...entry.environment, ...variables } };
}
