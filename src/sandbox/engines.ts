import { warn } from '../shared/terminal.ts';
import { bubblewrap } from './bubblewrap.ts';
import { docker, podman } from './containers.ts';
import { findProgram } from './programs.ts';
import {
  type Engine,
  type EngineName,
  type Obstacle,
  type SandboxSettings,
  type Unavailable,
  unavailable,
} from './types.ts';

/** In the order that `auto` tries them. */
export const ENGINES: Readonly<Record<EngineName, Engine>> = { docker, podman, bubblewrap };

/** Docker Desktop needs up to 10 seconds to wake, and more on a busy machine. Clients often give a call 60. */
const WAIT_SECONDS = { quiet: 3, most: 45 };

export interface FoundEngine {
  readonly kind: 'found';
  readonly engine: EngineName;
  readonly program: string;
}

export interface NoEngine extends Unavailable {
  /** One is there, and may yet answer. */
  readonly isSlow?: boolean;
}

/** The engine that a call would use now. It starts no container and pulls no image. */
export async function findEngine(settings: SandboxSettings, signal?: AbortSignal): Promise<FoundEngine | NoEngine> {
  const names = settings.engine === 'auto' ? (Object.keys(ENGINES) as EngineName[]) : [settings.engine];
  const obstacles: Obstacle[] = [];
  for (const name of names) {
    // A missing image or a slow answer is soon mended, and no reason to run other programs under weaker limits.
    if (name === 'bubblewrap' && obstacles.some(({ lacks }) => lacks !== 'engine')) break;
    const program = findProgram(ENGINES[name].program);
    if (program === undefined) continue;
    const answer = await checkInTime(name, program, settings, signal);
    if (typeof answer === 'string') return { kind: 'found', engine: answer, program };
    obstacles.push(answer);
  }
  const nearest = obstacles.find(({ lacks }) => lacks !== 'engine') ?? obstacles[0];
  if (nearest) {
    const refusal = unavailable(obstacles.map(({ cause }) => cause).join(' '), nearest.advice);
    return obstacles.some(({ lacks }) => lacks === 'answer') ? { ...refusal, isSlow: true } : refusal;
  }
  return unavailable(
    `No sandbox engine is on PATH (looked for ${names.map((name) => ENGINES[name].program).join(', ')}).`,
    settings.engine === 'auto'
      ? `Install Docker or Podman and pull ${settings.image}, or on Linux install bubblewrap.`
      : `Install ${settings.engine}, or change sandbox.engine in the policy.`,
  );
}

async function checkInTime(
  name: EngineName,
  program: string,
  settings: SandboxSettings,
  signal: AbortSignal | undefined,
): Promise<EngineName | Obstacle> {
  const { quiet, most } = WAIT_SECONDS;
  const late = new AbortController();
  const timers = [
    setTimeout(
      () => warn(`waiting for ${name} to answer, ${most} seconds at most. It may be waking up.`),
      quiet * 1000,
    ),
    setTimeout(() => late.abort(), most * 1000),
  ];
  const answer = await ENGINES[name]
    .check(program, settings, signal ? AbortSignal.any([signal, late.signal]) : late.signal)
    .finally(() => timers.forEach(clearTimeout));
  if (!late.signal.aborted) return answer;
  return {
    lacks: 'answer',
    cause: `${name} did not answer in ${most} seconds.`,
    advice: 'If it is still starting, call again. Otherwise restart it, or change sandbox.engine in the policy.',
  };
}
