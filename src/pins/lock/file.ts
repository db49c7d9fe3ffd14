// The text of `portcullis.lock`, read and written.
import { lstatSync } from 'node:fs';
import { describeProblem } from '../../clients/config-file.ts';
import { JSON_SYNTAX } from '../../clients/syntax/json.ts';
import { childAt, type Key, TextProblem } from '../../clients/syntax/tree.ts';
import { UserError } from '../../shared/errors.ts';
import { at, isObject, unicodeEscaped } from '../../shared/json.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { canonical } from '../canonical.ts';
import { INSTRUCTIONS } from '../standing.ts';

export interface LockedServer {
  /** Its entry's name. Entries of one name that offer different things are each a server. */
  readonly name: string;
  /** Canonical JSON by the tool's name, with the instructions under `INSTRUCTIONS` if it has any. */
  readonly definitions: ReadonlyMap<string, string>;
}

export const MAX_LOCK_MIB = 16;
const VERSION = 1;
const CONFLICT = /^(<{7}|={7}|>{7})(?!\S)/m;
const INVISIBLE = /(?![\n ])[\p{Cc}\p{Cf}\p{Z}\p{Co}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** A `UserError` names the file, the line and the cause. */
export function readLock(path: string): LockedServer[] {
  // A cloned repository could point it at any file of the person's.
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    throw new UserError(`${path}: it is a link, and not a file.`);
  const text = readTextFile(path, { maxMiB: MAX_LOCK_MIB }) ?? '';
  try {
    return serversIn(text);
  } catch (error) {
    throw new UserError(describeProblem(error, path, text));
  }
}

/** The same servers give the same text, in whatever order they come and however a checkout ends its lines. */
export function lockText(servers: readonly LockedServer[]): string {
  const texts = servers.map(({ name, definitions }) => {
    const { [INSTRUCTIONS]: instructions, ...tools } = Object.fromEntries(
      [...definitions.keys()].sort().map((key) => [key, JSON.parse(definitions.get(key) as string)]),
    );
    return JSON.stringify({ name, instructions, tools });
  });
  const sorted = [...new Set(texts)].sort().map((text) => JSON.parse(text));
  return `${JSON.stringify({ version: VERSION, servers: sorted }, null, 2).replace(INVISIBLE, unicodeEscaped)}\n`;
}

function serversIn(text: string): LockedServer[] {
  const conflict = CONFLICT.exec(text);
  if (conflict) throw new TextProblem('it has a merge conflict', conflict.index);
  const { value, root } = JSON_SYNTAX.parse(text);
  const problem = (message: string, ...keys: Key[]): TextProblem =>
    new TextProblem(message, childAt(root, keys)?.start ?? 0);
  const [version, servers] = [at(value, 'version'), at(value, 'servers')];
  if (typeof version === 'number' && version > VERSION) throw problem('a later Portcullis wrote it', 'version');
  if (version !== VERSION || !Array.isArray(servers)) throw problem('expected "version": 1 and a list of "servers"');
  return servers.map((server, index) => {
    const [name, instructions, tools] = ['name', 'instructions', 'tools'].map((key) => at(server, key));
    if (typeof name !== 'string' || !isObject(tools) || !Object.values(tools).every(isObject))
      throw problem('a server needs a "name", and its "tools" by name', 'servers', index);
    const members = [...(instructions ? [[INSTRUCTIONS, instructions] as const] : []), ...Object.entries(tools)];
    return { name, definitions: new Map(members.map(([key, definition]) => [key, canonical(definition)])) };
  });
}
