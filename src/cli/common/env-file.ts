import { UserError } from '../../shared/errors.ts';

export interface Assignment {
  readonly name: string;
  readonly value: string;
  readonly line: number;
}

const ASSIGNMENT = /^\s*(?:export\s+)?([\w.-]+)\s*=(.*)$/s;
const QUOTED = /^(["'`])(.*?)\1\s*(?:#.*)?$/s;

/**
 * The assignments of a dotenv file. `util.parseEnv` gives no line and turns a slip into a wrong value, which here
 * could mean the wrong policy. A line that `concerns` us must be clear; any other is not ours to judge.
 */
export function parseEnvFile(path: string, text: string, concerns: (line: string) => boolean): Assignment[] {
  return text.split(/\r\n?|\n/).flatMap((content, index) => {
    if (/^\s*(#|$)/.test(content) || !concerns(content)) return [];
    const problem = (cause: string): UserError => new UserError(`${path}:${index + 1}: ${cause}.`);
    const [, name, rest = ''] = ASSIGNMENT.exec(content) ?? [];
    if (name === undefined) throw problem('expected NAME=value');
    const written = rest.trim();
    if (/^[“”‘’]/.test(written)) throw problem('the value has typographic quotes. Use plain ones');
    const value = /^["'`]/.test(written) ? QUOTED.exec(written)?.[2] : rest.replace(/\s#.*/s, '').trim();
    if (value === undefined) throw problem('the quote does not close at the end of the line');
    return [{ name, value, line: index + 1 }];
  });
}
