import { expect, test } from '@jest/globals';

import type { FuseReport, SpecializeReport } from '../../src/model/report';
import { divide } from '../../src/stages/declared';
import type { Step } from '../../src/stages/step';
import { fusionSection } from '../../src/summary/fusion';
import { specializationSection } from '../../src/summary/specialization';
import { elements, outsideCode, tables } from './support/rendering';
import { checkReport, optimizeReport } from './support/reports';

/** A report in which every name and sentence is `text`. */
function fuseReport(text: string, slots = 1): FuseReport {
  const common = { name: text, inputs: [text], files: [text], assumptions: [text] };
  return {
    ...optimizeReport(),
    command: 'fuse',
    fusions: [
      {
        ...{ ...common, kind: 'chain', hook: text, notes: [text] },
        runs: [{ name: text, members: [text], slots_before: 9, slots_after: 7 }],
        fixed_slots: Array.from({ length: slots }, () => ({ map: text, first: 2, last: 3, program: text })),
        kept_calls: [{ caller: text, slot: text, reason: text }],
        cuts: [{ run: text, before: text, reason: text }],
      },
      {
        ...{ ...common, kind: 'seccomp', before: { instructions: 9 }, after: { instructions: 5 } },
        ...{ outputs: [{ output: text, cut: text }], warnings: [text] },
      },
    ],
  };
}

/** The same for a specialization with one program that is timed, and one that is not. */
function specializeReport(text: string, lookups = 1): SpecializeReport {
  const lookup = { function: text, slot: 4, source: text, map: text, passes: [text], answered: 0.95 };
  const timed = { name: text, verdict: 'faster', measured: true, nanoseconds_before: 80, nanoseconds_after: 20 };
  const untimed = { ...timed, verdict: text, measured: false, reason: text };
  return {
    ...optimizeReport(),
    command: 'specialize',
    specializations: [
      {
        ...{ name: text, input: text, output: text, slots_compiled: 90, slots_optimized: 120 },
        maps: ['guard', 'unused'].map((cover) => ({ name: text, cover, reason: text })),
        lookups: [
          { ...lookup, source: null, passes: [], reason: text },
          ...Array.from({ length: lookups }, () => lookup),
        ],
        gain: {
          kernel: { release: text },
          packets: 2,
          reason: text,
          programs: [timed, { ...timed, verdict: text }, untimed],
        },
        ...{ guarded_maps: [text], assumptions: [text], warnings: [text] },
      },
    ],
  };
}

const SECTIONS = {
  fusions: (text: string, rows: number, room: number) => fusionSection(fuseReport(text, rows), room),
  specializations: (text: string, rows: number, room: number) =>
    specializationSection(specializeReport(text, rows), room),
};

test('the gain of a specialization and its assumptions stand in the open', () => {
  const open = SECTIONS.specializations('x', 1, 10_000).split('<details>')[0] ?? '';
  expect(tables(open)[0]?.[1]).toEqual(['x', 'x', '90 → 120 slots', 'x 80.0 → 20.0 ns (−75.0%); x 80.0 → 20.0 ns (x)']);
  expect(open).toMatch(/must arm it.*\n- `x`: x\n.*The gain of `x` is not measured/s);
});

test('a specialization that is fused names its members and its fixed slots', () => {
  const report = specializeReport('x');
  expect(specializationSection(report, 10_000)).not.toMatch(/fused|now fixed/);
  const [fusion] = fuseReport('y').fusions.filter((each) => each.kind !== 'seccomp');
  const specializations = report.specializations.map((each) => ({ ...each, fusion }));
  const markdown = specializationSection({ ...report, specializations }, 10_000);
  expect(markdown.split('<details>')[0]).toContain('Its tail calls are fused: `y` holds `y`');
  expect(tables(markdown)[1]?.[1]).toEqual(['x', 'y:2-3', 'y']);
});

test('cuts stand in the open, and fixed slots are listed', () => {
  const markdown = fusionSection(fuseReport('x'), 10_000);
  expect(markdown.split('<details>')[0]).toMatch(/is cut before `x`.*\n.*cut after `x`/);
  expect(tables(markdown)[1]?.[1]).toEqual(['x', 'x:2-3', 'x']);
});

test.each(Object.entries(SECTIONS))("users' text stays text among %s", (_, section) => {
  const markdown = section('`|<img src=x>\n# @team [a](b) #12', 1, 10_000);
  expect(outsideCode(markdown)).not.toMatch(/@team|#12|img/);
  expect(new Set(elements(markdown))).toEqual(new Set(elements(section('x', 1, 10_000))));
});

test.each(Object.entries(SECTIONS))('%s keep to their room', (_, section) => {
  const markdown = section('x', 5000, 6000);
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(6000);
  expect(markdown).toMatch(/…and [\d,]+ more/);
});

test.each([
  [['chain'], 15],
  [['seccomp'], 0],
  [['chain', 'chain', 'chain', 'tail-calls'], 30],
])('beside three objects, %j get %d of 60 seconds', (kinds, fusionSeconds) => {
  const objects = ['a.o', 'b.o', 'c.o'];
  const step = { inputs: { fuses: true, timeBudget: 60 }, objects: [...objects, '/out/0.o'], folder: { path: '/out' } };
  const declared = kinds.map((kind, index) => ({ name: `${index}.o`, kind }));
  expect(divide(step as Step, checkReport([], { declared_fusions: declared }))).toEqual({ objects, fusionSeconds });
});

test('fusions and specializations share one half of the time', () => {
  const inputs = { fuses: true, specializes: true, timeBudget: 60 };
  const step = { inputs, objects: ['a.o', '/out/x.o'], folder: { path: '/out' } } as Step;
  const check = checkReport([], {
    declared_fusions: [{ name: 'f.o', kind: 'chain' }],
    declared_specializations: [{ name: 'x.o' }, { name: 'y.o' }],
  });
  expect(divide(step, check)).toEqual({ objects: ['a.o'], fusionSeconds: 10, specializationSeconds: 20 });
  expect(() => divide({ ...step, objects: ['build/y.o'] }, check)).toThrow('of a specialization has the name of');
});
