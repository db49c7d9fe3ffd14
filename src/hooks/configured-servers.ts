import { readConfigFiles } from '../clients/config-file.ts';
import { wrapperOf } from '../clients/entry.ts';
import { thisMachine } from '../clients/locations.ts';
import { identityOf, pinnedName } from '../clients/names.ts';
import { isWithin, realLocation } from '../facts/locations.ts';
import { identifyServer } from '../transport/server-identity.ts';

export interface ConfiguredServer {
  readonly name: string;
  /** The name that its wrapper goes by, if the entry has one. */
  readonly wrappedAs?: string | undefined;
}

/** The clients whose files are in another's row of the table. */
const LISTED_UNDER: Readonly<Record<string, string>> = { 'copilot-cli': 'vscode' };

/** The servers that a client's files give it in this project. */
export function configuredServers(client: string, project: string): ConfiguredServer[] {
  return readConfigFiles({ ...thisMachine(), workingDirectory: project })
    .filter(({ clients }) => clients.some(({ id }) => id === (LISTED_UNDER[client] ?? client)))
    .flatMap(({ entries }) => entries)
    .filter(
      (entry) => !entry.disabled && (!entry.project || isWithin(realLocation(project), realLocation(entry.project))),
    )
    .map((entry) => ({
      name: entry.name,
      wrappedAs: wrapperOf(entry) && (pinnedName(entry) ?? identityOf(entry, identifyServer).name),
    }));
}
