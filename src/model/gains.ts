// What the report of `optimize` gains besides slots: loads that a kernel refused, and work of the verifier.

import { type Load, type OptimizeReport, programsOf, totalSlots } from './report';

/** One program on one kernel, under one load configuration. */
export interface LoadPair {
  object: string;
  name: string;
  kernel: string;
  configuration: string;
  before: Load;
  after: Load;
}

export function loadPairs({ objects }: OptimizeReport): LoadPair[] {
  return programsOf(objects).flatMap(({ object, name, kernels, configurations }) =>
    (configurations ?? [{ name: 'default', unknown_rodata: false, kernels }])
      .filter(({ unknown_rodata }) => !unknown_rodata)
      .flatMap((each) => each.kernels.map((pair) => ({ object, name, configuration: each.name, ...pair }))),
  );
}

export function rescues(pairs: LoadPair[]): LoadPair[] {
  return pairs.filter(({ before, after }) => after.loaded && !before.loaded);
}

/** Verified instructions, summed over the loads that pass both before and after. */
export function totalWork(pairs: LoadPair[]): { before: number; after: number } {
  const both = pairs.filter(({ before, after }) => before.loaded && after.loaded);
  const sum = (side: 'before' | 'after'): number =>
    both.reduce((total, pair) => total + (pair[side].verified_instructions ?? 0), 0);
  return { before: sum('before'), after: sum('after') };
}

/** Whether the search was for less verifier work, and a kernel has measured that. */
export function isForVerifier({ goal, kernels }: OptimizeReport): boolean {
  return goal === 'verifier' && kernels.length > 0;
}

/** What the search was to lower, over all objects. For the goal of latency, see `speedOf`. */
export function goalTotals(report: OptimizeReport): { before: number; after: number } {
  return isForVerifier(report) ? totalWork(loadPairs(report)) : totalSlots(report);
}

export function goalUnit(report: OptimizeReport): string {
  return isForVerifier(report) ? 'verified instruction' : 'slot';
}
