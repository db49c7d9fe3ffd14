// Every call asks `state.db` a few questions whose answers seldom change. Here one look at the file serves them all.
import type { Store } from './store.ts';

interface Answers {
  readonly dataVersion: number;
  readonly ownVersion: number;
  readonly byQuestion: Map<string, unknown>;
  isOfThisTurn: boolean;
}

const latest = new WeakMap<Store, Answers>();

/**
 * What `ask` reads, as of this turn of the event loop or later: whatever can have caused a call was committed before the
 * call arrived. It is asked again only after a commit, so it must not depend on the time. Not for use in a transaction.
 */
export function steadily<Answer>(state: Store, question: string, ask: () => Answer): Answer {
  let known = latest.get(state);
  if (!known?.isOfThisTurn || known.ownVersion !== state.ownVersion) known = state.read(() => checked(state, known));
  const { byQuestion } = known;
  if (!byQuestion.has(question)) byQuestion.set(question, state.read(ask));
  return byQuestion.get(question) as Answer;
}

function checked(state: Store, known: Answers | undefined): Answers {
  const { ownVersion } = state;
  const dataVersion = state.statement('PRAGMA data_version').get().data_version;
  const holds = known?.ownVersion === ownVersion && known.dataVersion === dataVersion;
  const answers = { dataVersion, ownVersion, byQuestion: holds ? known.byQuestion : new Map(), isOfThisTurn: true };
  void Promise.resolve().then(() => {
    answers.isOfThisTurn = false;
  });
  latest.set(state, answers);
  return answers;
}
