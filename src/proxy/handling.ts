import type { Step } from '../gate/recorder.ts';
import type { Readable } from '../wire/messages.ts';
import type { Peer } from './peer.ts';

/** What is to become of one message. It gives the text to pass on, if any, and itself sends what answers the sender. */
export type Handling = Step<string | undefined>;

/** The messages of one line, on their way to one peer. */
export interface Passage {
  readonly to: Peer;
  /** Undefined where we made the messages ourselves. */
  readonly line?: Readable;
  readonly handlings: readonly Handling[];
}

export const DROPPED: Handling = { finish: () => undefined };

export function passing(text: string): Handling {
  return { finish: () => text };
}

/** The gate's step, with its answer put into the protocol's words. */
export function translated<Answer>(
  { entry, isRoutine, finish }: Step<Answer | undefined>,
  translate: (answer: Answer) => string | undefined,
): Handling {
  return {
    entry,
    isRoutine,
    finish(mayPass) {
      const answer = finish(mayPass);
      return answer === undefined ? undefined : translate(answer);
    },
  };
}
