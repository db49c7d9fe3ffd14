// The parts of a message that we act on, and the shape that each must have. Later code can rely on it.
import { isObject } from '../shared/json.ts';
import { folded } from '../shared/words.ts';

/** A `name` is text that must be there. `any` is a part whose key alone matters. */
type Shape = 'name' | 'text' | 'any' | readonly [Shape] | { readonly [key: string]: Shape };

const TASK: Shape = { taskId: 'text', result: 'any', error: 'any' };
const CALL_RESULT: Shape = { ...TASK, task: TASK, resultType: 'any', requestState: 'any' };

/** The first row whose method fits counts. */
const PARAMS: readonly (readonly [RegExp, Shape])[] = [
  [/^tools\/call$/, { name: 'name', arguments: 'any' }],
  [/^prompts\/get$/, { name: 'text', arguments: 'any' }],
  [/^(resources|skills)\//, { uri: 'text' }],
  [/^subscriptions\/listen$/, { notifications: { resourceSubscriptions: ['text'] } }],
  [/^(notifications\/)?tasks(\/|$)/, TASK],
  [/^notifications\/cancelled$/, { requestId: 'any' }],
];

const RESULTS: readonly (readonly [RegExp, Shape])[] = [
  [
    /^tools\/list$/,
    { tools: [{ name: 'name', description: 'text', inputSchema: 'any', annotations: 'any' }], nextCursor: 'any' },
  ],
  [/^(initialize|server\/discover)$/, { instructions: 'any' }],
  [/^(tools\/call|resources\/read|prompts\/get|tasks\/.*)$/, CALL_RESULT],
  [/^roots\/list$/, { roots: [{ uri: 'text' }] }],
];

export interface Misfit {
  /** Completes "The message ...". */
  readonly problem: string;
  /** Another reader could take it for something else than we do. */
  readonly isAmbiguous: boolean;
}

export function misfitInParams(method: string, params: unknown): Misfit | undefined {
  return misfitIn(params ?? {}, PARAMS.find(([methods]) => methods.test(method))?.[1] ?? 'any', 'params');
}

export function misfitInResult(method: string, result: unknown): Misfit | undefined {
  // What is no object has no keys to be misread, and is still inspected as a whole.
  if (!isObject(result)) return undefined;
  return misfitIn(result, RESULTS.find(([methods]) => methods.test(method))?.[1] ?? 'any', 'result');
}

/** The known key that a reader in Go would take another of the value's keys for. */
export function lookalikeKey(value: object, known: readonly string[]): string | undefined {
  for (const key of Object.keys(value)) {
    if (known.includes(key)) continue;
    const twin = known.find((name) => name.length === key.length && folded(name) === folded(key));
    if (twin) return twin;
  }
  return undefined;
}

function misfitIn(value: unknown, shape: Shape, name: string): Misfit | undefined {
  const wrong = (kind: string): Misfit => ({ problem: `does not give "${name}" as ${kind}`, isAmbiguous: false });
  if (shape === 'any') return undefined;
  if (shape === 'text' || shape === 'name') return typeof value === 'string' ? undefined : wrong('text');
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return wrong('a list');
    return firstOf(value, (item) => misfitIn(item, shape[0], name));
  }
  if (!isObject(value)) return wrong('keys and values');
  const twin = lookalikeKey(value, Object.keys(shape));
  if (twin) return { problem: `has a key that differs from "${twin}" only in case`, isAmbiguous: true };
  const keys = Object.keys(value);
  // The keys are not named, since they are the sender's text.
  if (keys.length > 1 && new Set(keys.map(folded)).size < keys.length)
    return { problem: `has two keys in "${name}" that differ only in case`, isAmbiguous: true };
  // Some serialisers write null for whatever is left out.
  return firstOf(Object.entries(shape), ([key, inner]) =>
    inner === 'name' || (value[key] ?? undefined) !== undefined ? misfitIn(value[key], inner, key) : undefined,
  );
}

function firstOf<Item>(items: readonly Item[], check: (item: Item) => Misfit | undefined): Misfit | undefined {
  for (const item of items) {
    const misfit = check(item);
    if (misfit) return misfit;
  }
  return undefined;
}
