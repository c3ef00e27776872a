// The table of a review: a row for each program that changed or is at fault.

import path from 'node:path';

import {
  type Budget,
  type CheckedProgram,
  type Finding,
  hasBudget,
  isBlocking,
  isBroken,
  isChanged,
  isMinimum,
  isRejected,
  type OptimizedProgram,
  programsOf,
} from '../model/report';
import type { Latency, Review } from '../model/review';
import { isUndecided, workChange } from '../model/verifier';
import { grouped, relativeChange, signed } from '../support/text';
import { coverageColumn } from './coverage';
import { code, type Column, prose, table } from './markdown';
import { figure, timeChange, withChange } from './parts';

const BAR_CELLS = 5;
const NEARLY_SPENT = 0.9;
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

/** Those at fault first, then by how much they changed. Without a baseline, every program is a row. */
export function rowsOf({ check, optimize, latency }: Review): Row[] {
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
  const isAtFault = (row: Row): number =>
    Number(row.findings.some(isBlocking) || (row.head !== undefined && isUndecided(row.head)));
  const movement = (row: Row): number => Math.abs((row.head?.slots ?? 0) - (row.baseSlots ?? 0));
  return [...present.filter((row) => row.head?.change !== 'unchanged' || isAtFault(row)), ...gone].sort(
    (a, b) => isAtFault(b) - isAtFault(a) || movement(b) - movement(a),
  );
}

export function reviewTable(review: Review, rows: Row[], maxBytes: number): string {
  const { check, optimize } = review;
  const when = (isShown: unknown, title: string, cell: Column<Row>['cell']): Column<Row>[] =>
    isShown ? [{ title, cell, numeric: true }] : [];
  // A kernel of another machine may have seen none of these programs.
  const loads = rows.flatMap(({ head }) => head?.kernels ?? []);
  const kernels = check.kernels.filter(({ name }) => loads.length === 0 || loads.some(({ kernel }) => kernel === name));
  const columns: Column<Row>[] = [
    { title: 'Program', cell: programCell(rows) },
    ...when(check.base, 'Base', ({ baseSlots }) => (baseSlots === undefined ? 'new' : grouped(baseSlots))),
    ...when(true, check.base ? 'Head' : 'Slots', headCell),
    ...when(optimize, 'Optimized', optimizedCell),
    ...kernels
      .slice(0, MAX_KERNEL_COLUMNS)
      .flatMap(({ name }) => when(true, `Verifier ${prose(name)}`, (row) => verifierCell(row, name))),
    ...coverageColumn(rows, ({ head }) => head?.coverage),
    ...when(review.latency.length > 0, 'Latency', latencyCell),
    ...(rows.some(({ head }) => head && hasBudget(head)) ? [{ title: 'Budget', cell: budgetCell }] : []),
  ];
  return table(columns, rows, maxBytes);
}

function byProgram<Item extends { object?: string | null; name?: string | null }>(
  items: Item[],
): (program: { object: string; name: string }) => Item[] {
  const groups = new Map<string, Item[]>();
  const keyOf = ({ object, name }: Pick<Item, 'object' | 'name'>): string => JSON.stringify([object, name]);
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return (program) => groups.get(keyOf(program)) ?? [];
}

/** The object is named only where the program's name does not tell. */
function programCell(rows: Row[]): Column<Row>['cell'] {
  const uses = new Map<string, number>();
  for (const { name } of rows) uses.set(name, (uses.get(name) ?? 0) + 1);
  return ({ object, name, findings, head }) => {
    const isWarned = findings.some(({ level }) => level === 'warning') || (head && isUndecided(head));
    const sign = findings.some(isBlocking) ? '❌&nbsp;' : isWarned ? '⚠️&nbsp;' : '';
    const place = uses.get(name) === 1 ? '' : ` in ${code(path.normalize(object))}`;
    return `${sign}${code(name)}${place}${formerly(object, head)}`;
  };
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
  return withChange(grouped(head.slots), change === 0 ? '' : `**${signed(change)}**`);
}

function optimizedCell({ optimized }: Row): string {
  if (!optimized || !isChanged(optimized)) return '–';
  return withChange(grouped(optimized.slots_after), signed(optimized.slots_after - optimized.slots_before));
}

/** The dearest of the kernel's load configurations. */
function verifierCell({ head }: Row, kernel: string): string {
  const loads = head?.kernels.filter((load) => load.kernel === kernel) ?? [];
  const rejected = loads.find(isRejected);
  if (rejected) return `**${rejected.outcome ?? 'refused'}**`;
  if (loads.some(({ undecided }) => undecided)) return '**undecided**';
  if (loads.some(({ loaded }) => !loaded)) return 'unverified';
  const [load] = loads.sort((a, b) => (b.verified_instructions ?? 0) - (a.verified_instructions ?? 0));
  const { before = 0, after = 0 } = (head && load && workChange(head, load)) ?? {};
  return withChange(figure(load?.verified_instructions), before === after ? '' : relativeChange(before, after));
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

/** The room that a budget leaves when none of it is used. For one on growth, that counts from the base. */
function spanOf(budget: Budget): number {
  const { limit, allowed } = budget;
  if (isMinimum(budget)) return 100 - allowed;
  if (!limit.startsWith('+')) return allowed;
  const spans = limit.split(' or ').map((part) => {
    const growth = Number(part.replace(/[^\d.]/g, ''));
    return part.endsWith('%') ? (allowed * growth) / (100 + growth) : growth;
  });
  return Math.max(...spans);
}

/** A time that is over by no more than the noise has no room left, and is not over. */
function roomIn(budget: Budget): number {
  const room = isMinimum(budget) ? budget.value - budget.allowed : budget.allowed - budget.value;
  return isBroken(budget) ? room : Math.max(0, room);
}

function usedShare(budget: Budget): number {
  const [span, room] = [spanOf(budget), roomIn(budget)];
  if (isBroken(budget)) return Infinity;
  return span > 0 ? Math.max(0, 1 - room / span) : Number(room === 0);
}

function roomText(budget: Budget): string {
  const { metric, allowed } = budget;
  if (isMinimum(budget)) return `${isBroken(budget) ? '**under**' : 'meets'} the minimum of ${allowed}% walked`;
  const distance = Math.abs(roomIn(budget));
  const amount = metric === 'time' ? `${distance.toFixed(1)}&nbsp;ns` : grouped(distance);
  const room = isBroken(budget) ? `**${amount}&nbsp;over**` : `${amount}&nbsp;left`;
  return metric === 'instructions' ? room : `${room} of ${prose(metric)}`;
}

/** The budget with the least room. One that fails counts before one that only warns. No room is shown while another is not judged. */
function budgetCell({ head }: Row): string {
  const budgets = head?.budgets ?? [];
  const hard = budgets.filter(({ level }) => level === 'fail');
  const [tightest] = [...(hard.length > 0 ? hard : budgets)].sort((a, b) => usedShare(b) - usedShare(a) || 0);
  if (head?.unjudged_budgets.length && !(tightest && isBroken(tightest))) return 'not&nbsp;judged';
  if (!tightest) return '';
  const share = usedShare(tightest);
  const filled = Math.max(1, Math.round(Math.min(share, 1) * BAR_CELLS));
  const colour = isBroken(tightest) ? '🟥' : share >= NEARLY_SPENT ? '🟨' : '🟩';
  // A word joiner keeps the bar on one line.
  const bar = Array.from({ length: BAR_CELLS }, (_, cell) => (cell < filled ? colour : '⬜')).join('\u2060');
  return `${bar}&nbsp;${roomText(tightest)}`;
}
