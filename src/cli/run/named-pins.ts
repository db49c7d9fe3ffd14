import { ServerPins } from '../../pins/server-pins.ts';
import { type Use, Uses } from '../../pins/uses.ts';
import { type Store, unlessUnusable } from '../../store/store.ts';

/**
 * The pins under a key that other servers may have too: a given name, or a source that is not exact. `written` is that
 * key before redaction. A store that cannot be used is reported by the first list.
 */
export async function namedPins(
  state: Store,
  owner: { key: string; name: string },
  use: Use,
  written: string,
): Promise<ServerPins> {
  const uses = new Uses(state, owner.key);
  const shared = { key: owner.key, when: 'noted' } as const;
  let choice = (unlessUnusable(() => [uses.known(use)]) ?? [shared])[0];
  if (!choice) {
    const { ownEntry } = await import('./own-entry.ts');
    choice = unlessUnusable(() => uses.forStranger(use, (folder) => ownEntry(written, folder))) ?? shared;
  }
  const { key, when } = choice;
  const note = (): void => unlessUnusable(() => uses.note(use, key));
  if (when === 'now') note();
  const pins = new ServerPins(state, { key, name: owner.name });
  if (when === 'on-match') pins.onMatch = note;
  return pins;
}
