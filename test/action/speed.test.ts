// Time and calls per run in the comment and the offer, from reports as data.

import { expect, test } from '@jest/globals';

import type { OptimizeReport, Timing, WorkloadRun } from '../../src/model/report';
import { parseReview } from '../../src/model/review';
import { weigh } from '../../src/offer/weight';
import { verdict } from '../../src/summary';
import { checked, optimized, optimizeReport } from './support/reports';
import { pageOf, reviewOf } from './support/reviews';

const FASTER: Timing = {
  name: 'filter',
  workload: 'flows',
  verdict: 'faster',
  nanoseconds_before: 200,
  nanoseconds_after: 150,
  estimate_before: 40,
  estimate_after: 36,
  calls_before: { total: 6 },
  calls_after: { total: 4 },
};
const NOISE = { verdict: 'no measurable change' };
const SAME_CALLS = { calls_after: { total: 6 } };

/** Of a result that is a tenth larger. */
function reportWith(fields: Partial<Timing> = {}): OptimizeReport {
  const report = optimizeReport([optimized({ slots_after: 110 })], { goal: 'latency' });
  return { ...report, objects: report.objects.map((object) => ({ ...object, latency: [{ ...FASTER, ...fields }] })) };
}

function weightOf(fields: Partial<Timing>, minGain = { amount: 1, isPercent: true }): ReturnType<typeof weigh> {
  const part = { files: [], objects: [], hashes: [], committedSlots: 100, loads: [], hasCommittedSteps: false };
  return weigh(reportWith(fields), { ...part, timings: [{ ...FASTER, ...fields }] }, minGain);
}

test.each([
  [{}, '25.0% faster, with 33.3% fewer calls'],
  [NOISE, 'run with 33.3% fewer calls'],
  [{ verdict: 'estimate' }, 'an estimated 10.0% faster, with 33.3% fewer calls'],
  [{ ...NOISE, ...SAME_CALLS, workload: undefined }, 'an estimated 10.0% faster'],
  [{ ...NOISE, ...SAME_CALLS }, 'rewritten'],
])('the verdict on a larger result leads with its speed: %j', (fields, words) => {
  expect(verdict(reportWith(fields))).toBe(`bpftrim: ${words}, 100 → 110 slots`);
});

test('an offer is weighed in time, or else in calls, and never in slots', () => {
  expect(weightOf({})).toMatchObject({ unit: 'nanosecond', gain: 50, minGain: 2 });
  expect(weightOf(NOISE)).toMatchObject({ unit: 'call', gain: 2, minGain: 0.06 });
  expect(weightOf({ ...NOISE, ...SAME_CALLS })).toMatchObject({ unit: 'nanosecond', gain: 0 });
  expect(weightOf({ verdict: 'slower', nanoseconds_after: 210 })).toMatchObject({ unit: 'nanosecond', gain: -10 });
  expect(weightOf({}, { amount: 60, isPercent: false })).toMatchObject({ unit: 'nanosecond', gain: 50, minGain: 60 });
});

test('a luckier timing of the same result does not beat an earlier offer', () => {
  expect(weightOf({ nanoseconds_after: 100 }).cost).toBe(weightOf({}).cost);
  expect(weightOf({}).cost - weightOf({ calls_after: { total: 3 } }).cost).toBeGreaterThan(weightOf({}).minCut);
});

const RUN: WorkloadRun = {
  workload: 'flows',
  kernel: 'host',
  calls: { value: 6, base: 4.5, growth: 1.5, changed: true },
  time: { value: 200, base: 160, growth: 40, changed: true },
};

test('the comment shows calls and time, also where only a tail-called program changed', () => {
  const emulated = { ...RUN, kernel: '6.1', time: { reason: 'emulated' } };
  const page = pageOf([checked({ change: 'unchanged', runs: [RUN, emulated] })], { optimize: reportWith() });
  expect(page).toContain(
    '| `host` | 6&nbsp;(**+1.5**) | 200.0&nbsp;ns&nbsp;(**+25.0%**) | −25.0%&nbsp;time, 4&nbsp;calls |',
  );
  expect(page).toContain('| `6.1` | 6&nbsp;(**+1.5**) | not timed |');
  expect(page).toContain('would make the programs **25.0% faster, with 33.3% fewer calls**, at 100 → 110 slots.');
});

test('a time is over its budget only if the engine says so', () => {
  const budget = { metric: 'time', limit: '+0%', level: 'fail', value: 200.75, allowed: 200.25 };
  expect(pageOf([checked({ budgets: [{ ...budget, holds: true }] })])).toContain('0.0&nbsp;ns&nbsp;left (time)');
  expect(pageOf([checked({ budgets: [{ ...budget, holds: false }] })])).toContain('**0.5&nbsp;ns&nbsp;over** (time)');
});

test("a fork's data carries the runs and the timings", () => {
  const review = reviewOf([checked({ runs: [RUN] })], { optimize: reportWith() });
  expect(parseReview(JSON.stringify(review))).toEqual(review);
});
