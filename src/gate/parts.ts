import type { Engine } from '../engine/engine.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Recorder } from './recorder.ts';
import type { Saving } from './saving.ts';
import type { Waiting } from './waiting.ts';

/** What every step of the path works with. */
export interface Parts {
  readonly engine: Engine;
  readonly runId: string;
  /** The server's, where we started it. */
  readonly commandLine: readonly string[] | undefined;
  readonly auditPath: string;
  readonly recorder: Recorder;
  readonly redactor: Redactor;
  readonly saving: Saving;
  readonly waiting: Waiting;
  /** Reports every decision, and not only a refusal. */
  readonly verbose: boolean;
  /**
   * Tells the person, never the model. The text may quote a tool, so it is redacted like a record. What holds only while
   * a call waits does not last.
   */
  readonly tell: (text: string, lasts?: boolean) => void;
  /** Reads the policy's files now, and gives a promise while an edit is on its way to the engine. */
  readonly lookAtPolicy: () => Promise<unknown> | undefined;
  /** Brings the inbox before the person's eyes. */
  readonly callAttention: () => void;
}
