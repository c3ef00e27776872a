// What a review says about the verifier: growth, explanations, undecided programs and repairs.

import { describe, expect, test } from '@jest/globals';

import type { Budget, CheckedLoad, CheckedProgram, Explanation } from '../../src/model/report';
import { parseReview } from '../../src/model/review';
import { jobSummary } from '../../src/summary';
import { tables } from './support/rendering';
import { checked, checkReport, loaded, optimized, optimizeReport, REFUSED, statsReport } from './support/reports';
import { pageOf, reviewOf } from './support/reviews';

const on = (kernel: string, fields: Partial<CheckedLoad>): CheckedLoad => ({
  ...{ kernel, configuration: 'default', loaded: false },
  ...fields,
});

/** It takes 1,000 verified instructions on `host` throughout. */
function grown(before: number, after: number, fields: Partial<CheckedProgram> = {}, explanation?: Explanation) {
  const kernels = (work: number): CheckedLoad[] => [
    on('host', loaded(1000, 1)),
    on('5.10', { ...loaded(work, 1), explanation }),
  ];
  return checked({
    change: 'changed',
    kernels: kernels(after),
    base: { slots: 90, kernels: kernels(before) },
    ...fields,
  });
}

const headline = (markdown: string): string | undefined => markdown.split('\n')[0];

describe('the headline', () => {
  const GREW = 'verifier work grew by 70.0% for `filter` on `5.10`';

  test('names growth of over 10%, with its program and kernel', () => {
    expect(headline(pageOf([grown(1000, 1100)]))).toBe('### ✅ bpftrim: every program loads');
    expect(headline(pageOf([grown(1000, 1101)]))).toContain('grew by 10.1%');
    expect(headline(pageOf([grown(10, 30, { name: 'tiny' }), grown(1000, 1700)]))).toBe(
      `### ⚠️ bpftrim: ${GREW}, and by over 10% for 1 other program; every program loads`,
    );
  });

  test('takes no refusal of the base for a figure', () => {
    const base = { slots: 90, kernels: [on('5.10', { verified_instructions: 5 })] };
    expect(headline(pageOf([grown(1, 1700, { base })]))).toMatch(/^### ✅/);
  });

  test.each([
    [{ limit: '+80%', allowed: 1800 }, false],
    [{ limit: '+80%', allowed: 1800, kernel: 'host' }, true],
    [{ limit: '+80%', allowed: 1800, metric: 'jit-bytes' }, true],
    [{ limit: '+5%', allowed: 1050, level: 'warn' }, true],
    [{ limit: '80%', allowed: 800000 }, true],
  ])('with the budget %j, names growth: %s', (fields, isNamed) => {
    const budget: Budget = { metric: 'verified-instructions', level: 'fail', value: 1700, kernel: '5.10', ...fields };
    expect(headline(pageOf([grown(1000, 1700, { budgets: [budget] })]))?.includes(GREW)).toBe(isNamed);
  });

  test('has growth beside a failure', () => {
    const findings = [{ level: 'failure' as const, kind: 'over-budget', message: 'over' }];
    const check = checkReport([grown(1000, 1700)], { findings });
    expect(headline(pageOf([], { check }))).toBe(`### ❌ bpftrim: 1 program is over budget; ${GREW}`);
  });
});

test.each([
  ['warning', '### ⚠️ bpftrim: 1 program is undecided, with 1 warning'],
  ['undecided', '### ❌ bpftrim: 1 program is undecided'],
] as const)('an undecided program with a finding of the level %s is neither green nor refused', (level, expected) => {
  const program = checked({ change: 'unchanged', kernels: [on('host', { undecided: true, outcome: 'unverified' })] });
  const findings = [{ level, kind: 'unverified', message: 'slow', object: 'a.o', program: 'filter' }];
  const review = reviewOf([], {
    check: checkReport([program], { findings, gaps: { unjudged: 0, unverified: 1, rodata: 0 } }),
  });
  const summary = jobSummary(review, statsReport(), { runUrl: '' });
  expect(headline(summary)).toBe(expected);
  expect(tables(summary)[0]?.[1]?.at(-1)).toBe('undecided');
});

describe('an explanation', () => {
  const explanation: Explanation = {
    cause: 'The index may be any number.',
    refused_at: { file: 'bpf/filter.c', line: 12, function: 'filter', text: 'return *p;' },
    lost_at: { function: 'pick', slot: 4 },
    advice: 'Test `p + 1 <= end`, and use `*p`.',
  };
  const refused = checked({ kernels: ['5.10', '6.1'].map((kernel) => on(kernel, { ...REFUSED, explanation })) });
  const TEXT = [
    '- **`filter`** does not load on `5.10`, `6.1`',
    '  - **Cause:** The index may be any number.',
    '  - **Refused at** `filter.c:12` in `filter`: `return *p;`',
    '  - **Goes back to** instruction 4 in `pick`',
    '  - **Change:** Test `p + 1 <= end`, and use `*p`.',
  ].join('\n');

  test('of one refusal on two kernels is given once, in the open', () => {
    expect(pageOf([refused])).toContain(`|\n\n${TEXT}\n\n`);
  });

  test("is in the summary of a push, and survives a fork's hand-over", () => {
    const review = reviewOf([refused]);
    expect(jobSummary(review, statsReport(), { runUrl: '' })).toContain(TEXT);
    expect(parseReview(JSON.stringify(review))).toEqual(review);
  });

  const place = { file: 'filter.c', line: 7, function: 'filter' };

  test('of growth has the places that add most, each once, and among them a line', () => {
    const hot_spots = [
      { ...place, kind: 'loop', instructions: 1500, base_instructions: 800, text: 'for (;;) {' },
      { ...place, kind: 'branch', line: 2, instructions: 900, base_instructions: 900 },
      { ...place, kind: 'branch', line: 3, instructions: 990, base_instructions: 900 },
      { ...place, kind: 'line', instructions: 600, base_instructions: 0, text: 'for (;;) {' },
      { ...place, kind: 'line', line: 8, instructions: 5, base_instructions: 0 },
      { ...place, kind: 'line', line: 9, function: 'scan', instructions: 90, base_instructions: 10 },
      { ...place, kind: 'function', instructions: 1400, base_instructions: 800 },
      { ...place, kind: 'function', function: 'scan', instructions: 300, base_instructions: 200 },
    ];
    expect(pageOf([grown(1000, 1700, {}, { hot_spots })])).toContain(
      [
        '- **`filter`** takes 1,000 → 1,700 verified instructions (+70.0%) on `5.10`',
        '  - **+700** for the loop at `filter.c:7`: `for (;;) {`',
        '  - **+100** for the function `scan`',
        '  - **+80** for the line at `filter.c:9` in `scan`\n\n',
      ].join('\n'),
    );
  });

  test('has the costliest place of each kind where the base has none, and the summary folds slight growth', () => {
    const hot_spots = [90, 3].map((instructions) => ({ ...place, kind: 'branch', instructions }));
    const review = reviewOf([grown(1000, 1010, {}, { hot_spots })]);
    expect(pageOf([], review)).toContain('on `5.10`\n  - 90 for the branch at `filter.c:7`\n\n');
    expect(jobSummary(review, statsReport(), { runUrl: '' })).toContain('<summary>1 explanation</summary>');
  });
});

test('the comment says that optimizing repairs a program, though it grows and only one configuration gains', () => {
  const kernels = [{ kernel: '5.10', before: REFUSED, after: loaded(50, 1) }];
  const configurations = [{ name: 'ipv6', unknown_rodata: false, kernels }];
  const optimize = optimizeReport([optimized({ status: 'rescued', slots_after: 104, configurations })]);
  expect(pageOf([checked()], { optimize })).toContain('**Optimizing would repair** `filter` on `5.10`.\n');
});
