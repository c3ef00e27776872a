// Time and calls per run: what optimizing gains, and what a change does to the declared workloads.

import { type OptimizeReport, programsOf, type Timing, type WorkloadRun } from '../model/report';
import type { Review } from '../model/review';
import { isForLatency, isMeasurable, speedOf, timingsOf } from '../model/speed';
import { grouped, percentage, relativeChange, signed } from '../support/text';
import { code, type Column, table } from './markdown';
import { OBJECT_COLUMN, PROGRAM_COLUMN, timeChange, withChange } from './parts';

/** "28.1% faster, with 33.3% fewer calls". Empty if there is no gain. */
export function speedText(report: OptimizeReport): string {
  const { time, isEstimate, calls } = speedOf(timingsOf(report));
  const share = percentage(time.before - time.after, time.before);
  const fewer = calls.after < calls.before ? `${percentage(calls.before - calls.after, calls.before)} fewer calls` : '';
  if (time.after >= time.before) return fewer && `run with ${fewer}`;
  return `${isEstimate ? 'an estimated ' : ''}${share} faster${fewer && `, with ${fewer}`}`;
}

function nanoseconds(time: number): string {
  return `${time.toFixed(1)}&nbsp;ns`;
}

function timeCell(timing: Timing): string {
  const { nanoseconds_before: before, nanoseconds_after: after, verdict } = timing;
  if (before === null || after === null) return '–';
  const remark = verdict === 'estimate' ? 'estimate' : 'within noise';
  return withChange(
    `${before.toFixed(1)} → ${nanoseconds(after)}`,
    isMeasurable(timing) ? `**${timeChange(timing)}**` : remark,
  );
}

function callsCell({ calls_before: before, calls_after: after }: Timing): string {
  if (!before || !after) return '–';
  return before.total === after.total ? grouped(after.total) : `${grouped(before.total)} → **${grouped(after.total)}**`;
}

/** Under the goal of latency, each timed program before and after. The greatest saving comes first. */
export function speedTable(report: OptimizeReport, maxBytes: number): string {
  const saving = (timing: Timing): number => (timing.nanoseconds_before ?? 0) - (timing.nanoseconds_after ?? 0);
  const rows = isForLatency(report) ? timingsOf(report).sort((a, b) => saving(b) - saving(a)) : [];
  const columns: Column<(typeof rows)[number]>[] = [
    OBJECT_COLUMN,
    PROGRAM_COLUMN,
    { title: 'Workload', cell: ({ workload, captured }) => (workload ? code(workload) : captured ? '`packets`' : '–') },
    { title: 'Time per run', numeric: true, cell: timeCell },
    { title: 'Calls per run', numeric: true, cell: callsCell },
  ];
  return table(columns, rows, maxBytes);
}

export type RunRow = WorkloadRun & { object: string; name: string };

export function runsOf({ check }: Review): RunRow[] {
  return programsOf(check.objects).flatMap(({ object, name, runs = [] }) =>
    runs.map((run) => ({ ...run, object, name })),
  );
}

export function hasChanged({ calls, time }: WorkloadRun): boolean {
  return Boolean(calls.changed) || Boolean(time.changed);
}

function runCalls({ calls: { value, growth = 0, changed } }: RunRow): string {
  return value === undefined ? 'not run' : withChange(grouped(value), changed ? `**${signed(growth)}**` : '');
}

function runTime({ time: { value, base = 0, growth = 0, changed } }: RunRow): string {
  if (value === undefined) return 'not timed';
  return withChange(nanoseconds(value), changed ? `**${relativeChange(base, base + growth)}**` : '');
}

/** A row for each workload, program and kernel. Those that changed come first. */
export function runsTable(review: Review, maxBytes: number, runs = runsOf(review)): string {
  const rows = [...runs].sort((a, b) => Number(hasChanged(b)) - Number(hasChanged(a)));
  const keyOf = ({ object, name, workload }: Pick<RunRow, 'object' | 'name'> & Pick<Timing, 'workload'>): string =>
    JSON.stringify([object, name, workload]);
  const gains = new Map((review.optimize ? timingsOf(review.optimize) : []).map((timing) => [keyOf(timing), timing]));
  const optimized = (row: RunRow): string => {
    const timing = gains.get(keyOf(row));
    const calls = timing?.calls_after ? `${grouped(timing.calls_after.total)}&nbsp;calls` : '';
    const time = timing && timeChange(timing);
    return [time && `${time}&nbsp;time`, calls].filter(Boolean).join(', ') || '–';
  };
  const columns: Column<RunRow>[] = [
    { title: 'Workload', cell: ({ workload }) => code(workload) },
    ...(new Set(rows.map(({ object }) => object)).size > 1 ? [OBJECT_COLUMN] : []),
    PROGRAM_COLUMN,
    { title: 'Kernel', cell: ({ kernel }) => code(kernel) },
    { title: 'Calls per run', numeric: true, cell: runCalls },
    { title: 'Time per run', numeric: true, cell: runTime },
    ...(gains.size > 0 ? [{ title: 'Optimized', numeric: true, cell: optimized }] : []),
  ];
  return table(columns, rows, maxBytes);
}
