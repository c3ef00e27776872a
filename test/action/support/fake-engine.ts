import fs from 'node:fs';

import { writeFile } from './files';
import { checkReport } from './reports';

export const FAKE_ENGINE = 'tools/bpftrim';

/**
 * Writes an engine that records its arguments and passes `check`. For another command it runs `script`, in which the
 * shell function `report` delivers the given report.
 */
export function writeFakeEngine(report: unknown, script = 'report'): void {
  writeFile('tools/check.json', JSON.stringify(checkReport()));
  writeFile('tools/report.json', JSON.stringify(report));
  writeFile(
    FAKE_ENGINE,
    `#!/bin/sh
PATH=/usr/bin:/bin
command=$1
printf '%s\\n' "$@" > "tools/$command.arguments"
while [ "$1" != --report ]; do [ "$1" != --rewrites ] || touch "$2"; shift; done
report_file=$2
[ "$command" != check ] || exec cp tools/check.json "$report_file"
report() { cp tools/report.json "$report_file"; }
${script}
`,
    0o755,
  );
}

export function fakeEngineArguments(command: string): string[] {
  return fs.readFileSync(`tools/${command}.arguments`, 'utf8').trimEnd().split('\n');
}
