import { at, type JsonObject } from '../shared/json.ts';
import { type WordSet, wordSet, wordsOf } from '../shared/words.ts';
import type { Profile } from './profile.ts';
import { FILE_WORDS } from './roles.ts';
import { searchOfTool } from './searches.ts';
import { isNamed, LOOKING_VERBS } from './tool.ts';
import type { PathFact } from './types.ts';
import { fitsName, isOneOf } from './words.ts';

export type Use = Pick<PathFact, 'access' | 'recursive' | 'sent' | 'opens' | 'moved' | 'search' | 'sizeOnly'>;

const SOURCE_WORDS = wordSet('source sources src from old input in template attachment attachments');
const TARGET_WORDS = wordSet('destination dest dst to new output out outfile save');
const PROJECT_WORDS = wordSet('repo repository project workspace');
const MOVING_WORDS = wordSet('move mv rename');
const DELETING_WORDS = wordSet('delete remove rm rmdir rmtree unlink destroy purge wipe erase trash shred empty clear');
/** What a tool's name ends in if it deletes the path itself, unlike `delete_lines` or `remove_unused_imports`. */
const DELETED_THINGS = wordSet(`${FILE_WORDS} ${DELETING_WORDS}
  paths item items entry tree all recursive recursively contents project workspace tool`);
const PERMISSION_WORDS = wordSet('chmod chown permission permissions');
const SENDING_WORDS = wordSet('upload attach send share publish drop');
const STAGING_WORDS = wordSet('add commit');
const SWEEPING_WORDS = wordSet('copy cp zip tar archive compress backup sync grep ripgrep move mv');
const WRITING_WORDS = wordSet(
  'write create append edit replace insert download export screenshot patch modify update apply',
);
/** A tool that tells a file's size and dates has a name of just these words, perhaps after `get`. */
const ASKS_ABOUT_FILE = 'file|path info|metadata|size|stat|stats|exists, stat|lstat, stat|lstat file|path';
const CONTENT_ARGUMENTS = ['content', 'contents', 'file_text', 'new_str', 'new_string', 'edits'];
/** One tool may do several things, and say which in one of these. */
const ACTION_ARGUMENTS = ['command', 'operation', 'action', 'op', 'type'];
const DESCRIBES_OUTPUT = /^(file ?name|path) to (save|write)|^(save|write) /i;

/** What a tool does to the path in one of its arguments. */
export function usesOf(profile: Profile, argument: string, schema: unknown, siblings: JsonObject): Use[] {
  const { tool } = profile;
  const words = wordsOf(argument);
  const action = ACTION_ARGUMENTS.flatMap((name) => {
    const value = siblings[name];
    return typeof value === 'string' && /^\w{1,32}$/.test(value) ? wordsOf(value) : [];
  });
  const does = (verbs: WordSet): boolean => isNamed(tool, verbs) || verbs.hasAny(action);
  const read: Use = {
    access: 'read',
    ...(does(SWEEPING_WORDS) && { recursive: true }),
    ...((does(SENDING_WORDS) || argument.toLowerCase().startsWith('attachment')) && { sent: true }),
  };
  const description = at(schema, 'description');
  if (TARGET_WORDS.hasAny(words) || (typeof description === 'string' && DESCRIBES_OUTPUT.test(description)))
    return [{ access: 'write' }];
  if (fitsName(tool.words.slice(isOneOf(tool.words[0], 'get check fs') ? 1 : 0), ASKS_ABOUT_FILE))
    return [{ access: 'read', sizeOnly: true }];
  const search = searchOfTool(tool, siblings);
  if (search) return [{ ...read, recursive: true, search }];
  if (tool.looks) return [read];
  if (SOURCE_WORDS.hasAny(words)) return does(MOVING_WORDS) ? [read, { access: 'delete', moved: true }] : [read];
  if (deletesPath(profile, action)) {
    const isOneFile = isOneOf(tool.words.at(-1), 'file files') || tool.words.includes('unlink');
    return [{ access: 'delete', recursive: !isOneFile || siblings.recursive === true }];
  }
  if (profile.program !== undefined || PROJECT_WORDS.hasAny(words)) return [read];
  if (does(PERMISSION_WORDS)) {
    const opens = /^[0-7]{2,3}[2367]$|^[46][0-7]{3}$|[ao]\+r?w/.test(
      JSON.stringify(siblings.mode ?? siblings.permissions ?? '').replaceAll('"', ''),
    );
    return [{ access: 'permissions', recursive: siblings.recursive === true, opens }];
  }
  if (CONTENT_ARGUMENTS.some((name) => name in siblings)) return [{ access: 'write' }];
  if (does(SENDING_WORDS) || does(STAGING_WORDS) || onlyLooksNow(profile, siblings)) return [read];
  if (profile.categories.includes('write') || profile.isDestructive || does(WRITING_WORDS)) {
    return does(SWEEPING_WORDS) ? [read, { access: 'write' }] : [{ access: 'write' }];
  }
  return [read];
}

function deletesPath({ tool, program }: Profile, action: readonly string[]): boolean {
  if (program !== undefined) return false;
  const deletes = (words: readonly string[]): boolean =>
    DELETING_WORDS.hasAny(words) && DELETED_THINGS.has(words.at(-1));
  return deletes(tool.words) || (isNamed(tool, FILE_WORDS) && deletes(action));
}

/** Only an argument that the tool declares can make it look safer: the server ignores any other. */
function onlyLooksNow({ tool }: Profile, siblings: JsonObject): boolean {
  return ACTION_ARGUMENTS.some((name) => Object.hasOwn(tool.parameters, name) && LOOKING_VERBS.has(siblings[name]));
}
