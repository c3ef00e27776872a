// A few totals for each commit of a branch, from which the job summary draws its charts.

import * as v from 'valibot';

import { commitId } from '../workflow/event';
import { type CheckReport, count, isRejected, programsOf } from './report';

export const HISTORY_LENGTH = 20;

export const historyPoint = v.object({
  commit: commitId,
  engine: v.string(),
  slots: count,
  kernels: v.array(
    v.object({
      name: v.string(),
      release: v.string(),
      /** Verified instructions, summed over the programs that load. Each counts under its costliest configuration. */
      work: count,
      /** Those of the costliest program, also if it is refused for them. */
      peak: count,
      costliest: v.string(),
      refused: count,
    }),
  ),
});

export type HistoryPoint = v.InferOutput<typeof historyPoint>;

export function pointOf(commit: string, check: CheckReport): HistoryPoint {
  const kernels = check.kernels.map(({ name, release }) => {
    const totals = { name, release, work: 0, peak: 0, costliest: '', refused: 0 };
    for (const program of programsOf(check.objects)) {
      const loads = program.kernels.filter(({ kernel }) => kernel === name);
      const most = (of: typeof loads): number => Math.max(0, ...of.map((load) => load.verified_instructions ?? 0));
      totals.work += most(loads.filter(({ loaded }) => loaded));
      if (loads.some(isRejected)) totals.refused++;
      if (most(loads) > totals.peak) Object.assign(totals, { peak: most(loads), costliest: program.name });
    }
    return totals;
  });
  return { commit, engine: check.engine, slots: check.totals.slots, kernels };
}
