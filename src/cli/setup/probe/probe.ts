// `doctor --probe`: with consent, start what `protect` wrote, and see that a call is refused.
import type { HookReport } from '../../../clients/hooks/inspect.ts';
import { thisMachine } from '../../../clients/locations.ts';
import { surveyFiles } from '../../../clients/survey.ts';
import { UserError } from '../../../shared/errors.ts';
import { writeErrorLine } from '../../../shared/terminal.ts';
import { agrees } from '../../common/confirm.ts';
import { counted } from '../../common/output.ts';
import { type Outcome, outcomeOf } from './outcome.ts';
import { hookTargets, serverTargets, type Target } from './targets.ts';

export interface ProbeReport extends Outcome {
  readonly kind: 'server' | 'hook';
  readonly client: string;
  readonly title: string;
  readonly name: string;
  readonly path: string;
  readonly fromProject: boolean;
}

const AT_ONCE = 4;
const DECLINED: Outcome = { status: 'skipped', reason: 'you did not agree to start it' };

export async function probe(hooks: readonly HookReport[], yes: boolean): Promise<ProbeReport[]> {
  const machine = thisMachine();
  const targets = [...serverTargets(surveyFiles(machine), machine), ...hookTargets(hooks, machine)];
  const agreed = await consent(
    targets.filter(({ start }) => typeof start !== 'string'),
    yes,
    'A probe starts these, and sends each one call to a tool that does not exist.',
  );
  const reports: ProbeReport[] = [];
  const queue = targets.entries();
  const work = async (): Promise<void> => {
    for (const [index, target] of queue) {
      const { hook, client, name, path, start, fromProject } = target;
      const isDeclined = typeof start !== 'string' && !agreed.includes(target);
      reports[index] = {
        kind: hook ? 'hook' : 'server',
        client: client.id,
        title: client.title,
        name,
        path,
        fromProject: fromProject.length > 0,
        ...(isDeclined ? DECLINED : await outcomeOf(target)),
      };
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return reports;
}

/** On standard error, which leaves the output to `--json`. A yes to one's own commands is no yes to a project's. */
export async function consent(targets: readonly Target[], yes: boolean, purpose: string): Promise<Target[]> {
  const groups = [
    {
      heading: 'From your own files:',
      whose: 'of your own',
      members: targets.filter(({ fromProject }) => fromProject.length === 0),
    },
    {
      heading:
        "From a project's files. If you cloned it, these are a stranger's commands, and they run with your rights:",
      whose: 'that a project gives',
      members: targets.filter(({ fromProject }) => fromProject.length > 0),
    },
  ].filter(({ members }) => members.length > 0);
  if (groups.length > 0) writeErrorLine(purpose);
  const agreed: Target[] = [];
  for (const { heading, whose, members } of groups) {
    for (const line of ['', heading, ...members.flatMap(linesOf), '']) writeErrorLine(line);
    if (yes || (await agrees(`Start ${counted(members.length, 'command')} ${whose}?`, process.stderr)))
      agreed.push(...members);
  }
  if (groups.length > 0 && !yes && !process.stdin.isTTY)
    throw new UserError('nothing was started: there is no terminal to ask in. Add --yes to agree.');
  return agreed;
}

function linesOf({ client, name, path, shown, fromProject }: Target): string[] {
  const others = fromProject.filter((file) => file !== path);
  return [`  ${client.title}, ${name}: ${path}`, `    ${shown}`, ...others.map((file) => `    with what ${file} adds`)];
}
