import { meansObserve } from '../shared/types.ts';
import type { Ability } from './abilities.ts';
import type { ConfigFile } from './config-file.ts';
import { type Entry, wrapperOf } from './entry.ts';
import { type Identify, identityOf } from './names.ts';
import { abilitiesOfEntry, type Risk } from './risks.ts';
import { CLIENTS } from './table.ts';
import { flagValue } from './wrapper.ts';

export interface ClientRisk extends Risk {
  readonly client: string;
  /** Every server involved is wrapped, so taint follows data from one to another. */
  readonly guarded: boolean;
}

const STEPS: readonly [Ability, string][] = [
  ['private', 'read private data'],
  ['untrusted', 'take in untrusted text'],
  ['outbound', 'send outward'],
];

/** Clients in which a stranger's text could have the agent send private data away, using the servers active here. */
export function findLeakPaths(
  files: readonly ConfigFile[],
  workingDirectory: string,
  identify: Identify,
): ClientRisk[] {
  const isActive = ({ disabled, launch, project, folder }: Entry): boolean =>
    !disabled && launch.kind !== 'invalid' && (project === undefined || folder === workingDirectory);
  return CLIENTS.flatMap((client) => {
    const servers = files
      .flatMap((file) => (file.clients.includes(client) ? file.entries.filter(isActive) : []))
      .map((entry) => ({ entry, abilities: abilitiesOfEntry(entry, identityOf(entry, identify)) }));
    const groups = STEPS.map(([ability]) =>
      servers.flatMap(({ entry, abilities }) => (abilities.has(ability) ? entry : [])),
    );
    if (groups.some((group) => group.length === 0)) return [];
    const steps = groups.map(
      (group, index) => `${STEPS[index]?.[1]} (${[...new Set(group.map(({ name }) => name))].join(', ')})`,
    );
    const guarded = groups.flat().every(isGuarded);
    return {
      client: client.id,
      id: 'leak-path',
      guarded,
      reason: `together its servers can ${steps[0]}, ${steps[1]} and ${steps[2]}`,
      guide: guarded
        ? 'All are protected. To be surer still, use them in separate clients.'
        : 'Protect all of them, in a mode other than observe, or switch one kind off.',
    };
  });
}

function isGuarded(entry: Entry): boolean {
  const wrapper = wrapperOf(entry);
  return wrapper !== undefined && !meansObserve(flagValue(wrapper, '--mode') ?? '');
}
