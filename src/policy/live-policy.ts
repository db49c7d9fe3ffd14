import { messageOf } from '../shared/errors.ts';
import { warn } from '../shared/terminal.ts';
import { compileFloor, FLOOR_PATH, readFloor, withFloor } from './floor.ts';
import { keepPolicy } from './kept.ts';
import { awaitProjectFiles, findPolicyTexts, type PolicyLookup, type PolicyText, policyPaths } from './lookup.ts';
import type { Parser } from './parse-cache.ts';
import { compilePolicy, type Policy, type PolicyOverrides } from './policy.ts';

/** Half of what an editor is writing may load, and allow more. So two looks this far apart have to agree. */
const SETTLE_MS = 250;

/** Reads the files again. Where they have changed, it gives a promise that settles when that is dealt with. */
type Look = () => Promise<unknown> | undefined;

export interface LivePolicy {
  readonly initial: Policy;
  /** The files that are in force, and those that would be if they appeared. */
  paths(): string[];
  /** Calls back with each good edit. A broken one is reported, and the last good policy stays, but a broken floor refuses. */
  follow(onChange: (policy: Policy) => void): Look;
  /** The same, for a process that is never idle. */
  watch(onChange: (policy: Policy) => void): Look;
}

export async function loadPolicy(
  lookup: PolicyLookup,
  overrides: PolicyOverrides,
  parse?: Parser,
): Promise<LivePolicy> {
  const compile = async (texts: readonly PolicyText[]): Promise<Policy> => {
    const policy = await compilePolicy(texts, overrides, parse);
    for (const warning of policy.warnings) warn(warning);
    const { state, stranger, readOnly } = lookup;
    const good = texts.filter(({ path, trusted, vacancy }) => !vacancy && (trusted || path === stranger));
    if (state && !readOnly) for (const { path, text } of good) keepPolicy(state, path, text);
    return policy;
  };
  awaitProjectFiles(lookup);
  const texts = findPolicyTexts(lookup, 'create');
  const floorText = readFloor();
  let [own, floor] = [await compile(texts), await compileFloor(floorText, overrides)];
  const follow = (onChange: (policy: Policy) => void): Look => {
    const lookAtOwn = lookFor<PolicyText[] | string>(
      texts,
      () => readOrFail(lookup),
      async (found) => {
        const policy = typeof found === 'string' ? found : await compile(found).catch(messageOf);
        if (typeof policy === 'string') return warn(`keeping the last good policy. ${policy}`);
        own = policy;
        onChange(withFloor(own, floor));
      },
    );
    // Apart from the rest, or a user's broken file would keep an old floor in force.
    const lookAtFloor = lookFor(floorText, readFloor, async (found) => {
      floor = await compileFloor(found, overrides);
      onChange(withFloor(own, floor));
    });
    return () => {
      const changes = [lookAtOwn(), lookAtFloor()];
      return changes.some(Boolean) ? Promise.all(changes) : undefined;
    };
  };
  return {
    initial: withFloor(own, floor),
    paths: () => [...policyPaths(lookup), FLOOR_PATH],
    follow,
    watch(onChange) {
      const look = follow(onChange);
      setInterval(look, SETTLE_MS).unref();
      return look;
    },
  };
}

function lookFor<Found>(initial: Found, read: () => Found, apply: (found: Found) => Promise<void>): Look {
  let applied = JSON.stringify(initial);
  let change: Promise<void> | undefined;
  const settle = async (seen: string): Promise<void> => {
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    const found = read();
    if (JSON.stringify(found) === seen) {
      applied = seen;
      await apply(found);
    }
    change = undefined;
  };
  return () => {
    const seen = JSON.stringify(read());
    if (seen !== applied) change ??= settle(seen);
    return change;
  };
}

function readOrFail(lookup: PolicyLookup): PolicyText[] | string {
  try {
    return findPolicyTexts(lookup, 'fail');
  } catch (error) {
    return messageOf(error);
  }
}
