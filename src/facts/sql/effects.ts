import type { Effects } from '../types.ts';
import { readWindowsCommand } from '../windows/read-windows.ts';
import { DIALECTS, splitStatements, type Token } from './tokens.ts';

/** Words after which a string is a command, or a file on the database's machine. */
const REACHING_WORDS = new Map<string, 'run' | 'run-cmd' | 'read' | 'write'>([
  ['PROGRAM', 'run'],
  ['XP_CMDSHELL', 'run-cmd'],
  ['PG_READ_FILE', 'read'],
  ['PG_READ_BINARY_FILE', 'read'],
  ['LO_IMPORT', 'read'],
  ['LOAD_FILE', 'read'],
  ['INFILE', 'read'],
  ['READFILE', 'read'],
  ['READ_TEXT', 'read'],
  ['READ_BLOB', 'read'],
  ['READ_CSV', 'read'],
  ['OUTFILE', 'write'],
  ['DUMPFILE', 'write'],
  ['WRITEFILE', 'write'],
]);
const MAY_REACH = new RegExp(`\\b(${[...REACHING_WORDS.keys()].join('|')})\\b\\s*([('"$#]|[en]'|/\\*|--)`, 'i');

export function reachesMachine(sql: string): boolean {
  return MAY_REACH.test(sql);
}

/** What SQL would do outside the database, in any dialect that would accept it. */
export function readSqlEffects(sql: string, effects: Effects): void {
  const statements = DIALECTS.flatMap((dialect) => splitStatements(sql, dialect)).filter(({ broken }) => !broken);
  const groups: Token[][] = statements.map(({ tokens }) => tokens);
  const seen = new Set<string>();
  for (const tokens of groups) {
    for (const [index, token] of tokens.entries()) {
      if (typeof token !== 'string') groups.push(token);
      const kind = typeof token === 'string' ? REACHING_WORDS.get(token) : undefined;
      const next = tokens[index + 1];
      const text = kind && stringAt(Array.isArray(next) ? next : tokens.slice(index + 1, index + 3));
      if (!text || seen.has(kind + text)) continue;
      seen.add(kind + text);
      if (kind === 'run') effects.shell(text);
      else if (kind === 'run-cmd') readWindowsCommand(text, effects);
      else effects.path(text, kind);
    }
  }
}

/** The string that these tokens start with. `E'a'` and `N'a'` are strings, and so is `"a"` to MySQL. */
function stringAt([first, second]: readonly Token[]): string | undefined {
  const token = first === 'E' || first === 'N' ? second : first;
  return typeof token === 'string' && /^['"]/.test(token) ? token.slice(1).replaceAll("''", "'") : undefined;
}
