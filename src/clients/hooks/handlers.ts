// Finding our handlers among the others in a client's settings.
import { isDeepStrictEqual } from 'node:util';
import { at, isObject, type JsonObject, listOf } from '../../shared/json.ts';
import { without } from '../bodies.ts';
import { JSON_SYNTAX } from '../syntax/json.ts';
import { childAt, childrenByKey, type Key, TextProblem } from '../syntax/tree.ts';
import { failsClosed, type HookLaunch, type HookPlace, lineOf, shellOf, startsOurHook } from './line.ts';
import type { HookSettings, Moment } from './table.ts';

export interface Handler {
  readonly event: string;
  readonly keys: readonly Key[];
  readonly matcher: unknown;
  readonly body: JsonObject;
  readonly line: string;
}

const MATCHES_ALL: readonly unknown[] = [undefined, '', '*', '.*'];
const LINE_KEYS = ['command', 'bash', 'powershell'];
/** What a person may add to a handler, since it only changes what the client shows. */
const LABELS = ['statusMessage', 'description'];

/** Throws a `TextProblem` where the text has no place for a hook. */
export function handlersIn(text: string, settings: HookSettings, place: HookPlace): Handler[] {
  const { root, value } = JSON_SYNTAX.parse(text);
  if (value === undefined) return [];
  if (root.kind !== 'map') throw new TextProblem('expected keys and values', root.start);
  const hooks = childAt(root, ['hooks']);
  if (!hooks) return [];
  if (hooks.node.kind !== 'map') throw new TextProblem('"hooks" must hold a list for each event', hooks.start);
  const shell = shellOf(settings, place.platform);
  return [...childrenByKey(hooks.node).values()].flatMap(({ key, node, start }) => {
    const event = String(key);
    if (node.kind !== 'list' && Object.hasOwn(settings.events, event))
      throw new TextProblem(`"${event}" must hold a list`, start);
    return listOf(at(value, 'hooks', event)).flatMap((item, index) => {
      const found = settings.everyTool
        ? listOf(at(item, 'hooks')).map((body, inner) => ({ body, keys: ['hooks', event, index, 'hooks', inner] }))
        : [{ body: item, keys: ['hooks', event, index] }];
      return found.flatMap(({ body, keys }) => {
        const line = LINE_KEYS.map((name) => at(body, name)).find((member) => typeof member === 'string');
        const isOurs = isObject(body) && line !== undefined && startsOurHook(line, place, shell);
        // Looking it up refuses a key that is given twice on the way.
        return isOurs && childAt(root, keys) ? { event, keys, matcher: at(item, 'matcher'), body, line } : [];
      });
    });
  });
}

export function wantedHandler(
  settings: HookSettings,
  place: HookPlace,
  launch: HookLaunch,
  moment: Moment,
): JsonObject {
  const shell = shellOf(settings, place.platform);
  const use = { moment, shell, failsClosed: failsClosed(launch, moment) };
  return settings.handler(lineOf(launch, place, shell, use.failsClosed), use);
}

export function seesEveryTool({ matcher }: Handler): boolean {
  return MATCHES_ALL.includes(matcher);
}

export function isAsWanted({ body }: Handler, wanted: JsonObject): boolean {
  return isDeepStrictEqual(without(body, LABELS), wanted);
}
