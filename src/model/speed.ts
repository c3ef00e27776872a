// What a set of timings says together about time and calls per run.

import type { OptimizeReport, Timing } from './report';

export interface Change {
  before: number;
  after: number;
}

/** Each is summed over the programs and their workloads, and is zero where nothing is known. */
export interface Speed {
  /** In nanoseconds. A change within the noise counts as none. */
  time: Change;
  isEstimate: boolean;
  calls: Change;
}

export function isForLatency({ goal }: OptimizeReport): boolean {
  return goal === 'latency';
}

export function timingsOf({ objects }: OptimizeReport): (Timing & { object: string })[] {
  return objects.flatMap(({ input, latency = [] }) => latency.map((timing) => ({ ...timing, object: input })));
}

export function isMeasurable({ verdict }: Timing): boolean {
  return verdict === 'faster' || verdict === 'slower';
}

export function isMeasured(timing: Timing): boolean {
  return isMeasurable(timing) || timing.verdict === 'no measurable change';
}

type Pair = [before: number | null | undefined, after: number | null | undefined];

function sum(pairs: Pair[]): Change {
  const total = { before: 0, after: 0 };
  for (const [before, after] of pairs) {
    if (typeof before !== 'number' || typeof after !== 'number') continue;
    total.before += before;
    total.after += after;
  }
  return total;
}

/** Most programs turn the built-in packet away early. Where it shows no change, the estimates say more. */
export function speedOf(timings: Timing[]): Speed {
  const measured = timings.filter(isMeasured);
  const isEstimate = !measured.some(
    (timing) => Boolean(timing.workload) || Boolean(timing.captured) || isMeasurable(timing),
  );
  const times = isEstimate
    ? timings.map((timing): Pair => [timing.estimate_before, timing.estimate_after])
    : measured.map((timing): Pair => [
        timing.nanoseconds_before,
        isMeasurable(timing) ? timing.nanoseconds_after : timing.nanoseconds_before,
      ]);
  return {
    time: sum(times),
    isEstimate,
    calls: sum(timings.map((each) => [each.calls_before?.total, each.calls_after?.total])),
  };
}
