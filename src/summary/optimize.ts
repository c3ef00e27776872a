import { goalTotals, isForVerifier, type LoadPair, loadPairs, rescues } from '../model/gains';
import { isChanged, type OptimizedProgram, type OptimizeReport, programsOf, totalSlots } from '../model/report';
import { isForLatency } from '../model/speed';
import { counted, fromTo, grouped, percentage } from '../support/text';
import { alert, blocks, code, type Column, folded, list, prose, table } from './markdown';
import {
  assumptionsOf,
  footer,
  kernelColumns,
  kernelNote,
  LOAD_FIGURES,
  loadFigure,
  type LoadFigure,
  MAIN_TABLE_BYTES,
  names,
  OBJECT_COLUMN,
  PROGRAM_COLUMN,
  refusalsSection,
  SECTION_BYTES,
  SHOWN_NAMES,
  skippedFunctionsSection,
} from './parts';
import { speedTable, speedText } from './speed';

type Row = OptimizedProgram & { object: string };

const saving = (row: Row): number => row.slots_before - row.slots_after;

/** How many programs load where a kernel refuses them as compiled. */
function rescuedCount({ objects }: OptimizeReport): number {
  return programsOf(objects).filter(({ status }) => status === 'rescued').length;
}

/** Those programs, each with the kernels that it gains. Empty if there are none. */
export function rescuedText(report: OptimizeReport): string {
  return loadsText(rescues(loadPairs(report)));
}

/** The programs of these loads, each with its kernels. */
export function loadsText(loads: LoadPair[]): string {
  const kernels = new Map<string, Set<string>>();
  for (const { name, kernel } of loads) kernels.set(name, (kernels.get(name) ?? new Set<string>()).add(kernel));
  const shown = [...kernels].slice(0, SHOWN_NAMES).map(([name, gained]) => `${code(name)} on ${names([...gained])}`);
  return shown.join('; ') + (kernels.size > SHOWN_NAMES ? `; and ${grouped(kernels.size - SHOWN_NAMES)} more` : '');
}

/** The gain in what the search was to lower: "12.5% smaller". Empty if there is none. */
function gainText(report: OptimizeReport): string {
  if (isForLatency(report)) return speedText(report);
  const { before, after } = goalTotals(report);
  return after < before
    ? `${percentage(before - after, before)} ${isForVerifier(report) ? 'cheaper to verify' : 'smaller'}`
    : '';
}

export function optimizeVerdict(report: OptimizeReport): string {
  const { before, after } = totalSlots(report);
  const rescued = rescuedCount(report);
  const gains = [
    rescued > 0 ? `${counted(rescued, 'refused program')} now ${rescued === 1 ? 'loads' : 'load'}` : '',
    gainText(report),
  ].filter(Boolean);
  if (gains.length > 0) return [...gains, fromTo(before, after, 'slot')].join(', ');
  if (programsOf(report.objects).some(isChanged)) return `rewritten, ${fromTo(before, after, 'slot')}`;
  return `nothing changed, ${counted(before, 'slot')}`;
}

function rescueNote(report: OptimizeReport): string {
  const rescued = rescuedCount(report);
  const text = `Rescued: ${counted(rescued, 'program')} that a kernel refuses as compiled. What loads now: ${rescuedText(report)}.`;
  return rescued > 0 ? alert('NOTE', text) : '';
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
    speedTable(report, SECTION_BYTES),
    gainsTable(report, MAIN_TABLE_BYTES - (isForLatency(report) ? SECTION_BYTES : 0)),
    unchangedSection(programs.filter((row) => !isChanged(row))),
    refusalsSection(refusals),
    skippedFunctionsSection(report),
    folded('What the proofs assume', list(assumptionsOf(report), SECTION_BYTES)),
    footer(report, `The search took ${search.toFixed(1)} s and the kernels ${kernels.toFixed(1)} s.`),
  );
}

/** The changed programs: the rescued ones first, and then by their saving. */
function gainsTable(report: OptimizeReport, maxBytes: number): string {
  const changed = programsOf(report.objects).filter(isChanged);
  return table(
    changeColumns(report),
    changed.sort((a, b) => Number(b.status === 'rescued') - Number(a.status === 'rescued') || saving(b) - saving(a)),
    maxBytes,
  );
}

function notices(report: OptimizeReport, programs: Row[]): string[] {
  const unchecked = programs.filter(({ status }) => status === 'unchecked').length;
  return [
    report.interrupted ? alert('WARNING', 'The search was interrupted. This is the best result proved by then.') : '',
    unchecked > 0 ? alert('WARNING', `Left as compiled: ${counted(unchecked, 'program')} that no kernel loads.`) : '',
    rescueNote(report),
  ];
}

const SAVED_COLUMN: Column<Row> = {
  title: 'Saved',
  numeric: true,
  cell: (row) => (saving(row) < 0 ? '–' : `**${percentage(saving(row), row.slots_before)}**`),
};

function changeColumns(report: OptimizeReport): Column<Row>[] {
  const change = ({ before, after }: Row['kernels'][number], key: LoadFigure['key']): string =>
    `${loadFigure(before, key)} → ${loadFigure(after, key)}`;
  return [
    OBJECT_COLUMN,
    PROGRAM_COLUMN,
    { title: 'Slots', numeric: true, cell: (row) => `${grouped(row.slots_before)} → ${grouped(row.slots_after)}` },
    ...(isForLatency(report) ? [] : [SAVED_COLUMN]),
    ...kernelColumns(report, LOAD_FIGURES, change),
  ];
}

function unchangedSection(rows: Row[]): string {
  const why = ({ status, reason, unsafe, held_back: [held] = [] }: Row): string => {
    if (unsafe) return `**unsafe**: on an input that the report gives, it ${prose(unsafe.fault)}`;
    if (reason) return prose(reason);
    if (held) return `it shares ${names(held.functions)} with ${code(held.program)}, which stays as compiled`;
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
