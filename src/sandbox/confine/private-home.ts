// The folder that a confined server has for a home. It lasts, and holds its state and its package caches.
import { hash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { accessTo, foldersAbove, readSettings, routeTo } from './paths.ts';
import type { Request, View } from './types.ts';

const ALL = /^/;
/**
 * The lines of the user's settings that are copied in. Without them a commit would have no author, and a package of a
 * private registry would be looked up in the public one.
 */
const CARRIED: Readonly<Record<string, RegExp>> = {
  '.gitconfig': /^\s*(\[[\w.]+\]|\[.*"\]|(name|email|autocrlf|defaultbranch)\s*=)/i,
  '.config/git/config': /^\s*(\[[\w.]+\]|\[.*"\]|(name|email|autocrlf|defaultbranch)\s*=)/i,
  '.config/git/ignore': ALL,
  '.npmrc': /^\s*((@[\w.-]+:)?registry|(https-|no)?proxy)\s*=/,
  '.config/uv/uv.toml': ALL,
  '.config/pip/pip.conf': ALL,
};
const LOGIN_IN_URL = /(?<=:\/\/)[^/\s]*@/g;
/** These would lead to folders that are shared, or not there. */
const MOVING_VARIABLES =
  /^(npm_config_(cache|userconfig)|(UV|PIP)_CACHE_DIR|UV_TOOL_DIR|XDG_(\w+_HOME|RUNTIME_DIR)|TMPDIR|TE?MP)$/i;
const STATE = /^(\.|(Library|go|snap|node_modules)$)/;
const MAX_STRAY_ENTRIES = 2000;

export function withoutMovedFolders(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !MOVING_VARIABLES.test(name)));
}

/** Where it is not `mounted` in the real home's place, links lead from it to what is shown there. */
export function preparePrivateHome(request: Request, view: View, mounted: boolean): string {
  const { name, source, ourHome, userHome } = request;
  const folder = `${name.replace(/[^\w-]/g, '_').slice(0, 64)}-${hash('sha256', `${name}\n${source}`).slice(0, 12)}`;
  const home = join(ourHome, 'confined', folder);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const draft = `${home}.${process.pid}`;
  const inside = (path: string): string => join(home, relative(userHome, path));
  const isFirstShown = (path: string): boolean =>
    path.startsWith(`${userHome}/`) && !accessTo(dirname(path), view.places);

  for (const path of [...view.places.keys(), ...view.links.map((link) => link.path)].filter(isFirstShown)) {
    const place = inside(path);
    clearWayTo(place, home);
    const status = lstatSync(place, { throwIfNoEntry: false });
    if (mounted && status?.isSymbolicLink()) rmSync(place, { force: true });
    // What a mount left there gives way to a link. What the server keeps there does not.
    const isFree = !status || (status.isDirectory() ? readdirSync(place).length === 0 : status.size === 0);
    if (mounted || !isFree) continue;
    rmSync(place, { recursive: true, force: true });
    symlinkSync(path, draft);
    renameSync(draft, place);
  }
  for (const [file, kept] of Object.entries(CARRIED)) {
    const path = join(userHome, file);
    const text = routeTo(path)?.isFile && !accessTo(path, view.places) ? readSettings(path) : undefined;
    if (text === undefined || view.links.some((link) => `${path}/`.startsWith(`${link.path}/`))) continue;
    const lines = text.split(/\r?\n/).filter((line) => kept.test(line));
    clearWayTo(inside(path), home);
    writeFileSync(draft, `${lines.join('\n').replace(LOGIN_IN_URL, '')}\n`, { mode: 0o600 });
    renameSync(draft, inside(path));
  }
  return home;
}

/**
 * Files that the server has written in its home since `time`, as paths in the real one: the first under each name there.
 * Programs keep their state under other names, so these were probably meant for the person.
 */
export function strayFiles(home: string, userHome: string, view: View, time: number): string[] {
  let entries = 0;
  const firstIn = (path: string): string | undefined => {
    if (++entries > MAX_STRAY_ENTRIES || view.places.has(join(userHome, path))) return undefined;
    const status = lstatSync(join(home, path), { throwIfNoEntry: false });
    if (!status?.isDirectory()) return status?.isFile() && status.ctimeMs >= time ? join(userHome, path) : undefined;
    return readdirSync(join(home, path)).reduce<string | undefined>(
      (found, name) => found ?? firstIn(join(path, name)),
      undefined,
    );
  };
  return readdirSync(home).flatMap((name) => (STATE.test(name) ? [] : (firstIn(name) ?? [])));
}

/** The server may have left a link on the way, for us or the engine to write through. */
function clearWayTo(path: string, home: string): void {
  for (const folder of foldersAbove(path).reverse()) {
    if (folder.length <= home.length || lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder, { recursive: true });
  }
}
