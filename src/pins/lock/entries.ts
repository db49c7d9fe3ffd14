// The entries that a lock is about: those in one project's own files, of every client.
import type { ConfigFile } from '../../clients/config-file.ts';
import type { Entry } from '../../clients/entry.ts';
import type { Machine } from '../../clients/locations.ts';

export function projectFiles(files: readonly ConfigFile[], { workingDirectory }: Machine): ConfigFile[] {
  return files.filter(({ scope, folder }) => scope === 'project' && folder === workingDirectory);
}

export function entriesOf({ entries }: ConfigFile): Entry[] {
  return entries.map((entry) => entry.merged ?? entry);
}
