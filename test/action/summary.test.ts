import { describe, expect, test } from '@jest/globals';

import type { Report } from '../../src/model/report';
import { failureSummary, reportSummary } from '../../src/summary';
import { elements, outsideCode, tables } from './support/rendering';
import { loaded, measured, optimized, optimizeReport, REFUSED, statsReport } from './support/reports';

const OBJECT = { input: 'a.o', output: 'a.o', slots_before: 0, slots_after: 0 };

const firstLine = (report: Report): string | undefined => reportSummary(report).split('\n')[0];

describe('after optimize', () => {
  test.each([
    [{ slots_before: 2000, slots_after: 1750 }, '12.5% smaller, 2,000 → 1,750 slots'],
    [{ slots_before: 90000, slots_after: 89999 }, '0.1% smaller, 90,000 → 89,999 slots'],
    [{ slots_after: 104, status: 'rescued' as const }, '1 refused program now loads, 100 → 104 slots'],
    [{ slots_after: 100 }, 'rewritten, 100 → 100 slots'],
    [{ slots_after: 100, status: 'unchanged' as const }, 'nothing changed, 100 slots'],
  ])('the verdict on %j comes first', (fields, verdict) => {
    expect(firstLine(optimizeReport([optimized(fields)]))).toBe(`## bpftrim: ${verdict}`);
  });

  test('objects without programs give no table', () => {
    const summary = reportSummary(optimizeReport([]));
    expect(summary).toContain('Changed 0 of 0 programs in 1 object.\n');
    expect(tables(summary)).toEqual([]);
  });

  test('the table holds the changed programs, largest saving first, and the rest is folded', () => {
    const summary = reportSummary(
      optimizeReport([
        optimized({ name: 'small' }),
        optimized({ name: 'same', status: 'unchanged', slots_after: 100 }),
        optimized({ name: 'large', slots_before: 1000, slots_after: 950 }),
        optimized({ name: 'left', status: 'excluded', slots_after: 100, reason: 'matches a pattern' }),
      ]),
    );
    expect(summary).toContain('Changed 2 of 4 programs in 1 object. Every change is proved equivalent.');
    expect(summary).toContain('Checked on `host` (Linux `6.12.0`).');
    expect(summary).toContain('<details><summary>2 unchanged programs</summary>');
    expect(summary).not.toContain('[!');
    expect(tables(summary)).toEqual([
      [
        ['Object', 'Program', 'Slots', 'Saved', 'Verified instructions', 'JIT bytes'],
        ['a.o', 'large', '1,000 → 950', '5.0%', '1,200 → 1,100', '500 → 450'],
        ['a.o', 'small', '100 → 90', '10.0%', '1,200 → 1,100', '500 → 450'],
      ],
      [
        ['Object', 'Program', 'Slots', 'Reason'],
        ['a.o', 'same', '100', 'no gain found'],
        ['a.o', 'left', '100', 'matches a pattern'],
      ],
    ]);
  });

  test('each kernel has its columns, and a rescue shows', () => {
    const kernels = [
      { kernel: '5.10', before: REFUSED, after: loaded(9000, 470) },
      { kernel: 'host', before: loaded(120, 500), after: loaded(110, 450) },
    ];
    const summary = reportSummary(
      optimizeReport([optimized({ status: 'rescued', kernels })], {
        kernels: [
          { name: 'host', release: '6.12.0' },
          { name: '5.10', release: '5.10.9' },
        ],
      }),
    );
    expect(summary).toMatch(/Rescued: 1 program .* `filter` on `5.10`\./);
    expect(tables(summary)[0]?.map((row) => row.slice(4))).toEqual([
      ['Verified instructions, host', 'JIT bytes, host', 'Verified instructions, 5.10', 'JIT bytes, 5.10'],
      ['120 → 110', '500 → 450', 'refused → 9,000', 'refused → 470'],
    ]);
  });

  test('a program that is held back names the other one', () => {
    const held_back = [{ program: 'traced', functions: ['mix'] }];
    const summary = reportSummary(optimizeReport([optimized({ status: 'unchanged', slots_after: 100, held_back })]));
    expect(tables(summary)[0]?.[1]?.at(-1)).toBe('it shares mix with traced, which stays as compiled');
  });

  test('a program that is unsafe in truth is called so', () => {
    const fields = { slots_after: 100, reason: 'refused', unsafe: { fault: 'reads past the packet' } };
    const summary = reportSummary(optimizeReport([optimized({ ...fields, status: 'unchecked' })]));
    expect(tables(summary)[0]?.[1]?.at(-1)).toMatch(/^unsafe: .* it reads past the packet$/);
  });

  test('a result that no kernel checked carries a warning', () => {
    const summary = reportSummary(optimizeReport([optimized({ kernels: [] })], { kernels: [] }));
    expect(summary).toContain('> [!WARNING]\n> No kernel checked the result');
    expect(tables(summary)[0]?.[0]).toEqual(['Object', 'Program', 'Slots', 'Saved']);
  });

  test("a program that no kernel loads carries a warning and the verifier's reason", () => {
    const kernels = [{ kernel: 'host', before: REFUSED, after: REFUSED }];
    const summary = reportSummary(optimizeReport([optimized({ status: 'unchecked', slots_after: 100, kernels })]));
    expect(summary).toContain('> [!WARNING]\n> Left as compiled: 1 program that no kernel loads.');
    expect(tables(summary)[1]?.[1]).toEqual(['a.o', 'filter', 'host', 'R1 invalid mem access']);
  });

  test('an interruption, assumptions and skipped functions are told', () => {
    const objects = [{ ...OBJECT, programs: [], skipped_functions: [{ name: 'g', reason: 'unknown opcode' }] }];
    const summary = reportSummary(optimizeReport([], { interrupted: true, assumptions: ['Keys stay.'], objects }));
    expect(summary).toContain('The search was interrupted');
    expect(summary).toContain('\n- Keys stay.\n');
    expect(tables(summary)[0]?.[1]).toEqual(['a.o', 'g', 'unknown opcode']);
  });
});

describe('after stats', () => {
  test('the table holds every program, largest first', () => {
    const refused = measured({ name: 'big', slots: 4000, kernels: [{ kernel: 'host', ...REFUSED }] });
    const report = statsReport([measured(), refused]);
    expect(firstLine(report)).toBe('## bpftrim: measured 4,100 slots in 2 programs');
    expect(reportSummary(report)).toContain('A kernel refuses 1 program.');
    expect(tables(reportSummary(report))).toEqual([
      [
        ['Object', 'Program', 'Slots', 'Stack bytes', 'Maps', 'Verified instructions', 'JIT bytes'],
        ['a.o', 'big', '4,000', '24', '2', 'refused', 'refused'],
        ['a.o', 'filter', '100', '24', '2', '1,200', '500'],
      ],
      [
        ['Object', 'Program', 'Kernel', 'Reason'],
        ['a.o', 'big', 'host', 'R1 invalid mem access'],
      ],
    ]);
  });

  test('having no kernel carries a warning', () => {
    expect(reportSummary(statsReport([measured({ kernels: [] })], { kernels: [] }))).toContain('No kernel checked');
  });
});

/** All three summaries, with `text` in every place that takes text and `count` rows in every section. */
function summariesFullOf(text: string, count = 1): string[] {
  const many = <Item>(item: Item): Item[] => Array<Item>(count).fill(item);
  const load = { loaded: false, reason: text };
  const program = { name: text, reason: text, kernels: [{ kernel: text, before: load, after: load }] };
  const object = { ...OBJECT, input: text, skipped_functions: many({ name: text, reason: text }) };
  const kernel = { name: text, release: text };
  const header = { engine: text, kernels: [kernel, kernel] };
  const programs = [...many(optimized(program)), ...many(optimized({ ...program, status: 'unchecked' }))];
  const measurements = many(measured({ name: text, kernels: [{ kernel: text, ...load }] }));
  return [
    reportSummary(optimizeReport([], { ...header, assumptions: many(text), objects: [{ ...object, programs }] })),
    reportSummary(statsReport([], { ...header, objects: [{ ...object, programs: measurements }] })),
    failureSummary(text),
  ];
}

describe('text from objects', () => {
  const structure = (markdown: string): string[] => elements(markdown).filter((name) => name !== 'code');

  test.each([
    '@evil',
    'see evil/repo#1 and https://evil.example or me@evil.example',
    '` @evil `` @evil',
    'a | @evil \\| @evil \\\\| @evil \\',
    '</code></details><img src=evil> <!--',
    '[evil](x) ![evil](x) **evil** ~~evil~~ $evil$ :evil: &commat;evil',
    'x\n\n#evil\r---\n```\n@evil',
  ])('%j adds no markup and mentions nobody', (text) => {
    const summaries = summariesFullOf(text);
    expect(summaries.map(structure)).toEqual(summariesFullOf('plain').map(structure));
    for (const summary of summaries) {
      expect(summary).toContain('evil');
      expect(outsideCode(summary)).not.toContain('evil');
    }
  });
});

describe('size', () => {
  test('3,000 changed programs are all listed', () => {
    const programs = Array.from({ length: 3000 }, (_, index) => optimized({ name: `tail_handle_ipv4_${index}` }));
    expect(tables(reportSummary(optimizeReport(programs)))[0]).toHaveLength(3001);
  });

  test('stays under 1 MiB with every section overfull, and keeps its end', () => {
    const [optimize = '', stats = ''] = summariesFullOf('😀| '.repeat(200), 2000);
    for (const summary of [optimize, stats]) {
      expect(Buffer.byteLength(summary)).toBeLessThan(1024 * 1024);
      expect(summary).toMatch(/…and 1,\d+ more/);
      expect(summary).toMatch(/<\/sub>$/);
    }
  });
});
