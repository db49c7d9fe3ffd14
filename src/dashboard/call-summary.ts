// A call in one line: what it runs or touches first, whatever the order of its arguments.
import { readBuiltInCall } from '../facts/builtin-tools.ts';
import { roleOf } from '../facts/roles.ts';
import { describeTool } from '../facts/tool.ts';
import { filesPatchedBy } from '../facts/values.ts';
import { isObject } from '../shared/json.ts';
import { shorten } from '../shared/terminal.ts';
import { BUILTIN, type Role } from '../shared/types.ts';
import type { CallLine, FullRecord } from './shapes.ts';

/** A number says nothing without its name, and never leads. */
type Value = [role: Role | 'number' | undefined, text: string];

const LENGTH = 200;
const LONG = 100;
const MAX_DEPTH = 8;
/** The first of these that a call has leads its line. */
const LEADS: readonly (readonly Value[0][])[] = [
  ['command', 'arguments'],
  ['sql'],
  ['code'],
  ['url'],
  ['path'],
  ['recipient'],
  [undefined, 'content'],
  ['directory'],
];

export function summaryOf(request: FullRecord, project: string | undefined): Pick<CallLine, 'summary' | 'detail'> {
  const { server, tool: name, reason } = request;
  const plain = server === BUILTIN ? readBuiltInCall(name, request.arguments) : undefined;
  // Some tools' arguments are added to or dropped when they are read. Those are shown as they were sent.
  const given = plain?.name === 'apply_patch' ? plain.arguments : request.arguments;
  // What a person did is recorded with a sentence that says so.
  if (given === undefined || (server === 'portcullis' && request.agent === 'person' && reason))
    return { summary: shorten(reason ?? '', LENGTH), detail: '' };
  const tool = describeTool(plain?.name ?? name, undefined, given, {});
  const valuesIn = (value: unknown, key: string, depth: number): Value[] => {
    if (typeof value === 'string') {
      const patched = /^(patch|diff|input)/.test(key) ? filesPatchedBy(value) : [];
      if (patched.length > 0) return patched.map(({ path }) => ['path', path]);
      return value ? [[roleOf(tool, key, undefined), value]] : [];
    }
    if (typeof value === 'number') return [['number', `${key} ${value}`]];
    if (depth === MAX_DEPTH) return [];
    if (Array.isArray(value)) return value.flatMap((item) => valuesIn(item, key, depth + 1));
    return isObject(value) ? Object.entries(value).flatMap(([own, member]) => valuesIn(member, own, depth + 1)) : [];
  };
  const values = valuesIn(given, '', 0);
  const lead = LEADS.find((roles) => values.some(([role]) => roles.includes(role)));
  if (!lead) return { summary: shorten(JSON.stringify(given).replace(/^\{\}$/, ''), LENGTH), detail: '' };
  const shown = ([role, text]: Value): string =>
    role === 'path' && project && text.startsWith(`${project}/`) ? text.slice(project.length + 1) || text : text;
  // Within each part, a program comes before its arguments, and a long text after the short ones.
  const placeOf = ([role, text]: Value): number =>
    Number(role === 'arguments' || (role !== 'command' && text.length > LONG));
  const sorted = values.toSorted((one, other) => placeOf(one) - placeOf(other));
  const [first, rest] = [true, false].map((leads) =>
    sorted.filter(([role]) => lead.includes(role) === leads).map(shown),
  ) as [string[], string[]];
  return {
    summary: shorten(first.join(lead.includes('command') ? ' ' : ' · '), LENGTH),
    detail: shorten(rest.join(' · '), LENGTH).replace(/\s+/g, ' '),
  };
}
