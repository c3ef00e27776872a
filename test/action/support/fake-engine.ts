import fs from 'node:fs';

import { writeFile } from './workspace';

export const FAKE_ENGINE = 'tools/bpftrim';

/**
 * Writes an engine that records its arguments and then runs `script`, in which the shell function `report` delivers
 * the given report.
 */
export function writeFakeEngine(report: unknown, script = 'report'): void {
  writeFile('tools/report.json', JSON.stringify(report));
  writeFile(
    FAKE_ENGINE,
    `#!/bin/sh
printf '%s\\n' "$@" > tools/arguments
while [ "$1" != --report ]; do shift; done
report_file=$2
report() { cp tools/report.json "$report_file"; }
${script}
`,
    0o755,
  );
}

export function fakeEngineArguments(): string[] {
  return fs.readFileSync('tools/arguments', 'utf8').trimEnd().split('\n');
}
