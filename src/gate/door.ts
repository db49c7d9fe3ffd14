// What the gate and a door say to each other. A door translates, and hands over what it alone can do.
import type { Choice, Option } from '../approval/answers.ts';
import type { AuditEntry, Clearance } from '../audit/entry.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { OpenCall } from './open-call.ts';
import type { Refusal } from './refusals.ts';

export interface Refused {
  readonly kind: 'refused';
  readonly refusal: Refusal;
}

export type Release =
  /** `approved` are the rules that a person said yes to. */
  | { readonly kind: 'released'; readonly approved: readonly string[] }
  /** The client is to ask this, and runs the call by itself on a yes. */
  | { readonly kind: 'handed-over'; readonly question: string };

export type CallAnswer = Release | Refused;

export type ResultAnswer = { readonly kind: 'delivered'; readonly masked: string | undefined } | Refused;

/** `dismissed` is a prompt that was closed with no choice, and `declined` a no that the client gave by itself. */
export type Reply = Choice | 'dismissed' | 'declined';

export interface Form {
  readonly text: string;
  readonly options: readonly Option[];
}

/** How the client's own prompt can be used. `signal` takes the question back, and no reply means that none was shown. */
export type Prompter =
  /** The call goes on waiting, and the first answer wins, wherever it is given. */
  | { readonly way: 'beside'; ask(form: Form, signal: AbortSignal): Promise<Reply | undefined> }
  /** The client takes the question away and brings the call back. Undefined where it never did. */
  | {
      readonly way: 'round';
      ask(form: Form, signal: AbortSignal): Promise<{ reply?: Reply | undefined } | undefined>;
    }
  /** We do not learn the answer. */
  | { readonly way: 'hand-over' };

export interface Door<Answer> {
  /** Takes the answer for something that was held. It is on record by then. */
  conclude(answer: Answer): void;
  prompter(): Promise<Prompter | undefined>;
  /** Has the client show this beside the call. */
  showWaiting?(text: string): void;
}

/** The grounds of a question that the client was left to ask. */
export type Asked = Pick<AuditEntry, 'action' | 'ruleIds'>;

export interface CallDoor extends Door<CallAnswer> {
  /** The same for the same call, and for no other. */
  identity(): string;
  /** The rules that a person approved for an earlier round of this very call. Asked once. */
  takeApproved?(): readonly string[];
  /** Stores a call that is about to be released, where its result comes to another process. A fault refuses the call. */
  keep?(call: OpenCall, asked: Asked | undefined): void;
  /** Gives the client this in place of the tool's result. Without it, nothing can be run in a sandbox. */
  answerWith?(text: string, isError: boolean, clearance: Clearance): void;
}

/** What a call brought back. */
export interface Result {
  readonly output: unknown;
  readonly hasFailed: boolean;
  /** The file in which the client keeps more of it. */
  readonly outputFile?: string | undefined;
  /** As JSON, in whatever form the door would deliver. */
  readonly text: string;
  /** That text with its secrets masked; undefined where it holds none. */
  masked(redactor: Redactor): string | undefined;
  /** The model gets it as it is, whatever the door answers. */
  readonly isPastRecall?: boolean;
  /** What the call went through, where that belongs in the result's record too. */
  readonly clearance?: Clearance | undefined;
}
