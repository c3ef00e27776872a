// What the summaries, the comment and the pull request have in common.

import path from 'node:path';

import { type CheckReport, isRejected, type Load, type Report, type Timing } from '../model/report';
import { isMeasurable } from '../model/speed';
import { counted, grouped, relativeChange } from '../support/text';
import { hasArtifacts } from '../workflow/server';
import { manualUrl } from '../workflow/urls';
import { alert, code, type Column, folded, prose, table } from './markdown';

/** A step's summary may have 1 MiB. One main table and up to four folded sections leave 144 KiB for the rest. */
export const MAIN_TABLE_BYTES = 560 * 1024;
export const SECTION_BYTES = 80 * 1024;

/** More names than these in one cell are only counted. */
export const SHOWN_NAMES = 6;

interface Named {
  object: string;
  name: string;
}

export const OBJECT_COLUMN: Column<Named> = { title: 'Object', cell: ({ object }) => code(object) };
export const PROGRAM_COLUMN: Column<Named> = { title: 'Program', cell: ({ name }) => code(name) };
const REASON_COLUMN: Column<{ reason?: string | null }> = {
  title: 'Reason',
  cell: ({ reason }) => prose(reason ?? ''),
};

/** The figures that a kernel gives for a program that it loads. */
export const LOAD_FIGURES = [
  { title: 'Verified instructions', key: 'verified_instructions' },
  { title: 'JIT bytes', key: 'jit_bytes' },
] as const;
export type LoadFigure = (typeof LOAD_FIGURES)[number];

export function names(all: string[]): string {
  const rest = all.length > SHOWN_NAMES ? ` and ${grouped(all.length - SHOWN_NAMES)} more` : '';
  return all.slice(0, SHOWN_NAMES).map(code).join(', ') + rest;
}

/** Its file name, unless another object has that too. */
export function objectLabel({ objects }: CheckReport, object: string): string {
  const name = path.basename(object);
  const hasNamesake = objects.some(({ input }) => input !== object && path.basename(input) === name);
  return code(hasNamesake ? path.normalize(object) : name);
}

/** Its name, with its object if another object has a program of that name. */
export function programLabel(check: CheckReport, { object, name }: Named): string {
  const hasNamesake = check.objects.some(
    ({ input, programs }) => input !== object && programs.some((each) => each.name === name),
  );
  return code(name) + (hasNamesake ? ` in ${objectLabel(check, object)}` : '');
}

export function lineLabel({ file, line }: { file: string; line: number }): string {
  return code(`${path.posix.basename(file)}:${line}`);
}

/** The sentences about each fusion or specialization, each after its name. */
export function about<Result extends { name: string }>(
  results: Result[],
  sentences: (result: Result) => string[],
): string[] {
  return results.flatMap((result) => sentences(result).map((sentence) => `${code(result.name)}: ${sentence}`));
}

export function assumptionsOf({ assumptions }: { assumptions: string[] }): string[] {
  return assumptions.map(prose);
}

/** The relative change of a time, or nothing unless it is beyond the noise. */
export function timeChange(timing: Timing): string {
  return isMeasurable(timing) ? relativeChange(timing.nanoseconds_before ?? 0, timing.nanoseconds_after ?? 0) : '';
}

/** A figure with its change, which must not wrap apart. */
export function withChange(value: string, change: string): string {
  return change ? `${value}&nbsp;(${change})` : value;
}

export function figure(value: number | null | undefined): string {
  return typeof value === 'number' ? grouped(value) : '–';
}

export function loadFigure(load: Load, key: LoadFigure['key']): string {
  if (load.undecided) return 'undecided';
  return load.loaded ? figure(load[key]) : (load.outcome ?? 'refused');
}

/** A column for each figure on each kernel. `cell` gets the row's entry for that kernel. */
export function kernelColumns<Entry extends { kernel: string }>(
  { kernels }: Report,
  figures: readonly LoadFigure[],
  cell: (entry: Entry, key: LoadFigure['key']) => string,
): Column<{ kernels: Entry[] }>[] {
  return kernels.flatMap(({ name }) =>
    figures.map(({ title, key }) => ({
      title: kernels.length > 1 ? `${title}, ${code(name)}` : title,
      numeric: true,
      cell: (row) => {
        const entry = row.kernels.find(({ kernel }) => kernel === name);
        return entry ? cell(entry, key) : '–';
      },
    })),
  );
}

const UNCHECKED = {
  optimize: 'No kernel checked the result, so a verifier may still refuse it.',
  stats: 'No kernel checked these programs.',
};

/** The kernels that were asked, or a warning if none was. */
export function kernelNote(report: Report): string {
  if (report.kernels.length === 0) return alert('WARNING', UNCHECKED[report.command]);
  const kernels = report.kernels.map(
    ({ name, release, emulated }) => `${code(name)} (Linux ${code(release)}${emulated ? ', emulated' : ''})`,
  );
  return `Checked on ${kernels.join(', ')}.`;
}

type Refusal = Named & Load & { kernel: string };

export function refusalsSection(refusals: Refusal[]): string {
  const kernel: Column<Refusal> = { title: 'Kernel', cell: (refusal) => code(refusal.kernel) };
  return folded(
    counted(refusals.length, refusals.every(isRejected) ? 'refused load' : 'missing load'),
    table([OBJECT_COLUMN, PROGRAM_COLUMN, kernel, REASON_COLUMN], refusals, SECTION_BYTES),
  );
}

export function skippedFunctionsSection(report: Report): string {
  const skipped = report.objects.flatMap(({ input, skipped_functions }) =>
    skipped_functions.map((entry) => ({ ...entry, object: input })),
  );
  const columns = [OBJECT_COLUMN, { ...PROGRAM_COLUMN, title: 'Function' }, REASON_COLUMN];
  return folded(counted(skipped.length, 'skipped function'), table(columns, skipped, SECTION_BYTES));
}

/** `contents` says what the run's artifact holds, if it has one by now. */
export function runLink(url: string, contents = 'the reports and the objects'): string {
  return url && (contents && hasArtifacts() ? `[The run](${url}) has ${contents}.` : `See [the run](${url}).`);
}

/** It can open a sentence. */
export function manualLink(name: string): string {
  const url = manualUrl(name);
  return url ? `[The manual](${url})` : `bpftrim's \`docs/${name}\``;
}

export function footer(report: { engine: string }, details: string): string {
  return `<sub>bpftrim ${prose(report.engine)}. A slot is 8 bytes of code, and a program's slots include its subprograms. ${details}</sub>`;
}
