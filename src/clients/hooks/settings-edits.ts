// Our handlers into a client's settings and out again. Every other byte stays.
import { at, isObject, listOf } from '../../shared/json.ts';
import { JSON_SYNTAX } from '../syntax/json.ts';
import { append, type Hollows, insideOf, prune, replace } from '../syntax/json-edits.ts';
import { lineBreakOf } from '../syntax/splices.ts';
import { type Key, valueAt } from '../syntax/tree.ts';
import { type Handler, handlersIn, isAsWanted, seesEveryTool, wantedHandler } from './handlers.ts';
import type { HookLaunch, HookPlace } from './line.ts';
import type { HookSettings } from './table.ts';

/** What the text alone cannot tell about how the file was before. */
export interface Traces {
  readonly hollows: Hollows;
  /** The keys that we added beside `hooks`. */
  readonly added: readonly string[];
  readonly hadHooks?: boolean;
  /** The text, where it held no value at all. */
  readonly blank?: string | undefined;
}

export function tracesOf(text: string, settings: HookSettings): Traces {
  const value = valueIn(text);
  const containers = [[], ['hooks'], ...Object.keys(settings.events).map((event) => ['hooks', event])];
  const empty = containers.filter((keys) => Object.keys(valueAt(value, keys) ?? [0]).length === 0);
  return {
    hollows: Object.fromEntries(empty.map((keys) => [JSON.stringify(keys), insideOf(text, keys)])),
    added: Object.keys(settings.requires ?? {}).filter((key) => at(value, key) === undefined),
    hadHooks: hasHooks(text),
    blank: value === undefined ? text : undefined,
  };
}

/** A handler that is right stays as it is, and a new one comes last: Codex's trust is bound to content and position. */
export function withHook(before: string, settings: HookSettings, place: HookPlace, launch: HookLaunch): string {
  let text = valueIn(before) === undefined ? withRoot(before) : before;
  for (const [key, value] of Object.entries(settings.requires ?? {}))
    if (at(valueIn(text), key) === undefined) text = append(text, [], key, value);
  for (const [event, moment] of Object.entries(settings.events)) {
    const wanted = wantedHandler(settings, place, launch, moment);
    const present = handlersIn(text, settings, place).filter((handler) => handler.event === event);
    const kept = present.find(seesEveryTool);
    if (kept && !isAsWanted(kept, wanted)) text = replace(text, kept.keys, wanted);
    const matcher = moment === 'prompt' ? {} : { matcher: settings.everyTool };
    if (!kept) text = addItem(text, event, settings.everyTool ? { ...matcher, hooks: [wanted] } : wanted);
    const surplus = present.filter((handler) => handler !== kept);
    text = without(text, surplus, {});
  }
  return text;
}

export function withoutHook(before: string, settings: HookSettings, place: HookPlace, traces: Traces): string {
  let text = without(before, handlersIn(before, settings, place), traces.hollows);
  // Hooks that came after ours were written to a file that had those keys.
  for (const key of hasHooks(text) && !traces.hadHooks ? [] : traces.added)
    if (at(valueIn(text), key) !== undefined) text = prune(text, [key], traces.hollows);
  return traces.blank !== undefined && text.trim() === withRoot(traces.blank).trim() ? traces.blank : text;
}

/** The last goes first, so that the places of the others hold. */
function without(before: string, handlers: readonly Handler[], hollows: Hollows): string {
  return handlers.reduceRight((text, { keys }) => {
    const isAloneInGroup = keys.length > 3 && listOf(valueAt(valueIn(text), keys.slice(0, -1))).length === 1;
    return prune(text, isAloneInGroup ? keys.slice(0, -2) : keys, hollows);
  }, before);
}

function addItem(text: string, event: string, item: unknown): string {
  const hooks = at(valueIn(text), 'hooks');
  if (!isObject(hooks)) return append(text, [], 'hooks', { [event]: [item] });
  const keys: Key[] = ['hooks', event];
  return Object.hasOwn(hooks, event) ? append(text, keys, undefined, item) : append(text, ['hooks'], event, [item]);
}

function hasHooks(text: string): boolean {
  return Object.values(at(valueIn(text), 'hooks') ?? {}).some((list) => listOf(list).length > 0);
}

function withRoot(blank: string): string {
  const lineBreak = lineBreakOf(blank);
  return `${blank}${/[^\r\n]$/.test(blank) ? lineBreak : ''}{}${lineBreak}`;
}

function valueIn(text: string): unknown {
  return JSON_SYNTAX.parse(text).value;
}
