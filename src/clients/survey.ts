import { type ConfigFile, readConfigFiles } from './config-file.ts';
import type { Machine } from './locations.ts';
import { withMerges } from './merging.ts';
import { serverLists } from './server-lists.ts';

/** Every client's files, with what other files do to each entry. */
export function surveyFiles(machine: Machine): ConfigFile[] {
  const listingOf = serverLists(machine);
  const files = readConfigFiles(machine).map((file) => ({
    ...file,
    entries: file.entries.map((entry) => {
      const listing = listingOf(entry, file);
      return listing ? { ...entry, obstacle: listing.reason, isForbidden: listing.isDenied } : entry;
    }),
  }));
  return withMerges(files, machine);
}
