// Reading the clients' files is slow, so a wrapper loads this only when a known name turns up in a new place or form.
import { readConfigFiles } from '../../clients/config-file.ts';
import { type Entry, serverOf, wrapperOf } from '../../clients/entry.ts';
import { thisMachine } from '../../clients/locations.ts';
import { pinnedName } from '../../clients/names.ts';
import { realLocation } from '../../facts/locations.ts';
import type { OwnEntry } from '../../pins/uses.ts';
import { identifyServer } from '../../transport/server-identity.ts';

/** The project around a folder, if one of its own files has a wrapper of this name, or of this source and no name. */
export function ownEntry(key: string, workingDirectory: string): OwnEntry | undefined {
  const fits = (entry: Entry): boolean =>
    Boolean(wrapperOf(entry)) &&
    (pinnedName(entry) ?? identifyServer(serverOf(entry), workingDirectory).source) === key;
  for (const { scope, entries, folder } of readConfigFiles({ ...thisMachine(), workingDirectory })) {
    const entry = scope === 'project' && entries.find(fits);
    if (!entry) continue;
    const [project, words] = [realLocation(folder), serverOf(entry)];
    const variables = Object.entries(entry.environment).sort();
    return { project, launch: JSON.stringify([words, variables, identifyServer(words, folder).isExact || project]) };
  }
  return undefined;
}
