import { expect, test } from '@jest/globals';

import { readAssemblyDiffs } from '../../src/model/rewrite-file';
import { writeFile } from './support/files';
import { optimizeReport } from './support/reports';
import { useWorkspace } from './support/workspace';

useWorkspace();

function group(name: string, lines: string[]): string {
  return [
    `group ${name}`,
    '  object p.o',
    ...lines,
    `  step dead-code in ${name}`,
    '    at 1',
    '    - r1 = 0',
    '',
  ].join('\n');
}

test('shows neither spare steps nor those of another object of the same name', () => {
  const groups = [
    group('applied', ['  path ../a/p.o']),
    group('untried', ['  path ../a/p.o', '  spare']),
    group('namesake', ['  path ../b/p.o']),
    group('older', []),
  ];
  writeFile('out/bpftrim.rewrites', `bpftrim-rewrites 4\n${groups.join('')}end\n`);
  const report = optimizeReport();
  const objects = report.objects.map((object) => ({ ...object, input: 'a/p.o', output: 'out/p.o' }));
  expect(readAssemblyDiffs('out/bpftrim.rewrites', { ...report, objects })).toEqual([
    { object: 'a/p.o', group: 'applied', lines: ['@@ dead-code in applied @@', '- r1 = 0'] },
  ]);
});

test('shows the gains, the renamings and the function of each step', () => {
  const gain = '# 3 p.c:4 (rename): x = y;';
  const steps = ['function inner', 'step rename', 'rename r1 to r2 at 3 4 5', 'then dead-code', 'at 6', '- r1 = 0'];
  const text = ['bpftrim-rewrites 5', 'group g', '  object p.o', '  path ../a/p.o', gain, ...steps, 'cut 7', 'end'];
  writeFile('out/bpftrim.rewrites', text.join('\n'));
  const report = optimizeReport();
  const objects = report.objects.map((object) => ({ ...object, input: 'a/p.o', output: 'out/p.o' }));
  expect(readAssemblyDiffs('out/bpftrim.rewrites', { ...report, objects })[0]?.lines).toEqual([
    gain,
    '@@ rename in inner @@',
    'rename r1 to r2 at 3 4 5',
    '@@ dead-code in inner @@',
    '- r1 = 0',
  ]);
});
