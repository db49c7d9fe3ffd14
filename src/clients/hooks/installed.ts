// What of our hook stands in a client's file.

import { UserError } from '../../shared/errors.ts';
import { jsonIn } from '../../shared/json.ts';
import { describeProblem, readWhole } from '../config-file.ts';
import { type Handler, handlersIn, isAsWanted, seesEveryTool, wantedHandler } from './handlers.ts';
import { type HookLaunch, type HookPlace, launchIn, shellOf } from './line.ts';
import { isOurPlugin, launchInPlugin, pluginOf } from './plugin.ts';
import type { HookClient } from './table.ts';

export interface Installed {
  readonly client: HookClient;
  readonly place: HookPlace;
  /** All of the file, if there is one. */
  readonly whole: string | undefined;
  readonly mark: string;
  /** What follows the byte order mark. */
  readonly text: string;
  readonly handlers: readonly Handler[];
  readonly isPresent: boolean;
  /** Known where at least the start of a line is ours. */
  readonly launch: HookLaunch | undefined;
  /** Every event has a handler, and each is exactly what we would write for `launch`. */
  readonly isIntact: boolean;
}

/** Throws a `UserError` where the file has no place for our hook. */
export function readInstalled(
  client: HookClient,
  path: string,
  whole: string | undefined = readWhole(path),
): Installed {
  const place = { id: client.id, path, platform: process.platform };
  const mark = whole?.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = whole?.slice(mark.length) ?? '';
  const file = { client, place, whole, mark, text };
  const { settings } = client;
  if (!settings) {
    if (text.trim() !== '' && !isOurPlugin(text))
      throw new UserError(`${place.path}: Portcullis did not write this plugin. Give it another name.`);
    const launch = launchInPlugin(text);
    const isIntact = launch !== undefined && text.replaceAll('\r\n', '\n') === pluginOf(launch, place);
    return { ...file, handlers: [], isPresent: isOurPlugin(text), launch, isIntact };
  }
  let handlers: Handler[];
  try {
    handlers = handlersIn(text, settings, place);
  } catch (error) {
    throw new UserError(describeProblem(error, place.path, text));
  }
  const [launch] = handlers.flatMap(({ line }) => launchIn(line, place, shellOf(settings, place.platform)) ?? []);
  const isIntact =
    launch !== undefined &&
    Object.entries(settings.events).every(([event, moment]) => {
      const [first, second] = handlers.filter((handler) => handler.event === event);
      const wanted = wantedHandler(settings, place, launch, moment);
      return first && !second && seesEveryTool(first) && isAsWanted(first, wanted);
    });
  return { ...file, handlers, isPresent: handlers.length > 0, launch, isIntact };
}

/** Why the client would pass over a file that we can read. */
export function objectionTo({ title, settings }: HookClient, text: string): string | undefined {
  const isIgnored = settings?.ignoredWith.includes('comments') && jsonIn(text.trimStart()) === undefined;
  return isIgnored ? `${title} does not read a file with comments or trailing commas` : undefined;
}
