import { at } from '../shared/json.ts';
import { CATEGORIES, type Category } from '../shared/types.ts';
import { type WordSet, wordSet } from '../shared/words.ts';
import { FILE_WORDS, holdsText, RUN_WORDS, roleOf, SHELL_NAMES, SHELL_WORDS } from './roles.ts';
import { isNamed, type Tool } from './tool.ts';

const WRITE_WORDS = wordSet(`
  write create edit save append insert add put set upload mkdir touch move mv copy cp rename replace push commit`);
const FETCH_WORDS = wordSet('fetch http https curl download navigate browse scrape crawl web');
const DESTRUCTIVE_WORDS = wordSet(`
  delete destroy remove purge kill wipe truncate reset erase terminate uninstall rm rmdir unlink prune`);
const DISK_WORDS = wordSet('disk drive volume partition device filesystem fs storage');
const POINTER_WORDS = wordSet('drag browser mouse down');
const DANGEROUS_WORDS = wordSet(`
  stop shutdown reboot restart migrate resize modify update patch configure send post move deploy merge publish apply
  install upgrade scale`);
const RUNNABLE_WORDS = wordSet(`${SHELL_WORDS} script code python javascript`);

export function categoriesOf(tool: Tool): Category[] {
  if (tool.hints.categories) return [...tool.hints.categories];
  const roles = Object.entries(tool.parameters).map(([name, schema]) =>
    // An editor's `command`, with a fixed list of values, runs nothing.
    at(schema, 'enum') === undefined && holdsText(schema) ? roleOf(tool, name, schema) : undefined,
  );
  const acts = (words: WordSet): boolean => !tool.looks && isNamed(tool, words);
  const runs =
    roles.includes('command') ||
    roles.includes('code') ||
    acts(SHELL_NAMES) ||
    (acts(RUN_WORDS) && isNamed(tool, RUNNABLE_WORDS));
  const destroys = isDestructiveByName(tool);
  const writes = acts(WRITE_WORDS) || (destroys && (roles.includes('path') || isNamed(tool, FILE_WORDS)));
  const applies: Record<Category, boolean> = {
    read: tool.looks,
    write: writes,
    exec: runs,
    fetch: isNamed(tool, FETCH_WORDS) || roles.includes('url'),
    'mcp-destructive': destroys,
    'mcp-dangerous': acts(DANGEROUS_WORDS) || (!runs && acts(RUN_WORDS)),
    mcp: false,
  };
  applies.mcp = !Object.values(applies).includes(true);
  // The server's word only ever adds. Servers also give this hint for plain overwriting, which `write` already says.
  if (at(tool.annotations, 'destructiveHint') === true && !writes) applies['mcp-destructive'] = true;
  return CATEGORIES.filter((category) => applies[category]);
}

export function isDestructiveByName(tool: Tool): boolean {
  // Some words destroy only in company: `format_disk` and `drop_table`, but not `format_code` or `drag_and_drop`.
  const formats = tool.words.includes('format') && (tool.words.length === 1 || isNamed(tool, DISK_WORDS));
  const drops = tool.words.includes('drop') && !isNamed(tool, POINTER_WORDS);
  return !tool.looks && (formats || drops || isNamed(tool, DESTRUCTIVE_WORDS));
}
