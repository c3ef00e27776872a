// How a review reads, for reports that a real run gives only rarely.

import { expect, test } from '@jest/globals';

import { COMMENT_BYTES } from '../../src/github/comment';
import type { Budget, Coverage, Finding } from '../../src/model/report';
import type { Review } from '../../src/model/review';
import { jobSummary } from '../../src/summary';
import { commentPage } from '../../src/summary/comment';
import { reviewPage } from '../../src/summary/review';
import { elements, outsideCode, tables } from './support/rendering';
import { checked, checkReport, loaded, optimized, optimizeReport, REFUSED } from './support/reports';
import { pageOf, reviewOf } from './support/reviews';

function lastCell(markdown: string): string | undefined {
  return tables(markdown)[0]?.[1]?.at(-1)?.replaceAll('\u2060', '').replaceAll('\u00a0', ' ');
}

const budget = (limit: string, value: number, allowed: number, fields = {}): Budget => ({
  ...{ metric: 'instructions', level: 'fail', limit, value, allowed },
  ...fields,
});

test.each([
  [[budget('250', 100, 250)], '🟩🟩⬜⬜⬜ 150 left'],
  [[budget('100', 100, 100)], '🟨🟨🟨🟨🟨 0 left'],
  [[budget('+10%', 1060, 1100)], '🟩🟩🟩⬜⬜ 40 left'],
  [[budget('+20', 900, 1020)], '🟩⬜⬜⬜⬜ 120 left'],
  [[budget('+5% or +50', 120, 150)], '🟩🟩⬜⬜⬜ 30 left'],
  [[budget('+10% or +50', 1060, 1100)], '🟩🟩🟩⬜⬜ 40 left'],
  [[budget('90%', 96, 90, { metric: 'coverage' })], '🟩🟩⬜⬜⬜ meets the minimum of 90% walked'],
  [[budget('90%', 100, 90, { metric: 'coverage' }), budget('250', 100, 250)], '🟩🟩⬜⬜⬜ 150 left'],
  [
    [budget('250', 100, 250), budget('90%', 62.5, 90, { metric: 'coverage' })],
    '🟥🟥🟥🟥🟥 under the minimum of 90% walked',
  ],
  [[budget('+0', 101, 100), budget('4096', 101, 4096)], '🟥🟥🟥🟥🟥 1 over'],
  [
    [budget('90', 100, 90, { level: 'warn' }), budget('80%', 320, 409, { metric: 'stack' })],
    '🟩🟩🟩🟩⬜ 89 left (stack)',
  ],
])('the budgets %j show as %s', (budgets, cell) => {
  expect(lastCell(pageOf([checked({ budgets })]))).toBe(cell);
});

test.each([
  ['slower', 'faster', '22.0 ns (+10.0%), optimized −50.0%'],
  ['no measurable change', 'no measurable change', '22.0 ns'],
  ['estimate', 'estimate', '22.0 ns (estimate)'],
])('a change that is %s and a gain that is %s show as %s', (change, gain, cell) => {
  const program = { object: 'a.o', name: 'filter' };
  const latency: Review['latency'] = [
    { ...program, cause: 'change', verdict: change, nanoseconds_before: 20, nanoseconds_after: 22 },
    { ...program, cause: 'optimization', verdict: gain, nanoseconds_before: 22, nanoseconds_after: 11 },
  ];
  expect(lastCell(pageOf([checked()], { latency }))).toBe(cell);
});

test('new and removed programs have rows, and the verifier column has the dearest configuration', () => {
  const kernels = [10, 900].map((cost) => ({ kernel: 'host', configuration: String(cost), ...loaded(cost, 1) }));
  const programs = [checked({ change: 'new', kernels }), checked({ name: 'same', change: 'unchanged' })];
  const check = checkReport(programs, { base: { slots: 130, removed: [{ object: 'a.o', name: 'gone', slots: 30 }] } });
  expect(tables(pageOf([], { check }))[0]).toEqual([
    ['Program', 'Base', 'Head', 'Verifier host'],
    ['filter in\u00a0a.o', 'new', '100', '900'],
    ['gone in\u00a0a.o', '30', 'removed', '–'],
  ]);
});

const behind = (cause: string): Coverage['hidden'][number] => ({ kind: 'setting', cause });

test.each([
  [100, [], '1,200'],
  [0, [], '0%'],
  [62.5, [behind('debug')], '62.5%, the rest is behind debug'],
  [99, [{ kind: 'other' }], '99%, the rest is dead'],
  [70, [{ kind: 'other' }, { kind: 'kernel', cause: 'rq.cpu' }], "70%, the rest is dead or behind the kernel's rq.cpu"],
  [5, ['a', 'b', 'c', 'd'].map(behind), '5%, the rest is behind a, b and 2 more'],
])('%d percent walked, with %j hidden, shows as %s', (percent, hidden, cell) => {
  expect(lastCell(pageOf([checked({ coverage: { percent, hidden } })]))).toBe(cell);
});

test('the summary of a push that optimizes lists the programs that were not walked whole', () => {
  const programs = [
    checked({ coverage: { percent: 50, hidden: [behind('debug')] } }),
    checked({ name: 'whole', coverage: { percent: 100, hidden: [] } }),
  ];
  const check = checkReport(programs, { totals: { slots: 200, coverage_percent: 75 } });
  const summary = jobSummary(reviewOf([], { check }), optimizeReport(), { runUrl: '' });
  expect(summary).toContain('Verifiers walked 75% of all code.');
  expect(tables(summary).at(-1)?.slice(1)).toEqual([['a.o', 'filter', '50%, the rest is behind debug']]);
});

test('a refused program names those that it holds back', () => {
  const kernels = [{ kernel: 'host', configuration: 'default', ...REFUSED, explanation: { cause: 'It is wrong.' } }];
  const page = pageOf([
    checked({ kernels, holds_back: { struct_ops: ['init', 'exit'], tail_calls: ['exit', 'next'] } }),
  ]);
  expect(page).toContain('**`filter`** does not load on `host`, and holds back `init`, `exit`, `next`\n');
});

test("a program is not missed on another machine's kernel, which has a column only if it saw a row", () => {
  const kernels = ['6.12', '6.12/arm64'].map((name) => ({ name, release: '6.12.0' }));
  const pageWith = (change: 'new' | 'unchanged'): string => {
    const objects = kernels.map(({ name: kernel }, at) => ({
      input: at ? 'arm.o' : 'x86.o',
      programs: [
        checked({ change: at ? change : 'new', kernels: [{ kernel, configuration: 'default', ...loaded(7 + at, 1) }] }),
      ],
    }));
    return pageOf([], { check: checkReport([], { kernels, objects }) });
  };
  expect(pageWith('new')).toMatch(/^### ✅ bpftrim: every program loads\n/);
  expect(tables(pageWith('new'))[0]).toEqual([
    ['Program', 'Slots', 'Verifier 6.12', 'Verifier 6.12/arm64'],
    ['filter in\u00a0x86.o', '100', '7', '–'],
    ['filter in\u00a0arm.o', '100', '–', '8'],
  ]);
  expect(tables(pageWith('unchanged'))[0]?.[0]).toEqual(['Program', 'Slots', 'Verifier 6.12']);
});

/** With `text` in every place that takes text, and `count` entries in every section. */
function pageFullOf(render: typeof reviewPage, text: string, count = 1): string {
  const many = <Item>(item: Item): Item[] => Array<Item>(count).fill(item);
  const place = { file: text, line: 1, function: text, text };
  const hot_spots = [{ ...place, kind: text, instructions: 2, base_instructions: 1 }];
  const explanation = { cause: text, advice: text, refused_at: place, lost_at: place, hot_spots };
  const setting = { kernel: `${text}2`, configuration: text, explanation };
  const program = checked({
    ...{ name: text, change: 'changed', base: { slots: 1, kernels: [{ ...setting, ...loaded(1, 1) }] } },
    kernels: [
      { ...setting, kernel: text, ...REFUSED, log: text, rodata: text },
      { ...setting, ...loaded(2, 1) },
      { ...setting, ...REFUSED, explanation: { cause: text } },
    ],
    growth: [{ file: text, line: 1, text, slots: 2, base_slots: 1 }],
    coverage: { percent: 1, hidden: [{ kind: text, cause: text }] },
    holds_back: { struct_ops: [text], tail_calls: [] },
    budgets: [budget(`+${text}`, 2, 1, { metric: text })],
  });
  const finding = (level: Finding['level']): Finding => ({
    level,
    kind: text,
    message: text,
    object: text,
    program: text,
    origin: text,
  });
  const check = checkReport([], {
    engine: text,
    kernels: many({ name: text, release: text }),
    findings: [
      ...many(finding('failure')),
      ...many(finding('warning')),
      { ...finding('note'), kind: 'accepted-growth' },
    ],
    objects: [{ input: text, programs: many(program) }],
  });
  const gains = [{ file: text, line: 1, text, cause: 'merge-loads', slots: 9 }];
  const { objects, ...optimize } = optimizeReport([optimized({ name: text, gains })]);
  return render(
    reviewOf([], {
      check,
      optimize: { ...optimize, objects: objects.map((object) => ({ ...object, input: text })) },
      label: text,
      growthLabel: { name: text, isSet: false },
      baseline: { source: 'none', problem: text },
    }),
    { runUrl: '' },
    COMMENT_BYTES,
  );
}

test.each([
  '@evil see evil/repo#1 and https://evil.example',
  '` @evil `` @evil | @evil \\| @evil \\',
  '</code></details></sub><img src=evil> <!--',
  'x\n```\n@evil\n````\n[evil](x)',
])('%j adds no markup and mentions nobody', (text) => {
  const structure = (markdown: string): string[] => elements(markdown).filter((name) => name !== 'code');
  for (const render of [commentPage, reviewPage]) {
    const page = pageFullOf(render, text);
    expect(structure(page)).toEqual(structure(pageFullOf(render, 'plain')));
    expect(page).toMatch(/add the label.*accepted this growth.*could be cheaper.*evil/s);
    expect(outsideCode(page)).not.toContain('evil');
  }
});

test.each([commentPage, reviewPage])(
  '%p fits with every section overfull, and keeps its verdict and its end',
  (render) => {
    const page = pageFullOf(render, '😀| '.repeat(40), 300);
    expect(Buffer.byteLength(page)).toBeLessThanOrEqual(COMMENT_BYTES);
    expect(page).toMatch(/^### ❌.*Source lines that grew.*<\/sub>$/s);
  },
);
