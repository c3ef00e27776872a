import { expect, test } from '@jest/globals';

import { divide } from '../../src/fusion';
import type { FuseReport } from '../../src/report';
import type { Step } from '../../src/step';
import { fusionSection } from '../../src/summary/fusion';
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

test('cuts stand in the open, and fixed slots are listed', () => {
  const markdown = fusionSection(fuseReport('x'), 10_000);
  expect(markdown.split('<details>')[0]).toMatch(/is cut before `x`.*\n.*cut after `x`/);
  expect(tables(markdown)[1]?.[1]).toEqual(['x', 'x:2-3', 'x']);
});

test("users' text stays text", () => {
  const markdown = fusionSection(fuseReport('`|<img src=x>\n# @team [a](b) #12'), 10_000);
  expect(outsideCode(markdown)).not.toMatch(/@team|#12|img/);
  expect(new Set(elements(markdown))).toEqual(new Set(elements(fusionSection(fuseReport('x'), 10_000))));
});

test('it keeps to its room', () => {
  const markdown = fusionSection(fuseReport('x', 5000), 6000);
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(6000);
  expect(markdown).toContain("more in the run's artifact");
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
