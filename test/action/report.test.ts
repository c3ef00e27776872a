import { expect, test } from '@jest/globals';

import { readReport } from '../../src/model/report';
import { optimizeReport, statsReport } from './support/reports';
import { writeFile } from './support/files';
import { useWorkspace } from './support/workspace';

useWorkspace();

test.each([optimizeReport(), statsReport()])('reads a report of $command and ignores new fields', async (report) => {
  const objects = report.objects.map((object) => ({ ...object, sha256: '00' }));
  writeFile('report.json', JSON.stringify({ ...report, objects, latency: [1] }));
  expect(await readReport(report.command, 'report.json')).toEqual(report);
});

test.each([
  ['cut short', '{"format":', 'JSON'],
  ['not an object', 'null', 'at the top'],
  ['of another tool', JSON.stringify({ ...statsReport(), format: 'sarif' }), 'at format'],
  ['of a later version', JSON.stringify({ ...statsReport(), version: 2 }), 'it has version 2 and this Action reads 1'],
  ['of another command', JSON.stringify({ ...statsReport(), command: 'bench' }), 'at command'],
  [
    'holding text for a number',
    JSON.stringify(statsReport()).replace('"stack_bytes":24', '"stack_bytes":"@octocat"'),
    'at objects.0.programs.0.stack_bytes',
  ],
])('refuses a report that is %s', async (_, content, cause) => {
  writeFile('report.json', content);
  const reading = readReport('stats', 'report.json');
  await expect(reading).rejects.toThrow("The engine's report report.json cannot be used");
  await expect(reading).rejects.toThrow(cause);
});
