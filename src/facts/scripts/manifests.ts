import { compileGlob } from '../../shared/glob.ts';
import { at, isObject, jsonIn, listOf } from '../../shared/json.ts';
import { matchPaths } from '../shell/globs.ts';
import type { ScriptFile } from './files.ts';
import type { Launch } from './launch.ts';

/** A package.json, a composer.json or a deno.json. */
export interface Manifest {
  readonly file: ScriptFile;
  readonly json: unknown;
  readonly tasks: Readonly<Record<string, unknown>>;
}

const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*"?)|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|,(?=\s*[}\]])/g;

export function manifestOf(launch: Launch, file: ScriptFile | undefined): Manifest | undefined {
  if (!file) return undefined;
  launch.report.spend('work', file.text.length);
  const json = jsonIn(file.text) ?? jsonIn(file.text.replace(STRING_OR_COMMENT, '$1'));
  const tasks = at(json, 'scripts') ?? at(json, 'tasks');
  return { file, json, tasks: isObject(tasks) ? tasks : {} };
}

/** The packages of a workspace that the filters name, by name or by folder. No filter stands for all. */
export function membersOf(launch: Launch, root: Manifest, filters: readonly string[]): Manifest[] {
  const { folder } = root.file;
  const declared = listOf(at(root.json, 'workspaces', 'packages') ?? at(root.json, 'workspaces'));
  const listed = launch.files.open('pnpm-workspace.yaml', folder)?.text.matchAll(/^[ \t]*- +["']?([^"'\s]+)/gm) ?? [];
  const patterns = [...declared, ...[...listed].map(([, pattern]) => pattern)].filter(
    (item) => typeof item === 'string',
  );
  const matchers = filters.map((filter) =>
    compileGlob(
      filter
        .slice(0, 256)
        .replace(/^\.{3}|\.{3}$|^\.\/|\/$|[{}^]/g, '')
        .replace(/\*+/g, '**'),
    ),
  );
  const folders = patterns
    .filter((pattern) => !pattern.startsWith('!'))
    .flatMap((pattern) => matchPaths(`${folder}/${pattern.replace(/^\.\//, '')}`, folder, launch.report));
  return [...new Set(folders.map(({ path }) => path))].flatMap((path) => {
    const member = manifestOf(launch, launch.files.open('package.json', path));
    const name = String(at(member?.json, 'name'));
    const names = [name, name.replace(/^@.*\//, ''), path.slice(folder.length + 1)];
    return member && (filters.length === 0 || matchers.some((matches) => names.some(matches))) ? [member] : [];
  });
}
