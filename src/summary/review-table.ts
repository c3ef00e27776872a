// The table of a review: a row for each program that changed or is at fault.

import path from 'node:path';

import { programKey } from '../model/program-key';
import {
  type CheckReport,
  type CheckedLoad,
  type CheckedProgram,
  type Finding,
  hasBudget,
  isBlocking,
  isChanged,
  isKnown,
  isRefusal,
  isRejected,
  type OptimizedProgram,
  programsOf,
} from '../model/report';
import type { Latency, Review } from '../model/review';
import { isMeasurable } from '../model/speed';
import { addedWork, baseLoad, isUndecided, workChange } from '../model/verifier';
import { grouped, relativeChange, signed } from '../support/text';
import { budgetBar } from './budget-bar';
import { coverageColumn } from './coverage';
import { isAcceptedGrowth } from './findings';
import { code, type Column, prose, table } from './markdown';
import { figure, objectLabel, timeChange, withChange } from './parts';

const MAX_KERNEL_COLUMNS = 8;

export interface Row {
  object: string;
  name: string;
  baseSlots?: number;
  /** Absent for a program that is gone. */
  head?: CheckedProgram;
  optimized?: OptimizedProgram;
  findings: Finding[];
  latency: Latency[];
}

/** The rows of the comment: of `allRowsOf`, those with a figure that changed or a finding that the base lacks. */
export function rowsOf(review: Review): Row[] {
  const isNews = (finding: Finding): boolean => finding.level !== 'note' && !isKnown(finding);
  return allRowsOf(review).filter((row) => isAtFault(row) || row.findings.some(isNews) || hasOtherFigures(row));
}

function isAtFault({ findings, head }: Row): boolean {
  return findings.some(isBlocking) || (head !== undefined && isUndecided(head));
}

/** A figure that the base lacks may have changed, so it counts. */
function hasOtherFigures({ head, latency, findings }: Row): boolean {
  if (!head?.base) return true;
  const { base } = head;
  const loadDiffers = (load: CheckedLoad): boolean => {
    const twin = baseLoad(head, load);
    return twin?.loaded !== load.loaded || (load.loaded && twin.verified_instructions !== load.verified_instructions);
  };
  return (
    (['slots', 'stack_bytes', 'maps'] as const).some((key) => head[key] !== base[key]) ||
    head.kernels.some(loadDiffers) ||
    isWalkedLess(head) ||
    findings.some(isAcceptedGrowth) ||
    latency.some((timing) => timing.cause === 'change' && isMeasurable(timing))
  );
}

/** By a whole percent, since the share of dead code moves a little with every edit. */
function isWalkedLess({ coverage, base }: CheckedProgram): boolean {
  return coverage !== undefined && coverage.percent <= (base?.coverage?.percent ?? 100) - 1;
}

/**
 * Each program whose code differs or that is at fault: those at fault first, then by how much their size and the
 * verifier's work changed. Without a baseline, every program is a row.
 */
export function allRowsOf({ check, optimize, latency }: Review): Row[] {
  const results = byProgram(programsOf(optimize?.objects ?? []));
  const findings = byProgram(check.findings.map((each) => ({ ...each, name: each.program })));
  const timings = byProgram(latency);
  const present = programsOf(check.objects).map((head): Row => {
    const { object, name } = head;
    const [optimized] = results(head);
    return {
      object,
      name,
      head,
      optimized,
      baseSlots: head.base?.slots,
      findings: findings(head),
      latency: timings(head),
    };
  });
  const gone = (check.base?.removed ?? []).map(({ object, name, slots }): Row => ({
    object,
    name,
    baseSlots: slots,
    findings: [],
    latency: [],
  }));
  const urgency = (row: Row): number => {
    if (!isAtFault(row)) return Number(row.findings.some(isAcceptedGrowth));
    return row.findings.filter(isBlocking).some(isRefusal) ? 3 : 2;
  };
  const movement = ({ object, head, baseSlots = 0 }: Row): number => {
    const work = head?.kernels.map((load) => (load.loaded ? addedWork({ program: { ...head, object }, load }) : 0));
    return Math.max(Math.abs((head?.slots ?? 0) - baseSlots), ...(work ?? []).map(Math.abs));
  };
  return [...present.filter((row) => row.head?.change !== 'unchanged' || isAtFault(row)), ...gone].sort(
    (a, b) => urgency(b) - urgency(a) || movement(b) - movement(a),
  );
}

const BUDGET_COLUMN: Column<Row> = { title: 'Budget', cell: ({ head }) => (head ? budgetBar(head) : '') };

export function reviewTable(review: Review, rows: Row[], maxBytes: number): string {
  const { check, optimize } = review;
  const when = (isShown: unknown, title: string, cell: Column<Row>['cell']): Column<Row>[] =>
    isShown ? [{ title, cell, numeric: true }] : [];
  // A kernel of another machine may have seen none of these programs.
  const loads = rows.flatMap(({ head }) => head?.kernels ?? []);
  const kernels = check.kernels.filter(({ name }) => loads.length === 0 || loads.some(({ kernel }) => kernel === name));
  const columns: Column<Row>[] = [
    { title: 'Program', cell: (row) => programCell(check, row) },
    ...when(check.base, 'Base', ({ baseSlots }) => (baseSlots === undefined ? 'new' : grouped(baseSlots))),
    ...when(true, check.base ? 'Head' : 'Slots', headCell),
    ...when(optimize, 'Optimized', optimizedCell),
    ...kernels
      .slice(0, MAX_KERNEL_COLUMNS)
      .flatMap(({ name }) => when(true, `Verifier ${prose(name)}`, (row) => verifierCell(row, name))),
    ...(rows.some(({ head }) => head && isWalkedLess(head)) ? coverageColumn(rows, ({ head }) => head?.coverage) : []),
    ...when(review.latency.length > 0, 'Latency', latencyCell),
    ...(rows.some(({ head }) => head && hasBudget(head)) ? [BUDGET_COLUMN] : []),
  ];
  return table(columns, rows, maxBytes);
}

function byProgram<Item extends { object?: string | null; name?: string | null }>(
  items: Item[],
): (program: { object: string; name: string }) => Item[] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(programKey(item)) ?? [];
    group.push(item);
    groups.set(programKey(item), group);
  }
  return (program) => groups.get(programKey(program)) ?? [];
}

function programCell(check: CheckReport, { object, name, findings, head }: Row): string {
  const isWarned = findings.some(({ level }) => level === 'warning') || (head && isUndecided(head));
  const sign = findings.some(isBlocking) ? '❌&nbsp;' : isWarned ? '⚠️&nbsp;' : '';
  return `${sign}${code(name)} in&nbsp;${objectLabel(check, object)}${formerly(object, head)}`;
}

function formerly(object: string, head: CheckedProgram | undefined): string {
  if (!head?.former) return '';
  const { name, object: home } = head.former;
  const oldName = name === head.name ? '' : ` ${code(name)}`;
  const was = oldName + (path.basename(home) === path.basename(object) ? '' : ` in ${code(home)}`);
  return was && `, was${was}`;
}

function headCell({ head, baseSlots }: Row): string {
  if (!head) return 'removed';
  const change = head.slots - (baseSlots ?? head.slots);
  const moved = (title: string, key: 'stack_bytes' | 'maps'): string => {
    const [before, after] = [head.base?.[key], head[key]];
    const isMoved = typeof before === 'number' && typeof after === 'number' && before !== after;
    return isMoved ? `, ${title}&nbsp;${signed(after - before)}` : '';
  };
  const size = wrapping(grouped(head.slots), change === 0 ? '' : `**${signed(change)}**`);
  return size + moved('stack', 'stack_bytes') + moved('maps', 'maps');
}

/** A figure whose change may go below it, so that the table stays within a comment's width. */
function wrapping(value: string, change: string): string {
  return change ? `${value} (${change})` : value;
}

function optimizedCell({ optimized }: Row): string {
  if (!optimized || !isChanged(optimized)) return '–';
  return wrapping(grouped(optimized.slots_after), signed(optimized.slots_after - optimized.slots_before));
}

/** The dearest of the kernel's load configurations. */
function verifierCell({ head }: Row, kernel: string): string {
  const loads = head?.kernels.filter((load) => load.kernel === kernel) ?? [];
  const rejected = loads.filter(isRejected);
  const isOld = (load: CheckedLoad): boolean => {
    const twin = head && baseLoad(head, load);
    return twin !== undefined && isRejected(twin);
  };
  const lost = rejected.find((load) => !isOld(load));
  if (lost) return `**${lost.outcome ?? 'refused'}**`;
  if (rejected[0]) return `still ${rejected[0].outcome ?? 'refused'}`;
  if (loads.some(({ undecided }) => undecided)) return '**undecided**';
  if (loads.some(({ loaded }) => !loaded)) return 'unverified';
  const [load] = loads.sort((a, b) => (b.verified_instructions ?? 0) - (a.verified_instructions ?? 0));
  const { before = 0, after = 0 } = (head && load && workChange(head, load)) ?? {};
  const change = before === after ? '' : relativeChange(before, after);
  return wrapping(figure(load?.verified_instructions), loads.some(isOld) ? '**now loads**' : change);
}

/** The head's time and calls, their change against the base, and the optimized time. Only a change beyond the noise is shown. */
function latencyCell({ latency }: Row): string {
  const change = latency.find(({ cause }) => cause === 'change');
  const gain = latency.find(({ cause }) => cause === 'optimization');
  const head = change?.nanoseconds_after ?? gain?.nanoseconds_before;
  if (typeof head !== 'number') return '–';
  const [changed, gained] = [change ? timeChange(change) : '', gain ? timeChange(gain) : ''];
  const isEstimate = (change ?? gain)?.verdict === 'estimate';
  const time = withChange(`${head.toFixed(1)}&nbsp;ns`, isEstimate ? 'estimate' : changed);
  const [baseCalls, calls] = [change?.calls_before?.total, (change?.calls_after ?? gain?.calls_before)?.total];
  const more = typeof calls === 'number' ? calls - (baseCalls ?? calls) : 0;
  const made = typeof calls === 'number' ? withChange(`${grouped(calls)}&nbsp;calls`, more ? signed(more) : '') : '';
  return [time, made, gained && `optimized&nbsp;${gained}`].filter(Boolean).join(', ');
}
