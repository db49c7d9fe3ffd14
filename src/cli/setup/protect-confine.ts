// What `protect --confine` has to say besides the flag that it adds.
import { homedir } from 'node:os';
import { obstacleToConfining, proposeConfinement } from '../../clients/confining.ts';
import type { Entry } from '../../clients/entry.ts';
import { withBody, wrapperOf } from '../../clients/entry.ts';
import { identityOf, pinnedName } from '../../clients/names.ts';
import type { Plan } from '../../clients/plan.ts';
import { asksToConfine } from '../../clients/wrapper.ts';
import { inline } from '../../engine/tuning/policy-text.ts';
import { homePolicyPath } from '../../policy/lookup.ts';
import { tryEngine } from '../../sandbox/confine/launch.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { widerPath } from '../../transport/child.ts';
import { identifyServer } from '../../transport/server-identity.ts';

/** Otherwise servers that worked would stop starting. */
export async function requireEngine(): Promise<void> {
  await tryEngine({ engine: 'auto', network: 'any' }, widerPath()).catch((error: unknown) => {
    throw new UserError(`no server can be confined here, so nothing was changed: ${messageOf(error)}`);
  });
}

export function confinementNotes(entries: readonly Entry[], plans: readonly Plan[], home: string): string[] {
  const leftOut = entries.flatMap((entry) => {
    const obstacle = obstacleToConfining(entry, identityOf(entry, identifyServer), homedir());
    return obstacle ? `${entry.name} is not confined: ${obstacle}.` : [];
  });
  const lines = new Map<string, string>();
  for (const change of plans.flatMap(({ changes }) => changes)) {
    const entry = withBody(change.entry, change.wanted);
    if (!asksToConfine(wrapperOf(entry))) continue;
    const identity = identityOf(entry, identifyServer);
    const { network, read, write, note } = proposeConfinement(entry, identity);
    const setting = { network, read: read.length > 0 ? read : undefined, write: write.length > 0 ? write : undefined };
    const name = pinnedName(entry) ?? identity.name;
    lines.set(name, `    ${inline(name)}: ${inline(setting)}${note ? ` # ${note}` : ''}`);
  }
  if (lines.size === 0) return leftOut;
  const heading = `A confined server has its roots and the network, and a home of its own. Proposed for ${homePolicyPath(home)}:`;
  return [...leftOut, [heading, 'confine:', '  servers:', ...lines.values()].join('\n')];
}
