// Decides what a confined server sees of the disk.
import { join, resolve } from 'node:path';
import { isWithin } from '../../facts/locations.ts';
import { expandHome } from '../../facts/paths.ts';
import { isFolder } from '../../facts/surroundings.ts';
import { otherWorktrees } from '../../facts/worktrees.ts';
import { UserError } from '../../shared/errors.ts';
import { LOCAL_SETTINGS } from '../bubblewrap.ts';
import type { Covers } from '../types.ts';
import { findCovers } from '../workspace.ts';
import { gitObeys } from './git-hooks.ts';
import { movedSecrets } from './moved-secrets.ts';
import { accessTo, foldersAbove, grantLine, type Route, routeTo } from './paths.ts';
import {
  importedFolders,
  installationsOf,
  isInstalled,
  packageOf,
  pathFolders,
  pythonOf,
  systemPaths,
  userPackages,
} from './runtime.ts';
import type { Access, Link, Request, View } from './types.ts';

/** Most of a project's files are in these, and none of its secrets. A library's own `credentials.json` is code. */
const NOT_SEARCHED = /\/(node_modules|site-packages|__pycache__|\.git\/(modules\/.+\/)?(objects|refs|logs))$/;
const SHARED_FOLDER = /^(\/private)?\/(tmp|var\/tmp|var|run|opt|srv|mnt|media)$/;

/** `engineProgram` is given where a part of the engine runs inside. */
export async function planView(request: Request, engineProgram?: string): Promise<View> {
  const plan = new Plan(request);
  const { commandLine, environment, program, userHome, roots } = request;
  const searchPath = environment.PATH ?? '';
  const named = plan.showGranted();
  for (const path of systemPaths(environment)) plan.showToRead(routeTo(path));
  const files = commandLine.slice(1).flatMap((word) => plan.argument(word) ?? []);
  const programs = [program, ...files, ...(engineProgram ? [engineProgram] : [])];
  const installations = [
    ...programs.flatMap((one) => installationsOf(one, searchPath)),
    ...roots.flatMap(pythonOf),
    ...userPackages(userHome),
  ];
  for (const path of new Set([...pathFolders(searchPath, userHome), ...installations])) plan.showInstalled(path);
  const packages = [program, ...files].flatMap((path) => plan.showOwnFile(path, path === program));
  const imported = importedFolders(request).flatMap((folder) => plan.showImported(folder));
  const view = await plan.covered([...packages, ...imported], named);
  for (const path of plan.secretArguments) {
    if (request.knows.isOurs(path) || (accessTo(path, view.places) ?? 'hidden') !== 'hidden') continue;
    request.tell(
      `${path} holds secrets, so it is hidden. To show it: ${grantLine(request.name, 'read', path, userHome)}`,
    );
  }
  return view;
}

/** What has to be hidden or read-only in a folder. */
export async function coversIn(folder: string, { knows, userHome }: Request, isWritable: boolean): Promise<Covers> {
  const covers = await findCovers(folder, {
    isSecret: knows.isSecret,
    isReadOnly: isWritable ? knows.isReadOnly : undefined,
    isOrdinary: knows.isOrdinary,
    isSkipped: (path) => NOT_SEARCHED.test(path),
  });
  if (covers.kind !== 'covers')
    throw new UserError(`${folder} cannot be shown to it. ${covers.cause} ${covers.advice}`);
  const harmless = covers.hidden.map(knows.isHarmless);
  const isFixed = (path: string, index: number): boolean =>
    isWritable && !!harmless[index] && knows.isReadOnly(path, false);
  const obeyed = isWritable ? gitObeys(folder, userHome).filter((path) => path.startsWith(`${folder}/`)) : [];
  return {
    kind: 'covers',
    hidden: covers.hidden.filter((_, index) => !harmless[index]),
    readOnly: outermost([...covers.readOnly, ...covers.hidden.filter(isFixed), ...obeyed]),
  };
}

class Plan {
  readonly secretArguments: string[] = [];
  readonly #request: Request;
  readonly #places = new Map<string, Access>();
  readonly #links = new Map<string, Link>();
  readonly #writable: string[] = [];
  /** A stranger may have made the links in these. */
  readonly #strangers: string[];

  constructor(request: Request) {
    this.#request = request;
    const { workingDirectory, settings, roots, projectsAbove, knows } = request;
    const granted = settings.write.flatMap((path) => routeTo(path)?.real ?? []);
    this.#strangers = [workingDirectory, ...roots, ...projectsAbove, ...granted].filter(
      (folder) => !knows.holdsHome(folder) && !knows.isSystem(folder),
    );
  }

  /** The roots, and what the policy names. Returns the latter. */
  showGranted(): Map<string, Access> {
    const { roots, settings, commandLine, tell } = this.#request;
    const viaLinks = commandLine.slice(1).flatMap((word) => {
      const route = routeTo(this.#pathIn(word));
      return route && this.#leadsOut(route) ? route.real : [];
    });
    for (const root of roots) {
      const objection = viaLinks.includes(root) ? 'a link in the project leads to it' : this.#objectionTo(root);
      if (objection)
        tell(`${root} is not shown to it, because ${objection}. Name what it needs under confine.servers.`);
      else for (const folder of [root, ...sharedGitFolder(root)]) this.#show(routeTo(folder), 'write');
    }
    const named = new Map<string, Access>();
    for (const key of ['write', 'read'] as const) {
      for (const path of settings[key]) {
        const route = this.#granted(path, key);
        if (!route || named.has(route.real)) continue;
        named.set(route.real, key);
        if (key === 'write') this.#show(route, key);
        else this.showToRead(route);
      }
    }
    return named;
  }

  showToRead(route: Route | undefined): void {
    if (route && accessTo(route.real, this.#places)) this.#keepLinks(route);
    else this.#show(route, 'read');
  }

  /** A virtual environment links to its Python. No other link of the project is followed, or it could choose what is shown. */
  showInstalled(path: string): void {
    const route = routeTo(path);
    if (!route || (this.#leadsOut(route) && !isInstalled(route.real))) return;
    if (accessTo(route.real, this.#places) || !this.#isClosed(route.real)) this.showToRead(route);
  }

  /** Returns the folder, if this added it. */
  showImported(folder: string): string[] {
    const route = routeTo(folder);
    if (!route || this.#leadsOut(route) || this.#isClosed(route.real)) return [];
    const isNew = !accessTo(route.real, this.#places);
    this.showToRead(route);
    return isNew ? [route.real] : [];
  }

  /** The file that an argument names, if any. */
  argument(word: string): string | undefined {
    const path = this.#pathIn(word);
    const route = routeTo(path);
    if (route && accessTo(route.real, this.#places)) this.#keepLinks(route);
    if (!route?.isFile) return undefined;
    if (!this.#request.knows.isSecret(route.real)) return path;
    this.secretArguments.push(route.real);
    return undefined;
  }

  /** Shows a file of the command line, with its package. Returns the folders that this added. */
  showOwnFile(path: string, isProgram: boolean): string[] {
    const route = routeTo(path);
    if (!route || this.#leadsOut(route) || !route.isFile) return [];
    const isInRoot = accessTo(route.real, this.#places) === 'write';
    const added = packageOf(route, isProgram, (folder) => this.#isClosed(folder)).filter((folder) => {
      const isModules = folder.endsWith('/node_modules');
      // The project could otherwise have the folder above it taken for the package.
      const isNew = !isModules && !isInRoot && !accessTo(folder, this.#places);
      if (isModules || isNew) this.showInstalled(folder);
      return isNew;
    });
    this.showToRead(route);
    return added;
  }

  /** Hides the secrets in all that is not an installation, and fixes what would run outside. */
  async covered(packages: readonly string[], named: ReadonlyMap<string, Access>): Promise<View> {
    const { knows, ourHome, logFiles } = this.#request;
    const writable = outermost(this.#writable);
    const readable = outermost([...packages, ...named.keys()].filter(isFolder)).filter(
      (folder) => !writable.some((root) => isWithin(folder, root)),
    );
    const search = async (folder: string, isWritable: boolean): Promise<Covers> => {
      if (knows.isSecret(folder)) return { kind: 'covers', hidden: [], readOnly: [] };
      const covers = await coversIn(folder, this.#request, isWritable);
      const moved = isWritable ? await movedSecrets(folder, covers.hidden, ourHome) : [];
      return { ...covers, hidden: [...covers.hidden, ...moved] };
    };
    const [inWritable, inReadable] = await Promise.all([
      Promise.all(writable.map((folder) => search(folder, true))),
      Promise.all(readable.map((folder) => search(folder, false))),
    ]);
    const secrets = [...inWritable, ...inReadable].flatMap(({ hidden }) => hidden);
    for (const path of inWritable.flatMap(({ readOnly }) => readOnly)) {
      const real = routeTo(path)?.real;
      // A config file may be a link into a hidden folder, where a mount of its own would show it.
      if (!real || secrets.some((secret) => isWithin(real, secret))) continue;
      if (named.get(real) !== 'write' && accessTo(real, this.#places) === 'write') this.#cover(real, 'read');
    }
    for (const path of secrets) this.#cover(path, named.get(path) ?? 'hidden');
    for (const path of [ourHome, ...logFiles, LOCAL_SETTINGS]) {
      const real = routeTo(path)?.real;
      if (real && !named.has(real) && (accessTo(real, this.#places) ?? 'hidden') !== 'hidden')
        this.#cover(real, 'hidden');
    }
    // What the policy names below a cover stays as it says.
    for (const [path, access] of named) if (accessTo(path, this.#places) === 'hidden') this.#places.set(path, access);
    return {
      places: this.#places,
      links: [...this.#links.values()].filter(({ path }) => !accessTo(path, this.#places)),
      writable: writable.filter((folder) => !knows.isSecret(folder)),
      covered: inWritable.flatMap(({ hidden, readOnly }) => [...hidden, ...readOnly]),
    };
  }

  #granted(path: string, key: 'read' | 'write'): Route | undefined {
    const { knows, tell } = this.#request;
    const route = routeTo(path);
    if (!route || this.#leadsOut(route)) {
      tell(
        `confine: ${path} is left out, because ${route ? 'a link in the project leads out to it' : 'it is not there'}.`,
      );
      return undefined;
    }
    if (knows.isOurs(route.real)) throw new UserError(`"${key}" names ${path}, which is Portcullis's own. Remove it.`);
    if (knows.holdsHome(route.real))
      throw new UserError(`"${key}" names ${path}, which holds a whole home. Name the folders that the server needs.`);
    return route;
  }

  #objectionTo(root: string): string | undefined {
    const { knows, workingDirectory } = this.#request;
    if (knows.holdsHome(root)) return 'it holds a whole home';
    if (knows.isOurs(root) || knows.isSecret(root)) return 'it holds secrets';
    if (knows.isReadOnly(root, true)) return 'other programs run what it holds';
    const isShared = knows.isSystem(root) || (root === workingDirectory && SHARED_FOLDER.test(root));
    return isShared ? "it is the system's" : undefined;
  }

  /** Nothing that is merely guessed opens these. */
  #isClosed(path: string): boolean {
    const { knows } = this.#request;
    return knows.holdsHome(path) || SHARED_FOLDER.test(path) || knows.isSecret(path);
  }

  #leadsOut({ real, links }: Route): boolean {
    return this.#strangers.some(
      (folder) => !isWithin(real, folder) && links.some(({ path }) => isWithin(path, folder)),
    );
  }

  #pathIn(word: string): string {
    const { workingDirectory, userHome } = this.#request;
    return resolve(workingDirectory, expandHome(word.replace(/^--?[\w-]+=/, ''), userHome));
  }

  #show(route: Route | undefined, access: Access): void {
    if (!route) return;
    this.#keepLinks(route);
    // Each mount ends where a file can be renamed, so none is made within another of its kind.
    if (accessTo(route.real, this.#places) === access) return;
    for (const [path, kind] of this.#places)
      if (kind === access && isWithin(path, route.real)) this.#places.delete(path);
    this.#places.set(route.real, access);
    if (access === 'write' && route.isFolder) this.#writable.push(route.real);
  }

  #keepLinks({ links }: Route): void {
    for (const link of links) this.#links.set(link.path, link);
  }

  /** A mount moves with its folder, so `.git` could be renamed and made anew. One that is itself a mount cannot. */
  #cover(path: string, access: Access): void {
    for (const folder of foldersAbove(path)) {
      const root = this.#writable.find((one) => isWithin(folder, one));
      if (root && folder.slice(root.length).includes('/.') && accessTo(folder, this.#places) === 'write')
        this.#places.set(folder, 'write');
    }
    this.#places.set(path, access);
  }
}

/** A linked worktree keeps its index and its commits in the main checkout's `.git`. */
function sharedGitFolder(root: string): string[] {
  if (routeTo(join(root, '.git'))?.isFolder !== false) return [];
  return otherWorktrees(root)
    .map((checkout) => join(checkout, '.git'))
    .filter(isFolder);
}

function outermost(folders: readonly string[]): string[] {
  return [...new Set(folders)].filter(
    (folder) => !folders.some((other) => other !== folder && isWithin(folder, other)),
  );
}
