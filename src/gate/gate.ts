import { AuditLog } from '../audit/audit-log.ts';
import type { AuditEntry, Phase } from '../audit/entry.ts';
import { openAudit } from '../audit/schema.ts';
import { Engine, type EngineOptions } from '../engine/engine.ts';
import type { Policy } from '../policy/policy.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Call } from '../shared/types.ts';
import type { Store } from '../store/store.ts';
import { type Admission, admit } from './calls.ts';
import type { CallDoor, Door, Result, ResultAnswer } from './door.ts';
import type { Clearing } from './held/clearing.ts';
import type { Hold } from './held/hold.ts';
import { entryOf, type OpenCall, type Outcome } from './open-call.ts';
import type { Parts } from './parts.ts';
import { Recorder } from './recorder.ts';
import { faultOf, type Grounds } from './refusals.ts';
import { type Review, review } from './results.ts';
import { Saving } from './saving.ts';
import { Waiting } from './waiting.ts';

export interface GateOptions extends EngineOptions {
  readonly runId: string;
  readonly confined?: string | undefined;
  readonly commandLine?: readonly string[];
  readonly redactor: Redactor;
  readonly mirrorDirectory?: string | undefined;
  readonly verbose?: boolean | undefined;
  /** Shows the person a line. */
  readonly show: (line: string, lasts: boolean) => void;
  readonly callAttention: () => void;
}

/** Each keeps its whole call in memory. */
const MAX_HOLDS = 500;
const LINE_LENGTH = 2000;

/** Every call to one server passes here, and every result, whichever door they came by. */
export class Gate implements Parts {
  readonly engine: Engine;
  readonly runId: string;
  readonly commandLine: Parts['commandLine'];
  readonly auditPath: string;
  readonly recorder: Recorder;
  readonly redactor: Redactor;
  readonly saving: Saving;
  readonly waiting = new Waiting();
  readonly verbose: boolean;
  readonly tell: Parts['tell'];
  readonly callAttention: () => void;
  readonly auditStore: Store;
  /** Set by whoever follows the policy. */
  lookAtPolicy: Parts['lookAtPolicy'] = () => undefined;
  /** Loaded by the first hold. */
  #clearing: Promise<Clearing> | undefined;

  constructor(policy: Policy, options: GateOptions) {
    const { redactor, mirrorDirectory, show } = options;
    this.engine = new Engine(policy, options);
    this.runId = options.runId;
    this.commandLine = options.commandLine;
    this.auditPath = options.auditPath;
    this.redactor = redactor;
    this.verbose = options.verbose ?? false;
    this.tell = (text, lasts = true) => show(redactor.text(text, LINE_LENGTH).text, lasts);
    this.callAttention = options.callAttention;
    this.saving = new Saving(this, options.home, [options.auditPath, ...(mirrorDirectory ? [mirrorDirectory] : [])]);
    this.auditStore = openAudit(options.auditPath);
    this.auditStore.useFsync(policy.audit.fsync);
    const log = new AuditLog({ store: this.auditStore, redactor, run: options, mirrorDirectory });
    this.recorder = new Recorder(log, this.engine, this.tell);
  }

  usePolicy(policy: Policy): void {
    this.auditStore.useFsync(policy.audit.fsync);
    this.engine.usePolicy(policy);
  }

  admit(call: Call, door: CallDoor): Admission {
    return admit(this, call, door, (held) => this.#clear(held.hold, (clearing) => clearing.clearCall(held)));
  }

  review(call: OpenCall, result: Result, door: Door<ResultAnswer>): Review {
    return review(this, call, result, door, (hold, deliver) =>
      this.#clear(hold, async (clearing) => {
        if (await clearing.clearResult(hold, result.output)) deliver();
      }),
    );
  }

  /** For what only a door can see, such as a message that is no call or a server that died. */
  entry(call: OpenCall, phase: Phase, grounds: Grounds, outcome: Outcome): AuditEntry {
    return entryOf(this.engine, call, phase, grounds, outcome);
  }

  /** Whatever goes wrong in `work` refuses the call. */
  #clear(hold: Hold, work: (clearing: Clearing) => Promise<void>): void {
    const run = async (isTooMany: boolean): Promise<void> => {
      this.#clearing ??= import('./held/clearing.ts').then(({ Clearing }) => new Clearing(this));
      const clearing = await this.#clearing;
      const reasons = [`More than ${MAX_HOLDS} calls are waiting`];
      if (isTooMany) hold.refuse({ kind: 'uncleared', ruleIds: ['past-limit'], reasons });
      else if (!hold.signal.aborted) await work(clearing);
    };
    run(this.waiting.held.size > MAX_HOLDS).catch((error) => {
      const { ruleId, reason } = faultOf(this.tell, `clear ${hold.call.caller.name}`, error);
      hold.refuse({ kind: 'uncleared', ruleIds: [ruleId], reasons: [reason] });
    });
  }
}
