import { type Store, unlessUnusable } from '../store/store.ts';
import type { ParsedPolicy } from './parse.ts';

export type Parser = (path: string, text: string) => Promise<ParsedPolicy>;

export const parseAnew: Parser = async (path, text) => (await import('./parse.ts')).parsePolicy(path, text);

/**
 * Loading the YAML and schema libraries takes as long as all the rest of start-up, so a file is parsed once for each
 * content. The parser's own code counts too: the name of this file in the build holds a hash of all that it imports.
 */
export function cachingParser(state: Store): Parser {
  return async (file, text) => {
    // Two installed copies would otherwise take turns at replacing one row.
    const path = `${file}\n${import.meta.dirname}`;
    // Comparing the text is quicker than hashing it.
    const digest = `${import.meta.filename}\n${text}`;
    const query = 'SELECT parsed FROM parsed_policies WHERE path = ? AND digest = ?';
    const known = unlessUnusable(() => state.read(() => state.statement(query).get(path, digest)));
    if (known) return JSON.parse(known.parsed) as ParsedPolicy;
    const parsed = await parseAnew(file, text);
    const put = 'INSERT OR REPLACE INTO parsed_policies (path, digest, parsed) VALUES (?, ?, ?)';
    unlessUnusable(() => state.transaction(() => state.statement(put).run(path, digest, JSON.stringify(parsed))));
    return parsed;
  };
}
