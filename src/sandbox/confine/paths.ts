import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readTextFile } from '../../shared/text-file.ts';
import type { Access, Link } from './types.ts';

const MAX_LINKS = 40;

export interface Route {
  readonly real: string;
  /** Each link that was followed, at its own real place. */
  readonly links: readonly Link[];
  readonly isFolder: boolean;
  /** A socket, a pipe and a device are neither. */
  readonly isFile: boolean;
}

/** Where an absolute path leads, and how. Undefined where nothing is there. */
export function routeTo(path: string): Route | undefined {
  // Most paths that are tried are missing, and most of the others hold no link.
  if (!existsSync(path)) return undefined;
  const links: Link[] = [];
  let [real, isFolder, isFile] = ['/', true, false];
  try {
    const remaining = realpathSync.native(path) === path ? [path.slice(1)] : path.split('/').reverse();
    for (let name = remaining.pop(); name !== undefined; name = remaining.pop()) {
      if (name === '') continue;
      const next = name === '.' || name === '..' ? join(real, name) : `${real === '/' ? '' : real}/${name}`;
      const status = lstatSync(next, { throwIfNoEntry: false });
      if (!status || links.length > MAX_LINKS) return undefined;
      if (status.isSymbolicLink()) {
        const target = readlinkSync(next);
        links.push({ path: next, target });
        remaining.push(...target.split('/').reverse());
        if (target.startsWith('/')) real = '/';
      } else [real, isFolder, isFile] = [next, status.isDirectory(), status.isFile()];
    }
  } catch {
    return undefined;
  }
  return { real, links, isFolder, isFile };
}

/** A path that passes through one of these links, spelled without it. Any other word stays as it is. */
export function withoutLinks(word: string, links: readonly Link[]): string {
  const link = links.find(({ path }) => `${word}/`.startsWith(`${path}/`));
  if (!link) return word;
  const others = links.filter((other) => other !== link);
  return withoutLinks(resolve(dirname(link.path), link.target) + word.slice(link.path.length), others);
}

/** The folders above a path, the nearest first and without `/`. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return folders;
}

export function accessTo(path: string, places: ReadonlyMap<string, Access>): Access | undefined {
  const end = path.lastIndexOf('/');
  return places.get(path) ?? (end > 0 ? accessTo(path.slice(0, end), places) : undefined);
}

/** The line of policy that grants a path, as YAML. */
export function grantLine(server: string, key: 'read' | 'write', path: string, userHome: string): string {
  const short = path.startsWith(`${userHome}/`) ? `~${path.slice(userHome.length)}` : path;
  return `confine: { servers: { ${yamlText(server)}: { ${key}: [${yamlText(short)}] } } }`;
}

function yamlText(text: string): string {
  return /^(~\/|[a-z/])[\w./-]*$/i.test(text) ? text : JSON.stringify(text);
}

/** One that we cannot read, the server could not have read either. */
export function readSettings(path: string): string | undefined {
  try {
    return readTextFile(path);
  } catch {
    return undefined;
  }
}
