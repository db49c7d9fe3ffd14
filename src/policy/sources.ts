// For each kind of condition, texts that between them hold every text which its patterns are tried on.
import { at, listOf } from '../shared/json.ts';
import type { Source } from './prefilter.ts';
import type { Caller, Subject } from './subject.ts';

export const AGENT: Source<Caller> = ({ agent }) => [agent];
export const SESSION: Source<Caller> = ({ session }) => [session];

export const COMMANDS: Source<Subject> = ({ name, facts }) => [
  name,
  ...facts.commands.flatMap(({ text, segments }) => [
    text,
    ...segments.flatMap(({ spellings, unwrapped }) => [...spellings, ...unwrapped]),
  ]),
];
export const ASSIGNMENTS: Source<Subject> = ({ facts }) =>
  facts.commands.flatMap(({ segments }) => segments.flatMap(({ assignments }) => assignments));
export const PATHS: Source<Subject> = ({ facts }) => facts.paths.flatMap(({ locations }) => locations);
export const URLS: Source<Subject> = ({ facts }) => facts.urls.flatMap(({ href, written }) => [href, written]);
export const HOSTS: Source<Subject> = ({ facts }) => facts.urls.map(({ host }) => host);
export const RECIPIENTS: Source<Subject> = ({ facts }) => facts.recipients.map((text) => text.trim());
export const STATEMENTS: Source<Subject> = ({ facts }) => facts.sql.map(({ text }) => text.trim());

const byArgument = new Map<string, Source<Subject>>();

/** The same one for each name, so that a thousand rules on an argument read it once. */
export function argumentSource(name: string): Source<Subject> {
  const source = byArgument.get(name) ?? ((subject) => textsOf(at(subject.arguments, name)));
  byArgument.set(name, source);
  return source;
}

function textsOf(value: unknown): string[] {
  return (Array.isArray(value) ? listOf(value) : [value])
    .filter((item) => item !== undefined)
    .map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
}
