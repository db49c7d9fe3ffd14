// Whether the person has trusted our hook in Codex, which skips it in silence until then. We only ever read this.
import { hash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unlessUserError } from '../../shared/errors.ts';
import { at } from '../../shared/json.ts';
import { wordsOf } from '../../shared/words.ts';
import { valueInFile } from '../config-file.ts';
import { hookFileOf } from '../hook-files.ts';
import type { Machine } from '../locations.ts';
import type { Handler } from './handlers.ts';
import { type Installed, readInstalled } from './installed.ts';
import type { HookClient } from './table.ts';

export type Trust = 'trusted' | 'untrusted' | 'changed' | 'disabled';

const WORST_FIRST: readonly Trust[] = ['disabled', 'untrusted', 'changed'];

/** Undefined for a client that has no such step. */
export function trustIn({ client, place, handlers }: Installed): Trust | undefined {
  if (!client.trustFile || handlers.length === 0) return undefined;
  const folder = dirname(place.path);
  const states = at(valueInFile(join(folder, client.trustFile)), 'hooks', 'state');
  // It resolves the links in a folder that a variable names.
  const paths = [place.path, join(realpathSync(folder), basename(place.path))];
  const found = handlers.map((handler): Trust => {
    const event = wordsOf(handler.event).join('_');
    const [, , group, , index] = handler.keys;
    const state = paths.map((path) => at(states, `${path}:${event}:${group}:${index}`)).find(Boolean);
    if (at(state, 'enabled') === false) return 'disabled';
    const trusted = at(state, 'trusted_hash');
    return trusted === undefined ? 'untrusted' : trusted === fingerprintOf(handler, event) ? 'trusted' : 'changed';
  });
  return WORST_FIRST.find((trust) => found.includes(trust)) ?? 'trusted';
}

export function awaitsTrust(client: HookClient, machine: Machine): boolean {
  const trust = unlessUserError(() => trustIn(readInstalled(client, hookFileOf(client.id, machine))));
  return trust !== undefined && trust !== 'trusted';
}

export function trustAdvice({ title }: HookClient): string {
  return `${title} skips a hook, without a word, until you trust it. Start it, and accept Portcullis's hooks when it asks, or under /hooks.`;
}

/** As Codex computes it: over the handler with its defaults filled in, as JSON with sorted keys. */
function fingerprintOf({ body, matcher }: Handler, event: string): string {
  const identity = { event_name: event, matcher, hooks: [{ async: false, ...body }] };
  const keys = [...Object.keys(identity), 'async', ...Object.keys(body)].sort();
  return `sha256:${hash('sha256', JSON.stringify(identity, keys))}`;
}
