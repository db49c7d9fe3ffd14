// With consent, what every server in a project's files offers now.
import { wrappedBody } from '../../../clients/bodies.ts';
import { withBody } from '../../../clients/entry.ts';
import { PORTABLE_LAUNCHER } from '../../../clients/launcher.ts';
import { thisMachine } from '../../../clients/locations.ts';
import { withNetwork } from '../../../clients/network.ts';
import { surveyFiles } from '../../../clients/survey.ts';
import type { LockedServer } from '../../../pins/lock/file.ts';
import { isProjectFile } from '../../../pins/lock/place.ts';
import { Portable } from '../../../pins/lock/portable.ts';
import { secretValuesOf } from '../../../secrets/known-values.ts';
import { Redactor } from '../../../secrets/redactor.ts';
import { UserError } from '../../../shared/errors.ts';
import { warn } from '../../../shared/terminal.ts';
import { absolute } from '../../common/settings.ts';
import { causeOf } from '../probe/outcome.ts';
import { consent } from '../probe/probe.ts';
import { serverTarget } from '../probe/targets.ts';
import { Failure } from '../probe/trial-run.ts';
import { offersOf } from './offers.ts';

/** Its definitions are as the server wrote them. */
export interface LiveServer extends LockedServer {
  readonly portable: Portable;
}

export interface Gathered {
  readonly servers: readonly LiveServer[];
  /** What could not be asked. A file that cannot be read has no `name`. */
  readonly failures: readonly { readonly name?: string; readonly message: string }[];
}

export async function gather(project: string, home: string, yes: boolean): Promise<Gathered> {
  const machine = { ...thisMachine(), workingDirectory: project };
  const all = surveyFiles(machine);
  const files = all.filter((file) => isProjectFile(file, project));
  const targets = files.flatMap((file) =>
    file.entries.flatMap((written) => {
      const entry = written.merged ?? written;
      const { launch, name, disabled } = entry;
      if (disabled || launch.kind === 'elsewhere') {
        warn(`${name} in ${file.path} is left out: ${disabled ? 'it is switched off' : 'an extension starts it'}.`);
        return [];
      }
      // As a wrapper's words, a URL and its headers have their variables filled in like any command.
      const isRemote = launch.kind === 'remote';
      const asCommand = isRemote
        ? withBody(entry, withNetwork(entry, wrappedBody(entry, { launcher: PORTABLE_LAUNCHER, flags: [] }), machine))
        : entry;
      const target = serverTarget(asCommand, file, all, machine);
      return { ...target, isRemote, start: launch.kind === 'invalid' ? launch.reason : target.start };
    }),
  );
  const startable = targets.filter(({ start }) => typeof start !== 'string');
  const agreed = await consent(
    startable,
    yes,
    'This starts these servers without their wrappers, confined only where a wrapper would confine them, and lists their tools. None is called.',
  );
  if (agreed.length < startable.length) throw new UserError('nothing was started.');

  const servers: LiveServer[] = [];
  const failures: Gathered['failures'][number][] = files.flatMap(({ problem }) => problem ?? []);
  // One by one: several clients often name the same server, and it may hold a port or a database.
  for (const target of targets) {
    const { name, path, start } = target;
    try {
      if (typeof start === 'string') throw new UserError(start);
      // What a wrapper of this server would know, so that both mask the same.
      const redactor = new Redactor(secretValuesOf(start.environment, start.words));
      const ownHome = target.home === undefined ? home : absolute(target.home, start.folder);
      const { isRemote, throughCmd } = target;
      const definitions = await offersOf({ start, isRemote, throughCmd, project, home: ownHome, redactor });
      servers.push({ name, definitions, portable: new Portable(project, { ...start, redactor }) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const cause = causeOf(error.message, error instanceof Failure ? error.said : '', target.redactor);
      failures.push({ name, message: `${name} in ${path}: ${cause}.` });
    }
  }
  return { servers, failures };
}
