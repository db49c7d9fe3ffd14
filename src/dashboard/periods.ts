export const RANGES = ['today', '1h', '24h', '7d', '30d', '90d', 'all'] as const;
export type Range = (typeof RANGES)[number];

/** The bars of a chart. A list of the same range has exactly the calls that they do. */
export interface Period {
  readonly since: number;
  readonly stepMs: number;
  readonly steps: number;
}

const MINUTE_MS = 60_000;
export const DAY_MS = 1440 * MINUTE_MS;
const BARS = {
  '1h': { steps: 60, stepMs: MINUTE_MS },
  '24h': { steps: 48, stepMs: 30 * MINUTE_MS },
  '7d': { steps: 56, stepMs: 180 * MINUTE_MS },
  '30d': { steps: 30, stepMs: DAY_MS },
  '90d': { steps: 90, stepMs: DAY_MS },
};

export function periodOf(range: Exclude<Range, 'all'>, now: Date): Period {
  if (range === 'today') {
    const [since, end] = [0, 24].map((hour) => new Date(now).setHours(hour, 0, 0, 0)) as [number, number];
    const { stepMs } = BARS['24h'];
    // A day on which the clocks change is shorter or longer.
    return { since, stepMs, steps: Math.ceil((end - since) / stepMs) };
  }
  const { steps, stepMs } = BARS[range];
  // Bars begin at round local times.
  const offset = now.getTimezoneOffset() * MINUTE_MS;
  return { since: (Math.floor((now.getTime() - offset) / stepMs) + 1 - steps) * stepMs + offset, stepMs, steps };
}

export function startOf(range: Range, now: Date): number {
  return range === 'all' ? Number.NEGATIVE_INFINITY : periodOf(range, now).since;
}
