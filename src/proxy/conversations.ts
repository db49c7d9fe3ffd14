import type { Gate } from '../gate/gate.ts';
import { OtherDoor } from '../gate/other-door.ts';
import { at } from '../shared/json.ts';
import { printable } from '../shared/terminal.ts';
import type { Call, Party } from '../shared/types.ts';
import { unlessUnusable } from '../store/store.ts';
import type { Request } from '../wire/messages.ts';

interface Teller {
  readonly client: string;
  /** What it calls itself in the handshake. */
  readonly name: RegExp;
  /** A key that only it puts into a call's `_meta`. */
  readonly mark?: string;
  /** Where it gives the conversation: in `_meta`, or in a variable. */
  readonly key?: string;
  readonly variable?: string;
}

const TELLERS: readonly Teller[] = [
  { client: 'claude-code', name: /^claude-code/, mark: 'claudecode/toolUseId', variable: 'CLAUDE_CODE_SESSION_ID' },
  { client: 'codex', name: /^codex/, mark: 'callId', key: 'sessionId' },
  { client: 'gemini-cli', name: /^gemini-cli/ },
  { client: 'opencode', name: /^opencode/ },
  { client: 'cursor', name: /^cursor/i },
  { client: 'copilot-cli', name: /^(github-)?copilot/ },
  { client: 'vscode', name: /^Visual Studio Code/ },
  { client: 'claude-desktop', name: /^claude-ai$/ },
];

const LONGEST_NAME = 100;

/** Whose calls these are. The client's hook knows best, since a variable stays as it was when the server started. */
export class Conversations {
  readonly #gate: Gate;
  readonly #runId: string;
  #otherDoor: OtherDoor | undefined;
  #entered: string | undefined;
  /** What the client called itself in the handshake. */
  #greeter: string | undefined;
  /** The variable is out of date once the hook has named another conversation. */
  #hasMovedOn = false;

  constructor(gate: Gate, runId: string) {
    this.#gate = gate;
    this.#runId = runId;
  }

  /** For a request that is no call. One comes before the client can offer the model any tool of ours. */
  note({ params }: Request): void {
    this.#greeter ??= nameIn(params);
    if (this.#entered === undefined) this.enter();
  }

  /** Tells the client's hooks that we decide this server's calls, and which tools it has. */
  enter(): void {
    const { server, toolNames: tools } = this.#gate.engine;
    if (this.#entered === JSON.stringify(tools)) return;
    this.#entered = JSON.stringify(tools);
    this.#withOtherDoor((door) => door.enter({ runId: this.#runId, pid: process.pid, server, tools }));
  }

  leave(): void {
    if (this.#entered !== undefined) this.#withOtherDoor((door) => door.leave(this.#runId));
  }

  partyOf({ params }: Request, call: Call): Party {
    const meta = at(params, '_meta');
    const given = this.#greeter ?? nameIn(params);
    const teller =
      TELLERS.find(({ name }) => name.test(given ?? '')) ??
      TELLERS.find(({ mark }) => mark && at(meta, mark)) ??
      TELLERS.find(({ variable }) => variable && process.env[variable]);
    const told = teller?.key
      ? at(meta, teller.key)
      : teller?.variable && !this.#hasMovedOn && process.env[teller.variable];
    const announced = this.#withOtherDoor((door) => door.claim(this.#runId, call.arguments));
    if (announced && teller?.variable && announced.conversation !== told) this.#hasMovedOn = true;
    const conversation = typeof told === 'string' && told !== '' ? told : undefined;
    return announced ?? { client: teller?.client ?? given, conversation };
  }

  /** Without it a call is decided at both doors, or meets all taint. */
  #withOtherDoor<Result>(work: (door: OtherDoor) => Result): Result | undefined {
    this.#otherDoor ??= new OtherDoor(this.#gate.engine.state);
    const door = this.#otherDoor;
    return unlessUnusable(() => work(door));
  }
}

/** It is kept with each call, so one that is too long for a name is left out. A cut could leave half a secret. */
function nameIn(params: unknown): string | undefined {
  const given = at(at(params, 'clientInfo') ?? at(params, '_meta', 'io.modelcontextprotocol/clientInfo'), 'name');
  return (typeof given === 'string' && given.length <= LONGEST_NAME && printable(given.trim())) || undefined;
}
