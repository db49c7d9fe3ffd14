import type { Setting } from '../shell/invocation.ts';
import type { Report } from '../shell/report.ts';
import type { Value } from '../shell/value.ts';
import type { Follower } from '../shell/walk.ts';
import type { ScriptPathFact } from '../types.ts';
import { runnerOf } from './runners.ts';
import { ScriptReading } from './script-reading.ts';

/** The scripts that a command line runs. Most run none, and then nothing is set up. */
export class ProjectScripts implements Follower {
  readonly #report: Report;
  #reading: ScriptReading | undefined;

  constructor(report: Report) {
    this.#report = report;
  }

  get paths(): ScriptPathFact[] {
    return this.#reading?.paths ?? [];
  }

  follow(words: readonly Value[], setting: Setting): void {
    const name = words[0]?.text ?? '';
    if (this.#report.surroundings.isRemote || !(runnerOf(name) || this.#reading?.defines(name))) return;
    this.#reading ??= new ScriptReading(this.#report);
    this.#reading.start(words, setting);
  }
}
