// How much of a program some verifier walked, and what hides the rest.

import { type CheckReport, type Coverage, programsOf } from '../model/report';
import { code, type Column, folded, table } from './markdown';
import { OBJECT_COLUMN, PROGRAM_COLUMN } from './parts';

/** `bpftrim stats` names all, with their lines. */
const SHOWN_CAUSES = 2;

/** It is left out where no row has the figure, as without a kernel. */
export function coverageColumn<Row>(rows: Row[], coverageOf: (row: Row) => Coverage | undefined): Column<Row>[] {
  return rows.some(coverageOf) ? [{ title: 'Walked', cell: (row) => coverageCell(coverageOf(row)) }] : [];
}

function coverageCell(coverage: Coverage | undefined): string {
  if (!coverage) return '–';
  const { percent, hidden } = coverage;
  if (hidden.length === 0) return `${percent}%`;
  const causes = hidden.flatMap(({ kind, cause }) =>
    cause ? [`${kind === 'kernel' ? "the kernel's " : ''}${code(cause)}`] : [],
  );
  const hasDeadCode = causes.length < hidden.length;
  if (causes.length === 0) return `${percent}%, the rest is dead`;
  const more = causes.length > SHOWN_CAUSES ? ` and ${causes.length - SHOWN_CAUSES} more` : '';
  return `${percent}%, the rest is ${hasDeadCode ? 'dead or ' : ''}behind ${causes.slice(0, SHOWN_CAUSES).join(', ')}${more}`;
}

/** Nothing if they walked all, since no table can then tell otherwise. */
export function coverageSentence({ totals: { coverage_percent: percent = 100 } }: CheckReport): string {
  return percent < 100 ? `Verifiers walked ${percent}% of all code.` : '';
}

/** For a page that has no table with the column. */
export function coverageSection(check: CheckReport, maxBytes: number): string {
  const rows = programsOf(check.objects).filter(({ coverage }) => coverage && coverage.percent < 100);
  const columns = [OBJECT_COLUMN, PROGRAM_COLUMN, ...coverageColumn(rows, ({ coverage }) => coverage)];
  return folded(coverageSentence(check) || 'Code that no verifier walked', table(columns, rows, maxBytes));
}
