import { hash } from 'node:crypto';
import { differencesOf } from '../pins/difference.ts';
import { listPins } from '../pins/review.ts';
import { labelOf, poisonIn, type Standing } from '../pins/standing.ts';
import type { Store } from '../store/store.ts';
import type { PinChange, PinReview } from './shapes.ts';

interface Offered {
  readonly digest: string;
  readonly key: string;
  readonly server: string;
  readonly standing: Standing;
  readonly isRejected: boolean;
}

export function reviewPins(state: Store): PinReview {
  const offers = offeredPins(state);
  return {
    servers: listPins(state).map(({ name, key, tools }) => ({ name, key, tools })),
    changes: offers.filter(({ isRejected }) => !isRejected).map(changeOf),
    rejected: offers.filter(({ isRejected }) => isRejected).map(changeOf),
  };
}

export function waitingPins(state: Store): Offered[] {
  return offeredPins(state).filter(({ isRejected }) => !isRejected);
}

/** Every definition that differs from its pin. */
export function offeredPins(state: Store): Offered[] {
  return listPins(state).flatMap(({ key, name: server, waiting, rejected }) =>
    [...waiting, ...rejected].map((standing, index) => {
      const digest = hash('sha256', JSON.stringify([key, standing]));
      return { digest, key, server, standing, isRejected: index >= waiting.length };
    }),
  );
}

function changeOf({ digest, server, standing }: Offered): PinChange {
  const { name, pinned } = standing;
  return {
    digest,
    server,
    tool: labelOf(name),
    isNew: pinned === undefined,
    poison: poisonIn(standing),
    differences: differencesOf(standing),
  };
}
