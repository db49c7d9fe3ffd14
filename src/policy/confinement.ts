// What the `confine` sections of the files in force say of one server.
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { isWithin } from '../facts/locations.ts';
import { expandHome } from '../facts/paths.ts';
import { compileGlob, literalsOf } from '../shared/glob.ts';
import type { Confinement } from '../shared/types.ts';
import type { Policy } from './policy.ts';
import type { PolicyFile } from './rule-set.ts';

type Network = Confinement['network'];
type Entry = { readonly [Key in 'network' | 'read' | 'write']: Confinement[Key] | undefined };

/** Undefined where no file names the server, and it was not `asked` for. */
export function confinementOf(files: readonly PolicyFile[], server: string, asked: boolean): Confinement | undefined {
  const trusted = files.filter((file) => file.trusted);
  const own = trusted.flatMap((file) => entriesFor(file, server));
  const strangers = files.filter((file) => !file.trusted).flatMap((file) => entriesFor(file, server));
  if (!asked && own.length + strangers.length === 0) return undefined;
  const granted: Confinement = {
    engine: trusted.find(({ document }) => document.confine?.engine)?.document.confine?.engine ?? 'auto',
    network: own.find(({ network }) => network)?.network ?? 'any',
    read: own.flatMap(({ read }) => read ?? []),
    write: own.flatMap(({ write }) => write ?? []),
  };
  return strangers.reduce(narrowed, granted);
}

/**
 * As a server starts now. An administrator's floor holds in `observe` too, and the user can only narrow its network.
 * The user chooses `server`, so the floor also goes by `derivedName`, which the server's command gives it.
 */
export function confinementInForce(
  { files, floor }: Policy,
  server: string,
  asked: boolean,
  observes: boolean,
  derivedName = server,
): Confinement | undefined {
  const own = observes ? undefined : confinementOf(files, server, asked);
  const binding = floor && floor.mode !== 'observe' ? floor.files : [];
  const demanded = confinementOf(binding, server, false) ?? confinementOf(binding, derivedName, false);
  return demanded ? { ...demanded, network: narrowedNetwork(demanded.network, own?.network ?? 'any') } : own;
}

/** The most specific pattern first. */
function entriesFor({ document, path }: PolicyFile, server: string): Entry[] {
  const weight = (pattern: string): number => 2 * literalsOf(pattern).join('').length + Number(pattern === server);
  const beside = (place: string): string => resolve(dirname(path), expandHome(place, homedir()));
  return Object.entries(document.confine?.servers ?? {})
    .filter(([pattern]) => compileGlob(pattern.toLowerCase().replaceAll('*', '**'))(server.toLowerCase()))
    .sort(([one], [other]) => weight(other) - weight(one))
    .map(([, entry]) => ({
      network: entry?.network?.length === 0 ? 'none' : entry?.network,
      read: entry?.read?.map(beside),
      write: entry?.write?.map(beside),
    }));
}

/** A stranger keeps or drops each granted place. It names none, since a place that is named is not searched for secrets. */
function narrowed(granted: Confinement, { network = 'any', read, write }: Entry): Confinement {
  const keptBy = (list: readonly string[] | undefined, place: string): boolean =>
    list?.some((folder) => isWithin(place, folder)) ?? true;
  return {
    engine: granted.engine,
    network: narrowedNetwork(granted.network, network),
    read: granted.read.filter((place) => keptBy(read, place)),
    write: granted.write.filter((place) => keptBy(write, place)),
  };
}

function narrowedNetwork(granted: Network, wanted: Network): Network {
  if (granted === 'any' || wanted === 'none') return wanted;
  if (granted === 'none' || wanted === 'any') return granted;
  const hosts = granted.filter((host) => wanted.includes(host));
  return hosts.length > 0 ? hosts : 'none';
}
