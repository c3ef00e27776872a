import { expect, test } from '@jest/globals';

import { measureLatency } from '../../src/stages/latency';
import type { Step } from '../../src/stages/step';
import { writeFile } from './support/files';
import { checked, checkReport, optimizeReport } from './support/reports';
import { useWorkspace } from './support/workspace';

useWorkspace();

test('each object gets its own time, though the search leaves out a declared result that the gate has seen', async () => {
  const benched: string[][] = [];
  const engine = (args: string[]): Promise<void> => {
    benched.push(args.slice(1, 3));
    const timing = { name: 'filter', verdict: 'faster', nanoseconds_before: 2, nanoseconds_after: 1 };
    writeFile('bench.json', JSON.stringify({ programs: [timing] }));
    return Promise.resolve();
  };
  const step = { inputs: { kernels: [], packets: 'one.pcap', maps: [] }, scratch: '.', engine } as unknown as Step;
  const objects = ['0-fused.o', 'a.o'].map((input) => ({ input, programs: [checked({ change: 'changed' })] }));
  for (const file of ['0-fused.o', 'a.o', 'base/0-fused.o', 'base/a.o', 'compiled/a.o']) writeFile(file);

  const search = { report: optimizeReport(), compiled: ['compiled/a.o'] };
  const latency = await measureLatency(step, checkReport([], { objects }), search, 'base');
  expect(benched).toEqual([
    ['base/0-fused.o', '0-fused.o'],
    ['base/a.o', 'compiled/a.o'],
    ['compiled/a.o', 'a.o'],
  ]);
  expect(latency.map(({ object, cause }) => `${object} ${cause}`)).toEqual([
    '0-fused.o change',
    'a.o change',
    'a.o optimization',
  ]);
});
