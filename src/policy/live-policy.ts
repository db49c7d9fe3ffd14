import { messageOf } from '../shared/errors.ts';
import { warn } from '../shared/terminal.ts';
import { compileFloor, readFloor, withFloor } from './floor.ts';
import { keepPolicy } from './kept.ts';
import { awaitProjectFiles, findPolicyTexts, type PolicyLookup, type PolicyText } from './lookup.ts';
import type { Parser } from './parse-cache.ts';
import { compilePolicy, type Policy, type PolicyOverrides } from './policy.ts';

/** Polling sees what file watchers miss: editors that replace the file, links, network disks, and `trust`. */
const POLL_MS = 250;

export interface LivePolicy {
  readonly initial: Policy;
  /** Calls back with each good edit. A broken one is reported, and the last good policy stays, but a broken floor refuses. */
  watch(onChange: (policy: Policy) => void): void;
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
  const watch = (onChange: (policy: Policy) => void): void => {
    poll<PolicyText[] | string>(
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
    poll(floorText, readFloor, async (found) => {
      floor = await compileFloor(found, overrides);
      onChange(withFloor(own, floor));
    });
  };
  return { initial: withFloor(own, floor), watch };
}

function poll<Found>(initial: Found, read: () => Found, apply: (found: Found) => Promise<void>): void {
  let applied = JSON.stringify(initial);
  let previous = applied;
  const look = async (): Promise<void> => {
    const found = read();
    const current = JSON.stringify(found);
    // Half of what an editor is writing may load, and allow more. So wait for two looks to agree.
    const isSettled = current === previous;
    previous = current;
    if (isSettled && current !== applied) {
      applied = current;
      await apply(found);
    }
    timer.refresh();
  };
  const timer = setTimeout(look, POLL_MS).unref();
}

function readOrFail(lookup: PolicyLookup): PolicyText[] | string {
  try {
    return findPolicyTexts(lookup, 'fail');
  } catch (error) {
    return messageOf(error);
  }
}
