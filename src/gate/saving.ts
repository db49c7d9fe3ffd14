// The step before a release: what the call may destroy is saved, and what cannot be becomes a finding.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from '../engine/engine.ts';
import type { Verdict } from '../engine/verdict.ts';
import { mayChangeFiles } from '../facts/changes.ts';
import type { FactFinding } from '../facts/types.ts';
import type { Subject } from '../policy/subject.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { messageOf } from '../shared/errors.ts';
import { at } from '../shared/json.ts';
import { findingOf } from '../shared/rules.ts';
import { UNDO_LIMITS } from '../shared/types.ts';
import { Scoped } from '../store/scoped.ts';
import { unlessUnusable } from '../store/store.ts';
import { type Candidate, Keeper } from '../undo/keeper.ts';
import type { Omission } from '../undo/types.ts';
import type { OpenCall } from './open-call.ts';

interface Parts {
  readonly engine: Engine;
  readonly redactor: Redactor;
  readonly tell: (text: string) => void;
}

const NAMES_SHOWN = 5;
const SUMMARY_LENGTH = 120;
const NOTED_MS = 30 * 86_400_000;
const UNSAVED = 'would destroy something that cannot be saved first';

export class Saving {
  readonly #parts: Parts;
  readonly #home: string;
  readonly #logs: readonly string[];
  #loaded: Keeper | undefined;

  constructor(parts: Parts, home: string, logs: readonly string[]) {
    this.#parts = parts;
    this.#home = home;
    this.#logs = logs;
  }

  get #keeper(): Keeper {
    this.#loaded ??= new Keeper(this.#home, this.#logs);
    return this.#loaded;
  }

  /** Undefined where there was nothing to save. `note` is for the record. */
  save(callId: string, subject: Subject, verdict: Verdict): { findings: FactFinding[]; note?: string } | undefined {
    const { engine, redactor } = this.#parts;
    const candidate = candidateOf(engine, subject, verdict);
    if (!candidate) return undefined;
    const { commands, paths } = subject.facts;
    const path = paths[0]?.written.replace(`${subject.surroundings.roots[0]}/`, '') ?? '';
    const summary = redactor.text(commands[0]?.text ?? `${subject.name} ${path}`.trim(), SUMMARY_LENGTH).text;
    const tool = redactor.text(subject.name, SUMMARY_LENGTH).text;
    const { unsaved, skipped } = this.#keeper.save({ ...candidate, id: callId, tool, summary });
    return { findings: findingsOf(unsaved), note: this.#noteOnce(skipped) };
  }

  /** For a call that is not released, or not yet. */
  forget(callId: string): void {
    unlessUnusable(() => this.#keeper.forget(callId));
  }

  /** Returns what the person was told, if the call discarded uncommitted work. */
  end({ callId, isSaved }: OpenCall, output: unknown): string | undefined {
    const { engine, tell } = this.#parts;
    const goesOn = at(output, 'backgroundTaskId') ?? at(output, 'task', 'taskId');
    if (!isSaved || goesOn !== undefined) return undefined;
    try {
      const notice = this.#keeper.end(callId, engine.policy.undo ?? UNDO_LIMITS);
      if (notice) tell(notice);
      return notice;
    } catch (error) {
      tell(`cannot tell what call ${callId} changed, so undo can restore only what it named: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Saving cleans up as it goes. This is for the days on which nothing is saved. */
  sweep(): void {
    if (existsSync(join(this.#home, 'undo'))) this.#keeper.sweep(this.#parts.engine.policy.undo ?? UNDO_LIMITS);
  }

  #noteOnce(skipped: readonly Omission[]): string | undefined {
    const { engine, tell } = this.#parts;
    const noted = new Scoped<true>(engine.state, 'not-saved', NOTED_MS);
    const scope = `project:${engine.surroundings.roots[0]}`;
    const fresh = unlessUnusable(() => skipped.slice(0, NAMES_SHOWN).filter(({ path }) => !noted.get(scope, path)));
    if (!fresh?.length) return undefined;
    unlessUnusable(() => {
      for (const { path } of fresh) noted.set(scope, path, true);
    });
    const note = `Not saved for undo: ${listOf(skipped)}`;
    tell(`${note}.`);
    return note;
  }
}

/** What saving would find, for a call that is only tried. `scratch` stands in for the home. */
export function foreseeLosses(
  engine: Engine,
  subject: Subject,
  verdict: Verdict,
  scratch: () => string,
): FactFinding[] {
  const candidate = candidateOf(engine, subject, verdict);
  return candidate
    ? findingsOf(new Keeper(scratch()).foresee({ ...candidate, id: '', tool: '', summary: '' }).unsaved)
    : [];
}

function candidateOf(
  { policy, observes }: Engine,
  { facts, surroundings, name, arguments: given }: Subject,
  { outcome, demands }: Verdict,
): Omit<Candidate, 'id' | 'tool' | 'summary'> | undefined {
  if (!policy.undo || surroundings.isRemote || !mayChangeFiles(facts)) return undefined;
  // A sandbox can write to nothing of ours.
  const isConfined = demands.some(({ action }) => action === 'sandbox') && !policy.sandbox.allowsFallback;
  if (!observes && (outcome === 'deny' || isConfined)) return undefined;
  const isBackground =
    name === 'Monitor' || at(given, 'run_in_background') === true || at(given, 'is_background') === true;
  return { facts, surroundings, isBackground, limits: policy.undo };
}

function findingsOf(unsaved: readonly Omission[]): FactFinding[] {
  return unsaved.length === 0 ? [] : [{ ...findingOf('unsaved-loss', listOf(unsaved)), reason: UNSAVED, about: {} }];
}

function listOf(omissions: readonly Omission[]): string {
  const more = omissions.length > NAMES_SHOWN ? ` and ${omissions.length - NAMES_SHOWN} more` : '';
  return (
    omissions
      .slice(0, NAMES_SHOWN)
      .map(({ path, why }) => `${path} (${why})`)
      .join(', ') + more
  );
}
