// The steps of a rewrite file, for showing them. docs/reference.md has the format.

import fs from 'node:fs';
import path from 'node:path';

import * as v from 'valibot';

import { isChanged, type OptimizeReport } from './report';

/** The steps for programs that share functions, as the lines of a diff. */
export const assemblyDiff = v.object({ object: v.string(), group: v.string(), lines: v.array(v.string()) });
export type AssemblyDiff = v.InferOutput<typeof assemblyDiff>;

interface GroupRecord extends AssemblyDiff {
  /** Where the object was, from the folder of the file. */
  place?: string;
  /** Its steps are kept for a later search, and are not applied. */
  isSpare: boolean;
}

/** The diffs of the objects that a run changed. The file may also hold the groups of other objects of the same name. */
export function readAssemblyDiffs(file: string, report: OptimizeReport): AssemblyDiff[] {
  const groups = fs
    .readFileSync(file, 'utf8')
    .split(/^group /m)
    .slice(1)
    .map(parseGroup)
    .filter(({ isSpare, lines }) => !isSpare && lines.length > 0);
  return report.objects
    .filter(({ programs }) => programs.some(isChanged))
    .flatMap(({ input, output }) =>
      groups
        .filter(({ object }) => output.endsWith(`/${object}`))
        .filter(({ place }) => place !== undefined && path.resolve(path.dirname(file), place) === path.resolve(input))
        .map(({ group, lines }) => ({ object: input, group, lines })),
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

function parseGroup(text: string): GroupRecord {
  const [group = '', ...rest] = text.split('\n').map((line) => line.trim());
  const valueOf = (keyword: string): string | undefined =>
    rest.find((line) => line.startsWith(`${keyword} `))?.slice(keyword.length + 1);
  let current = '';
  const lines = rest.flatMap((line) => {
    const [keyword = '', name = ''] = line.split(' ');
    if (keyword === 'function') current = name;
    // Steps from before version 5 name their function themselves.
    if (keyword === 'step' || keyword === 'then') return [`@@ ${name} in ${line.split(' in ')[1] ?? current} @@`];
    return /^(?:[-+#]|rename|move) /.test(line) ? [line] : [];
  });
  return { object: valueOf('object') ?? '', group, lines, place: valueOf('path'), isSpare: rest.includes('spare') };
}
