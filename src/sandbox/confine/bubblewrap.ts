import { homedir } from 'node:os';
import { isFolder } from '../../facts/surroundings.ts';
import { hideFile, UNSHARED } from '../bubblewrap.ts';
import { accessTo, routeTo } from './paths.ts';
import type { Access, ConfiningEngine } from './types.ts';

type Step = readonly [path: string, words: readonly string[]];

const MOUNTS: Readonly<Record<Access, (path: string) => string[]>> = {
  read: (path) => ['--ro-bind', path, path],
  write: (path) => ['--bind', path, path],
  hidden: (path) => (isFolder(path) ? ['--tmpfs', path] : hideFile(path)),
};

export const bubblewrap: ConfiningEngine = {
  name: 'bubblewrap',
  program: 'bwrap',
  install: 'Install the package bubblewrap, as with "sudo apt install bubblewrap".',
  mountsHome: true,
  async start(program, { settings, userHome, workingDirectory }, { places, links }, privateHome, inside) {
    // A service's account may have `/` for a home.
    const home = userHome === '/' ? '/home/confined' : userHome;
    const homeLinks = routeTo(homedir())?.links.filter(({ path }) => !accessTo(path, places)) ?? [];
    const allLinks = new Map([...links, ...homeLinks].map(({ path, target }) => [path, target]));
    const steps: Step[] = [
      ...['/tmp', '/var/tmp'].map((path): Step => [path, ['--tmpfs', path]]),
      [home, ['--bind', privateHome, home]],
      ...[...places].map(([path, access]): Step => [path, MOUNTS[access](path)]),
      ...[...allLinks].map(([path, target]): Step => [path, ['--symlink', target, path]]),
    ];
    const emptied = [...places].filter(([path, access]) => access === 'hidden' && isFolder(path));
    const { words, environment } = inside(home === userHome ? {} : { HOME: home });
    return {
      program,
      // Neither a new session nor --die-with-parent: the server stays in the group that is signalled, and has its time to end.
      words: [
        ...[...UNSHARED, ...(settings.network === 'any' ? [] : ['--unshare-net']), '--cap-drop', 'ALL'],
        ...['--proc', '/proc', '--dev', '/dev'],
        ...steps.sort(([one], [other]) => one.length - other.length).flatMap(([, step]) => step),
        ...['--dir', workingDirectory],
        ...[...emptied.map(([path]) => path), '/'].flatMap((path) => ['--remount-ro', path]),
        ...['--', ...words],
      ],
      environment,
      directory: '/',
    };
  },
};
