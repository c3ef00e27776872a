import { isChanged, type OptimizedProgram, type OptimizeReport, programsOf, totalSlots } from '../model/report';
import { counted, fromTo, grouped, percentage } from '../support/text';
import { alert, blocks, type Column, folded, list, prose, table } from './markdown';
import {
  assumptionsOf,
  footer,
  kernelColumns,
  kernelNote,
  LOAD_FIGURES,
  loadFigure,
  type LoadFigure,
  MAIN_TABLE_BYTES,
  OBJECT_COLUMN,
  PROGRAM_COLUMN,
  refusalsSection,
  SECTION_BYTES,
  skippedFunctionsSection,
} from './parts';

type Row = OptimizedProgram & { object: string };

const saving = (row: Row): number => row.slots_before - row.slots_after;

export function optimizeVerdict(report: OptimizeReport): string {
  const { before, after } = totalSlots(report);
  if (after < before) return `${percentage(before - after, before)} smaller, ${fromTo(before, after, 'slot')}`;
  if (programsOf(report.objects).some(isChanged)) return `rewritten, ${fromTo(before, after, 'slot')}`;
  return `nothing changed, ${counted(before, 'slot')}`;
}

/** What follows the verdict. */
export function optimizeDetails(report: OptimizeReport): string {
  const programs = programsOf(report.objects);
  const changed = programs.filter(isChanged);
  const refusals = programs.flatMap(({ object, name, kernels }) =>
    kernels.filter(({ after }) => !after.loaded).map(({ kernel, after }) => ({ object, name, kernel, ...after })),
  );
  const { search, kernels } = report.seconds;
  return blocks(
    `Changed ${grouped(changed.length)} of ${counted(programs.length, 'program')} in ` +
      `${counted(report.objects.length, 'object')}.${changed.length > 0 ? ' Every change is proved equivalent.' : ''}`,
    kernelNote(report),
    ...notices(report, programs),
    gainsTable(report, LOAD_FIGURES, MAIN_TABLE_BYTES),
    unchangedSection(programs.filter((row) => !isChanged(row))),
    refusalsSection(refusals),
    skippedFunctionsSection(report),
    folded('What the proofs assume', list(assumptionsOf(report), SECTION_BYTES)),
    footer(report, `The search took ${search.toFixed(1)} s and the kernels ${kernels.toFixed(1)} s.`),
  );
}

/** The changed programs, largest saving first. */
export function gainsTable(report: OptimizeReport, figures: readonly LoadFigure[], maxBytes: number): string {
  const changed = programsOf(report.objects).filter(isChanged);
  return table(
    changeColumns(report, figures),
    changed.sort((a, b) => saving(b) - saving(a)),
    maxBytes,
  );
}

function notices(report: OptimizeReport, programs: Row[]): string[] {
  const having = (status: Row['status']): number => programs.filter((row) => row.status === status).length;
  const [unchecked, rescued] = [having('unchecked'), having('rescued')];
  return [
    report.interrupted ? alert('WARNING', 'The search was interrupted. This is the best result proved by then.') : '',
    unchecked > 0 ? alert('WARNING', `Left as compiled: ${counted(unchecked, 'program')} that no kernel loads.`) : '',
    rescued > 0 ? alert('NOTE', `Rescued: ${counted(rescued, 'program')} that a kernel refuses as compiled.`) : '',
  ];
}

function changeColumns(report: OptimizeReport, figures: readonly LoadFigure[]): Column<Row>[] {
  const change = ({ before, after }: Row['kernels'][number], key: LoadFigure['key']): string =>
    `${loadFigure(before, key)} → ${loadFigure(after, key)}`;
  return [
    OBJECT_COLUMN,
    PROGRAM_COLUMN,
    { title: 'Slots', numeric: true, cell: (row) => `${grouped(row.slots_before)} → ${grouped(row.slots_after)}` },
    { title: 'Saved', numeric: true, cell: (row) => `**${percentage(saving(row), row.slots_before)}**` },
    ...kernelColumns(report, figures, change),
  ];
}

function unchangedSection(rows: Row[]): string {
  const why = ({ status, reason }: Row): string => {
    if (reason) return prose(reason);
    if (status === 'unchecked') return 'no kernel loads it';
    return status === 'excluded' ? 'excluded' : 'no gain found';
  };
  const columns: Column<Row>[] = [
    OBJECT_COLUMN,
    PROGRAM_COLUMN,
    { title: 'Slots', numeric: true, cell: (row) => grouped(row.slots_before) },
    { title: 'Reason', cell: why },
  ];
  return folded(counted(rows.length, 'unchanged program'), table(columns, rows, SECTION_BYTES));
}
