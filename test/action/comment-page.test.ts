// What the comment leaves to the job summary, what it never leaves out, and the label that accepts growth.

import { describe, expect, test } from '@jest/globals';

import type { Budget, CheckedLoad, CheckedProgram, Finding, OptimizedProgram } from '../../src/model/report';
import { parseReview, type Review } from '../../src/model/review';
import { jobSummary, reportSummary } from '../../src/summary';
import { tables } from './support/rendering';
import { checked, checkReport, loaded, optimized, optimizeReport, REFUSED, statsReport } from './support/reports';
import { pageOf, reviewOf } from './support/reviews';

const on = (fields: Partial<CheckedLoad>): CheckedLoad[] => [
  { kernel: 'host', configuration: 'default', loaded: false, ...fields },
];
const BASE = { slots: 100, stack_bytes: 8, kernels: on(loaded(1200, 500)) };
const REFUSAL = on({ ...REFUSED, log: 'the log', explanation: { cause: 'It is wrong.' } });

/** Its code differs, and its figures only as `fields` says. */
const changed = (name: string, fields: Partial<CheckedProgram> = {}): CheckedProgram =>
  checked({ name, change: 'changed', stack_bytes: 8, base: BASE, ...fields });

const finding = (program: string, level: Finding['level'], kind: string, fields = {}): Finding => ({
  ...{ object: 'a.o', program, level, kind, message: `it is ${kind}` },
  ...fields,
});

function compared(programs: CheckedProgram[], findings: Finding[] = [], fields: Partial<Review> = {}): Review {
  const check = checkReport(programs, { findings, base: { slots: 100, removed: [] } });
  return reviewOf([], { check, baseline: { source: 'built' }, ...fields });
}

const commentOf = (review: Review): string => pageOf([], review);
const summaryOf = (review: Review): string => jobSummary(review, statsReport(), { runUrl: '' });
const rowNames = (markdown: string): string[] =>
  (tables(markdown)[0] ?? []).slice(1).map(([cell = '']) => /\w+/.exec(cell)?.[0] ?? '');

test('a program has a row only if a figure changed or may have, or it has a new finding', () => {
  const review = compared(
    [
      changed('alike'),
      changed('larger', { slots: 101 }),
      changed('dearer', { kernels: on(loaded(1300, 500)) }),
      changed('deeper', { stack_bytes: 16 }),
      changed('repaired', { base: { ...BASE, kernels: REFUSAL } }),
      changed('incomparable', { base: { ...BASE, kernels: on({ loaded: true, verified_instructions: null }) } }),
      changed('switched'),
    ],
    [finding('switched', 'warning', 'refused', { rodata: 'unknown' })],
  );
  const comment = commentOf(review);
  expect(rowNames(comment).sort()).toEqual(['dearer', 'deeper', 'incomparable', 'larger', 'repaired', 'switched']);
  expect(comment).toMatch(/`repaired` in&nbsp;`a\.o`.*\(\*\*now loads\*\*\)/);
  expect(comment).toMatch(/`deeper`.*100, stack&nbsp;\+8/);
  expect(comment).toContain('Only in the job summary: 1 changed program with the same figures as before.');
  expect(rowNames(summaryOf(review))).toContain('alike');
});

test('old refusals and the warnings of untouched programs are only counted, and stay in the summary', () => {
  const old = { kernels: REFUSAL, base: { ...BASE, kernels: REFUSAL } };
  const review = compared(
    [
      changed('larger', { ...old, slots: 101 }),
      changed('untouched', { ...old, change: 'unchanged' }),
      changed('unseen', { change: 'unchanged' }),
    ],
    [
      ...['larger', 'untouched'].map((name) => finding(name, 'warning', 'refused', { inherited: true })),
      finding('unseen', 'warning', 'unverified'),
    ],
  );
  const comment = commentOf(review);
  expect(comment).toMatch(/^### ✅ bpftrim: passed, with 3 warnings\n/);
  expect(
    tables(comment)[0]
      ?.slice(1)
      .map((row) => row.at(-1)),
  ).toEqual(['still refused']);
  expect(comment).not.toMatch(/untouched|unseen|It is wrong|the log/);
  expect(comment).toContain('2 programs with a refusal that the base has too; 1 warning');
  expect(summaryOf(review)).toMatch(/`unseen`: it is unverified.*It is wrong.*`untouched`: it is refused.*the log/s);
});

test('a refusal on one line of a shared header is explained once', () => {
  const refusedAt = (name: string, line: number): CheckedProgram => {
    const explanation = { cause: 'It is wrong.', refused_at: { file: 'lib.h', line, function: name } };
    return changed(name, { kernels: on({ ...REFUSED, explanation }) });
  };
  const comment = commentOf(compared([refusedAt('a', 1), refusedAt('b', 1), refusedAt('c', 1), refusedAt('d', 2)]));
  expect(comment.match(/lib\.h:\d|The same goes.*/g)).toEqual([
    'lib.h:1',
    'The same goes for 2 other programs.',
    'lib.h:2',
  ]);
});

test('an old fault of an untouched program is shown if it fails the gate', () => {
  const failure = finding('old', 'failure', 'over-budget', { inherited: true });
  const comment = commentOf(compared([changed('old', { change: 'unchanged' })], [failure]));
  expect(comment).toMatch(/^### ❌ bpftrim: 1 program is over budget\n\n- `old`: it is over-budget\n/);
  expect(rowNames(comment)).toEqual(['old']);
});

describe('with 100 programs', () => {
  const names = Array.from({ length: 100 }, (_, at) => `tail_handle_ipv4_${at}`);
  const line = { file: 'lib/common.h', line: 7, text: 'if (unlikely(ctx_data(ctx) + sizeof(*ip4) > data_end))' };
  const hot_spots = [1, 2, 3].map((at) => ({ ...line, line: at, kind: 'line', instructions: 9, base_instructions: 1 }));
  const programs = names.map((name) =>
    changed(name, {
      slots: 120,
      kernels: on({ ...loaded(1500, 1), explanation: { hot_spots } }),
      growth: [{ ...line, slots: 20, base_slots: 0 }],
    }),
  );
  const findings = [
    ...names.map((name) => finding(name, 'failure', 'over-budget')),
    finding('z', 'failure', 'refused'),
  ];
  const review = compared([...programs, changed('z', { kernels: REFUSAL })], findings);

  test('the comment is short, counts every failure, and shows the one that is unlike the others', () => {
    const comment = commentOf(review);
    expect(Buffer.byteLength(comment)).toBeLessThan(5000);
    expect(comment).toMatch(/^### ❌ bpftrim: 1 program does not load, 100 programs are over budget/);
    expect(comment).toMatch(/- `z`: it is refused.*…and 96 more failures in the job summary\./s);
    expect(comment).toMatch(/…and 95 more programs.*\*\*`z`\*\* does not load.*It is wrong.*the log/s);
    expect(rowNames(comment)[0]).toBe('z');
    expect(rowNames(summaryOf(review))).toHaveLength(101);
  });

  test('and without a baseline too', () => {
    const unrelated = names.map((name, at) => checked({ name, slots: 1 + at, kernels: REFUSAL }));
    const check = checkReport(unrelated, { findings: names.map((name) => finding(name, 'warning', 'refused')) });
    const comment = pageOf([], { check, baseline: { source: 'none' } });
    expect(Buffer.byteLength(comment)).toBeLessThan(3000);
    expect(comment).toMatch(/with 100 warnings.*There is no baseline/s);
    expect(rowNames(comment)[0]).toBe('tail_handle_ipv4_99');
  });
});

describe('the label', () => {
  const GROWTH: Budget = {
    metric: 'instructions',
    level: 'fail',
    limit: '+5%',
    value: 120,
    allowed: 105,
    holds: false,
  };
  const [ACCEPTED, FIXED] = [
    { ...GROWTH, accepted: true },
    { ...GROWTH, limit: '110', allowed: 110 },
  ];
  const commentWith = (budgets: Budget[], isSet: boolean, fields = {}): string => {
    const findings = budgets.map(({ accepted }) =>
      accepted ? finding('f', 'note', 'accepted-growth') : finding('f', 'failure', 'over-budget'),
    );
    const growthLabel = { name: 'grow', isSet };
    return commentOf(compared([changed('f', { slots: 120, budgets })], findings, { growthLabel, ...fields }));
  };

  test('is named where it would help', () => {
    expect(commentWith([GROWTH], false)).toContain('add the label `grow` to accept it.\n');
    expect(commentWith([GROWTH, FIXED], false)).toContain('to accept it. It does not lift fixed limits.');
    expect(commentWith([FIXED], false)).not.toContain('label');
    expect(commentWith([GROWTH], false, { isEnforced: false })).not.toContain('label');
    expect(commentWith([], true)).not.toContain('label');
  });

  test('is said to have accepted growth, which is not within budget', () => {
    const comment = commentWith([ACCEPTED], true);
    expect(comment).toMatch(/^### ✅ bpftrim: every program loads; growth accepted for 1 program\n/);
    expect(comment).toContain('**The label `grow` accepted this growth:**\n\n- `f`: it is accepted-growth\n');
    expect(comment).toContain('🟨 **15&nbsp;over**, accepted |');
  });

  test('hides no fixed limit', () => {
    const comment = commentWith([ACCEPTED, FIXED], true);
    expect(comment).toMatch(/^### ❌ bpftrim: 1 program is over budget; growth accepted for 1 program\n/);
    expect(comment).toContain('🟥 **10&nbsp;over** |');
  });
});

test('advice is for the lines of changed programs, those that grew first, and only where the source can help', () => {
  const gain = (line: number, cause: string, slots: number): NonNullable<OptimizedProgram['gains']>[number] => ({
    ...{ file: 'src/./f.c', text: `line${line}` },
    ...{ line, cause, slots },
  });
  const gains = [gain(1, 'rename', 50), gain(2, 'merge-loads', 6), gain(2, 'merge-stores', 4), gain(3, 'reuse', 2)];
  const optimize = optimizeReport([
    optimized({ name: 'f', gains: [...gains, gain(4, 'reuse', 4), { slots: 30 }] }),
    optimized({ name: 'g', gains: [gain(2, 'merge-loads', 8)] }),
    optimized({ name: 'untouched', gains: [gain(5, 'merge-loads', 99)] }),
  ]);
  const growth = [{ file: 'src/f.c', line: 3, text: 'line3', slots: 5, base_slots: 0 }];
  const programs = [
    changed('f', { slots: 105, growth }),
    changed('g', { slots: 99 }),
    changed('untouched', { change: 'unchanged' }),
  ];
  expect(commentOf(compared(programs, [], { optimize })).match(/^(- [A-Z]\w* \w+| {2}- .*)/gm)).toEqual([
    '- A value',
    '  - **2 slots** of `f` at `f.c:3`: `line3`',
    '- Memory is',
    '  - **10 slots** of `f` at `f.c:2`: `line2`',
  ]);
});

test('namesakes are told apart by their objects, and those by their folders', () => {
  const objects = ['x86/a.o', 'arm/a.o'].map((input) => ({ input, programs: [changed('f', { slots: 101 })] }));
  const check = checkReport([], { objects, findings: [finding('f', 'failure', 'refused', { object: 'arm/a.o' })] });
  expect(pageOf([], { check })).toMatch(/- `f` in `arm\/a\.o`: it is refused.*\| `f` in&nbsp;`x86\/a\.o`/s);
});

test('it says that the search had not ended, and which guests were emulated', () => {
  const kernels = [
    { name: '6.12', release: '6.12.1', emulated: true },
    { name: 'host', release: '6.1.0' },
  ];
  const review = reviewOf([], { check: checkReport([checked()], { kernels }), isSearching: true });
  expect(commentOf(review)).toMatch(/still searching when this was written.*`6\.12\.1` \(emulated\), `6\.1\.0`\./s);
  expect(commentOf({ ...review, isSearching: false })).not.toContain('searching');
  expect(reportSummary(statsReport([], { kernels }))).toContain('(Linux `6.12.1`, emulated), `host` (Linux `6.1.0`)');
  expect(parseReview(JSON.stringify(review))).toEqual(review);
});
