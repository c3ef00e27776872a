// The title and the text of the bot's pull request, from reports.

import { expect, test } from '@jest/globals';

import { loadPairs } from '../../src/model/gains';
import type { Comparison, Offer } from '../../src/model/offer';
import { type Load, type OptimizedProgram, type Specialization, type Timing, totalSlots } from '../../src/model/report';
import { offerPage } from '../../src/summary/offer';
import { offerTitle } from '../../src/summary/offer-reason';
import { assumptionsIn } from './support/offers';
import { outsideCode } from './support/rendering';
import { loaded, optimized, optimizeReport, REFUSED } from './support/reports';

const MAX_BYTES = 65_000;

function written(programs: OptimizedProgram[], fields: Partial<Offer> = {}, known: Partial<Comparison> = {}) {
  const report = fields.report ?? optimizeReport(programs);
  const offer: Offer = {
    ...{ files: [], removed: [], objects: [], fusions: [], specializations: [], reports: {}, changedKinds: [] },
    ...{ unit: 'slot', gain: 1, minGain: 1, cost: 1, minCut: 1, hasNewRescue: false, fingerprint: 'f' },
    ...{ report, holdsObjects: true, rewritePath: 'out/bpftrim.rewrites', ...fields },
  };
  const comparison = { loads: loadPairs(report), timings: [], slots: totalSlots(report), isAddition: false, ...known };
  const body = offerPage(offer, comparison, { branch: 'bpftrim/key', commit: 'abc', runUrl: '' }, MAX_BYTES);
  const title = (template?: string): string => offerTitle(offer, comparison, template);
  return { title, body, lines: body.slice(0, body.indexOf('\n\n')).split('\n') };
}

function on(kernel: string, before: number | Load, after: number | Load): OptimizedProgram['kernels'][number] {
  const load = (figure: number | Load): Load => (typeof figure === 'number' ? loaded(figure, 500) : figure);
  return { kernel, before: load(before), after: load(after) };
}

function timed(name: string, verdict: string, before: number, after: number): Timing {
  return { name, workload: 'udp', verdict, nanoseconds_before: before, nanoseconds_after: after };
}

const RESCUED = optimized({ name: 'trace', status: 'rescued', kernels: [on('5.10', REFUSED, 2000), on('6.12', 9, 9)] });
const TIGHT = optimized({ kernels: [on('5.10', 900_000, 400_000), on('6.12', 300_000, 200_000)] });

test('a load comes first, then headroom, then time, then size', () => {
  const timings = [timed('filter', 'faster', 80, 60)];
  const { title, lines } = written([TIGHT, RESCUED], {}, { timings });
  expect(title()).toBe('Make trace load on Linux 5.10, and raise the verifier headroom from 10.0% to 60.0%');
  expect(lines).toEqual([
    '- **Now loads:** `trace` on `5.10`.',
    expect.stringMatching(
      /^- \*\*Verifier headroom:\*\* 10\.0% → 60\.0% of .* `filter` on `5\.10`, with 900,000 → 400,000 /,
    ),
    '- **Run time:** 80.0 → 60.0&nbsp;ns per run (−25.0%).',
    '- **Size:** 200 → 180 slots (−10.0%).',
  ]);
  expect(written([optimized()], {}, { timings }).title('bpf: {gains}')).toBe(
    'bpf: make the BPF programs 25.0% faster and 10.0% smaller',
  );
});

test('headroom is that of the tightest program, even if the search left it alone', () => {
  const other = optimized({ name: 'other', status: 'unchanged', kernels: [on('6.12', 895_000, 895_000)] });
  const { title, lines } = written([TIGHT, other]);
  expect(title()).not.toContain('headroom');
  expect(lines[0]).toMatch(
    /10\.0% → 10\.5% .* `other` on `6\.12`, with 895,000 .* was `filter` on `5\.10`, with 900,000\./,
  );
});

test('a program that only just loads now has little headroom, and has lost none', () => {
  const { title, lines } = written([optimized(), { ...RESCUED, kernels: [on('host', REFUSED, 999_950)] }]);
  expect(title()).toBe('Make trace load, and make the code 10.0% smaller');
  expect(lines[1]).toMatch(/:\*\* 0\.0% of the limit .* `trace` on `host`, with 999,950 verified/);
});

test('what got worse is said, though a total hides it', () => {
  const grown = optimized({
    name: 'grown',
    slots_after: 120,
    kernels: [on('5.10', 1000, 1500), on('6.12', REFUSED, REFUSED)],
  });
  const timings = [timed('filter', 'faster', 80, 60), timed('grown', 'slower', 10, 12)];
  const { title, lines } = written([TIGHT, grown], {}, { timings });
  expect(title()).toMatch(/and make the code 20\.0% faster \(but 5\.0% larger\)$/);
  expect(lines.slice(-2)).toEqual([
    expect.stringMatching(
      /Worse.*`grown` on `5\.10` takes 1,000 → 1,500 verified .*`grown` under `udp` takes 10 → 12 nano/,
    ),
    '- **Does not load:** `grown` on `6.12`.',
  ]);
});

test('only what was measured is claimed', () => {
  const unchecked = optimizeReport([optimized({ kernels: [] })], { kernels: [] });
  expect(written([], { report: unchecked }).lines).toEqual([
    '- **Run time:** not measured.',
    '- **Size:** 100 → 90 slots (−10.0%).',
  ]);
  const noise = written([optimized()], {}, { timings: [timed('filter', 'no measurable change', 80, 70)] });
  expect(noise.title()).toBe('Make the BPF programs 10.0% smaller');
  expect(noise.lines).toContain('- **Run time:** no change beyond the noise.');
  const guess = { ...timed('filter', 'estimate', 80, 60), estimate_before: 80, estimate_after: 60 };
  const guessed = written([optimized()], {}, { timings: [guess] });
  expect(guessed.title()).not.toContain('faster');
  expect(guessed.lines).toContain('- **Run time:** no gain was measured. The cost profile estimates −25.0%.');
  const unseen = { loaded: false, outcome: 'unverified' } as const;
  expect(written([optimized({ kernels: [on('5.10', unseen, unseen)] })]).lines.pop()).toBe(
    '- **No verdict:** `filter` on `5.10`.',
  );
});

test('a name stays text', () => {
  const { title, body } = written([{ ...RESCUED, name: 'fixes #1 @owner' }]);
  expect(title()).toMatch(/^Make 1 refused BPF program load/);
  expect(outsideCode(body)).not.toMatch(/#1|@owner/);
});

function specialized(count: number): Pick<Offer, 'reports'> {
  const maps = Array.from({ length: 100 }, (_, index) => `map_${index}`).join(', ');
  const specializations = Array.from({ length: count }, (_, index): Specialization => ({
    ...{ name: `fast${index}.o`, input: 'a.o', output: 'b.o', slots_compiled: 9, slots_optimized: 8, guarded_maps: [] },
    ...{ maps: [], lookups: [], warnings: [], gain: { kernel: null, packets: 0, programs: [] } },
    assumptions: [`These maps never change: ${maps}, last_${index}`],
  }));
  const report = optimizeReport([], { assumptions: ['Common.', 'inline: only of the specializations.'] });
  return { reports: { specializations: { ...report, command: 'specialize', specializations } } };
}

test('no assumption is cut short or gives way to a table', () => {
  const programs = Array.from({ length: 3000 }, (_, index) => optimized({ name: `program_${index}` }));
  const fields = specialized(30);
  const { body } = written([], { ...fields, report: optimizeReport(programs, { assumptions: ['Common.'] }) });
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(MAX_BYTES);
  expect(assumptionsIn(body)).toEqual([
    'inline: only of the specializations.',
    ...(fields.reports.specializations?.specializations ?? []).map(
      ({ name, assumptions }) => `${name}: ${assumptions.join()}`,
    ),
    'Common.',
  ]);
});

test('where even the assumptions alone do not fit, it warns', () => {
  const { body } = written([optimized()], specialized(100));
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(MAX_BYTES);
  expect(body).toContain('[!CAUTION]\n> GitHub has no room for the rest');
});
