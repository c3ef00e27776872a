import { isRejected, type MeasuredProgram, programsOf, type StatsReport } from '../model/report';
import { counted, grouped } from '../support/text';
import { coverageColumn } from './coverage';
import { alert, blocks, type Column, table } from './markdown';
import {
  figure,
  footer,
  kernelColumns,
  kernelNote,
  LOAD_FIGURES,
  loadFigure,
  MAIN_TABLE_BYTES,
  OBJECT_COLUMN,
  PROGRAM_COLUMN,
  refusalsSection,
  skippedFunctionsSection,
} from './parts';

type Row = MeasuredProgram & { object: string };

export function statsVerdict(report: StatsReport): string {
  return `measured ${counted(report.totals.slots, 'slot')} in ${counted(programsOf(report.objects).length, 'program')}`;
}

/** What follows the verdict. */
export function statsDetails(report: StatsReport): string {
  const programs = programsOf(report.objects).sort((a, b) => b.slots - a.slots);
  const refusals = programs.flatMap(({ object, name, kernels }) =>
    kernels.filter(({ loaded }) => !loaded).map((load) => ({ object, name, ...load })),
  );
  const refused = programs.filter(({ kernels }) => kernels.some(isRejected)).length;
  const unverified = programs.filter(({ kernels }) =>
    kernels.some(({ outcome, undecided }) => outcome === 'unverified' && !undecided),
  ).length;
  const slow = programs.filter(({ kernels }) => kernels.some(({ undecided }) => undecided)).length;
  return blocks(
    kernelNote(report),
    refused > 0 ? alert('WARNING', `A kernel refuses ${counted(refused, 'program')}.`) : '',
    slow > 0 ? alert('WARNING', `Undecided: a kernel gave no verdict on ${counted(slow, 'program')}.`) : '',
    unverified > 0 ? alert('NOTE', `No verifier saw ${counted(unverified, 'program')}.`) : '',
    table(columns(report, programs), programs, MAIN_TABLE_BYTES),
    refusalsSection(refusals),
    skippedFunctionsSection(report),
    footer(report, 'A `time-budget` above 0 also optimizes.'),
  );
}

function columns(report: StatsReport, rows: Row[]): Column<Row>[] {
  return [
    OBJECT_COLUMN,
    PROGRAM_COLUMN,
    { title: 'Slots', numeric: true, cell: (row) => grouped(row.slots) },
    { title: 'Stack bytes', numeric: true, cell: (row) => figure(row.stack_bytes) },
    { title: 'Maps', numeric: true, cell: (row) => figure(row.maps) },
    ...kernelColumns<Row['kernels'][number]>(report, LOAD_FIGURES, loadFigure),
    ...coverageColumn(rows, ({ coverage }) => coverage),
  ];
}
