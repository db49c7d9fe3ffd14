// Reading the clients' files is slow, so a wrapper loads this only when a known name turns up with an unknown server.
import { readConfigFiles } from '../../clients/config-file.ts';
import { thisMachine } from '../../clients/locations.ts';
import { pinnedName } from '../../clients/names.ts';
import { realLocation } from '../../facts/locations.ts';

/** The folder of the project that we run in, if one of its own files has a wrapper of this name. */
export function projectWithEntry(name: string): string | undefined {
  const file = readConfigFiles(thisMachine()).find(
    ({ scope, entries }) => scope === 'project' && entries.some((entry) => pinnedName(entry) === name),
  );
  return file && realLocation(file.folder);
}
