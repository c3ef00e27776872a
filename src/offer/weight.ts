// What a result gains over the commit, in the terms of the search's goal.

import { goalUnit, isForVerifier, totalWork } from '../model/gains';
import type { Weight } from '../model/offer';
import type { OptimizeReport } from '../model/report';
import { type Change, isForLatency, speedOf, timingsOf } from '../model/speed';
import type { Inputs } from '../workflow/inputs';
import type { OptimizedPart } from './optimized';

/** Of a nanosecond or a call per run. */
const SMALLEST_GAIN = 0.01;

export function weigh(report: OptimizeReport, part: OptimizedPart, least: Inputs['minGain']): Weight {
  if (isForLatency(report)) return weighSpeed(report, part, least);
  const { before, after } = isForVerifier(report)
    ? totalWork(part.loads)
    : { before: part.committedSlots, after: report.totals.slots_after };
  const minGain = Math.max(1, Math.ceil(least.isPercent ? (before * least.amount) / 100 : least.amount));
  return { unit: goalUnit(report), gain: before - after, minGain, cost: after, minCut: minGain };
}

/** Time counts, or calls where they show more and the time is not measurably worse. Size never does. */
function weighSpeed(report: OptimizeReport, part: OptimizedPart, { amount, isPercent }: Inputs['minGain']): Weight {
  const { time, isEstimate, calls } = speedOf(part.timings);
  const measure = (unit: string, { before, after }: Change): Pick<Weight, 'unit' | 'gain' | 'minGain'> => ({
    unit,
    gain: before - after,
    minGain: Math.max(SMALLEST_GAIN, isPercent ? (before * amount) / 100 : amount),
  });
  const [byTime, byCalls] = [measure(isEstimate ? 'estimated nanosecond' : 'nanosecond', time), measure('call', calls)];
  const countsCalls =
    isPercent && byTime.gain < byTime.minGain && byCalls.gain >= byCalls.minGain && (isEstimate || byTime.gain >= 0);
  // Times vary from run to run, and would update the pull request, or open a declined one again, for nothing.
  const cost = Math.round(1000 * speedOf(timingsOf(report)).calls.after);
  const minCut = Math.max(1, (cost * (isPercent ? amount : 1)) / 100);
  return { ...(countsCalls ? byCalls : byTime), cost, minCut };
}
