// The steps of a rewrite file, for showing them. docs/formats.md has the format.

import fs from 'node:fs';

import * as v from 'valibot';

import { isChanged, type OptimizeReport } from './report';

/** The steps for programs that share functions, as the lines of a diff. */
export const assemblyDiff = v.object({ object: v.string(), group: v.string(), lines: v.array(v.string()) });
export type AssemblyDiff = v.InferOutput<typeof assemblyDiff>;

/** The diffs of the objects that a run changed. The file may also hold the groups of other runs. */
export function readAssemblyDiffs(file: string, report: OptimizeReport): AssemblyDiff[] {
  const groups = fs
    .readFileSync(file, 'utf8')
    .split(/^group /m)
    .slice(1)
    .map(parseGroup);
  return report.objects
    .filter(({ programs }) => programs.some(isChanged))
    .flatMap(({ input, output }) =>
      groups
        .filter(({ object, lines }) => output.endsWith(`/${object}`) && lines.length > 0)
        .map((diff) => ({ ...diff, object: input })),
    );
}

export type RecordKind = 'fusion' | 'specialization';

/** The lines of all records of a kind. Empty if there are none, or no file. */
export function readRecords(kind: RecordKind, file: string | undefined): string {
  const text = file && fs.existsSync(file) ? fs.readFileSync(file, 'utf8').replaceAll('\r', '') : '';
  const records = text.split(/^(?=fusion |specialization |group |end$)/m);
  return records
    .filter((record) => record.startsWith(`${kind} `))
    .join('')
    .trim();
}

function parseGroup(text: string): AssemblyDiff {
  const [group = '', ...rest] = text.split('\n').map((line) => line.trim());
  const object = rest.find((line) => line.startsWith('object '))?.slice('object '.length) ?? '';
  const lines = rest.flatMap((line) => {
    if (line.startsWith('step ')) return [`@@ ${line.slice('step '.length)} @@`];
    return /^[-+#] /.test(line) ? [line] : [];
  });
  return { object, group, lines };
}
