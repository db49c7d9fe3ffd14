// Letting a person know of a question that their client does not show.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { hasDesktop, notifyDesktop } from '../../approval/desktop.ts';
import { Inbox } from '../../approval/inbox.ts';
import { leadOf, type Prompt } from '../../approval/prompt.ts';
import { ringTerminal, tellTerminal } from '../../approval/terminal.ts';
import { isWithin } from '../../facts/locations.ts';
import { elapsedMs } from '../../shared/clock.ts';
import { runningDashboards } from '../../store/dashboards.ts';
import { clientProcess } from '../../transport/client-process.ts';
import type { Parts } from '../parts.ts';
import type { Hold } from './hold.ts';

/** The programs of clients, and the words with which each runs one task and shows no interface. */
const HEADLESS: Readonly<Record<string, RegExp>> = {
  claude: /^(-p|--print)$/,
  codex: /^(exec|e)$/,
  copilot: /^(-p|--prompt(=.*)?)$/s,
  gemini: /^(-p|--prompt(=.*)?)$/s,
  opencode: /^run$/,
};
const WHERE = 'Answer in the dashboard, or with "portcullis approvals".';
/** An agent may send many calls at once. */
const QUIET_MS = 3000;

type Manner = 'headless' | 'interactive' | 'unknown';

export class Attention {
  readonly #parts: Parts;
  #manner: Manner | undefined;
  #notifiedAt = Number.NEGATIVE_INFINITY;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** False where nobody can be asked: the client runs unattended, and there is no sign of a person anywhere else. */
  call({ door }: Hold, prompt: Prompt): boolean {
    const { state, policy } = this.#parts.engine;
    const lead = leadOf(prompt);
    this.#manner ??= mannerOf(commandLineOf(clientProcess()));
    const isHeadless = this.#manner === 'headless';
    // A line would garble a client that draws its interface there.
    const isTold = isHeadless && tellTerminal([...lead, WHERE]);
    const isUnattended = isHeadless && policy.approval.mode === 'auto' && !isTold && !hasDesktop();
    if (isUnattended && runningDashboards(state).length === 0 && !new Inbox(state).isWatched) return false;
    door.showWaiting?.(`Portcullis waits for your approval. ${WHERE}`);
    this.announce(prompt);
    this.#parts.callAttention();
    return true;
  }

  announce(prompt: Prompt): void {
    if (elapsedMs() - this.#notifiedAt < QUIET_MS) return;
    this.#notifiedAt = elapsedMs();
    if (this.#manner === 'interactive' && !hasDesktop()) ringTerminal();
    const [what, ...rest] = leadOf(prompt);
    this.notify(what, [...rest, WHERE].join('\n'));
  }

  notify(title: string, body: string): void {
    const { anchors, roots, home } = this.#parts.engine.surroundings;
    // A desktop client starts us in the home or above it, which is no project.
    const projects = [...anchors, ...roots, process.cwd()].filter((folder) => !isWithin(home, folder));
    notifyDesktop(title, body, projects);
  }
}

/** A client that is a script comes after its interpreter and that one's flags. */
function mannerOf(words: readonly string[]): Manner {
  const [first = '', ...rest] = words;
  const program = /(^|\/)node$/.test(first) ? (rest.find((word) => !word.startsWith('-')) ?? '') : first;
  const name = /([a-z]+)(\.\w+)?$/.exec(program.slice(-40))?.[1] ?? '';
  if (!Object.hasOwn(HEADLESS, name)) return 'unknown';
  return rest.some((word) => HEADLESS[name]?.test(word)) ? 'headless' : 'interactive';
}

/** Empty where it cannot be read. */
function commandLineOf(pid: number): string[] {
  try {
    if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
    return execFileSync('/bin/ps', ['-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).split(/\s+/);
  } catch {
    return [];
  }
}
