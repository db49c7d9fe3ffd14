import type { Engine } from '../engine/engine.ts';
import { type OpenCall, openCall } from '../gate/open-call.ts';
import { at } from '../shared/json.ts';
import { Recent } from '../shared/recent.ts';
import type { Request, Response } from '../wire/messages.ts';

const MAX_TASKS = 10_000;

/** A call that became a task delivers its output through other methods. This ties that output to the call. */
export class Tasks {
  readonly #engine: Engine;
  readonly #calls = new Recent<unknown, OpenCall>(MAX_TASKS);

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  noteReply(call: OpenCall, { result }: Response): void {
    const taskId = at(result, 'task', 'taskId') ?? at(result, 'taskId');
    if (typeof taskId === 'string') this.#calls.set(taskId, call);
  }

  /** A task may outlive the process that started it. Its output is then inspected under the method's name, as untrusted. */
  callOf({ method, params }: Request): OpenCall {
    const known = this.#calls.get(at(params, 'taskId'));
    if (known) return known;
    return { ...openCall(method, this.#engine.callerOf(method, [])), isUntrusted: true };
  }
}

/** False for a mere status, which a client may poll for many times a second. */
export function holdsOutput(task: unknown): boolean {
  return at(task, 'result') !== undefined || at(task, 'error') !== undefined;
}
