// A branch's recent commits as charts, which GitHub draws from Mermaid's text. That text holds only numbers and commits.

import { headroom } from '../model/headroom';
import type { HistoryPoint } from '../model/history';
import { grouped, signed } from '../support/text';
import { repositoryUrl } from '../workflow/urls';
import { abbreviated } from './baseline';
import { blocks, code, type Column, folded, paragraph, table } from './markdown';
import { withChange } from './parts';

const TABLE_BYTES = 20 * 1024;

/** The margin keeps the ticks of a count whole. */
const AXES = {
  slots: { leastMargin: 5, ceiling: Infinity },
  instructions: { leastMargin: 5, ceiling: Infinity },
  percent: { leastMargin: 1, ceiling: 100 },
};

type KernelTotals = HistoryPoint['kernels'][number];

interface Entry {
  point: HistoryPoint;
  before?: HistoryPoint;
  /** Those of the kernel that the charts follow, if it was asked. */
  kernel?: KernelTotals;
  /** The same for the commit before, if both were measured alike. */
  comparable?: KernelTotals;
  /** Whether they were not. */
  isBreak: boolean;
}

/** The verifier's figures are those of the kernel that is the tightest now. */
export function historySection(points: HistoryPoint[]): string {
  const [tightest] = [...(points.at(-1)?.kernels ?? [])].sort((a, b) => b.peak - a.peak);
  if (points.length < 2)
    return points.length > 0 ? 'The figures are stored, and the next commit starts their history.' : '';
  const totalsOf = (point?: HistoryPoint): KernelTotals | undefined =>
    point?.kernels.find(({ name }) => name === tightest?.name);
  const entries = points.map((point, at): Entry => {
    const before = points[at - 1];
    const [kernel, last] = [totalsOf(point), totalsOf(before)];
    const isBreak = Boolean(kernel && last) && (point.engine !== before?.engine || kernel?.release !== last?.release);
    return { point, before, kernel, comparable: isBreak ? undefined : last, isBreak };
  });
  const loaded = entries.filter(({ kernel }) => kernel);
  const refused = loaded.filter(({ kernel }) => kernel?.refused).length;
  return blocks(
    `### The last ${points.length} commits`,
    '**Size** of all objects, in slots',
    chart(
      'slots',
      entries.map((entry) => ({ ...entry, isBreak: false })),
      ({ point }) => point.slots,
    ),
    ...(tightest && loaded.length > 1
      ? [
          paragraph(
            `**Verifier work** on ${code(tightest.name)}, in verified instructions of all programs that load`,
            refused > 0 ? `(at ${refused} of these commits, some do not)` : '',
          ),
          chart('instructions', loaded, ({ kernel }) => kernel?.work ?? 0),
          `**Headroom** on ${code(tightest.name)}: the percentage of the verifier's limit that the costliest program leaves`,
          chart('percent', loaded, ({ kernel }) => headroom(kernel?.peak ?? 0)),
        ]
      : []),
    entries.some(({ isBreak }) => isBreak)
      ? "At a commit with a `*`, the kernel's release or bpftrim's version changed, so the step to it is not the code's alone."
      : '',
    folded('The figures', table(tightest ? [...COLUMNS, ...KERNEL_COLUMNS] : COLUMNS, entries.reverse(), TABLE_BYTES)),
  );
}

function chart(unit: keyof typeof AXES, entries: Entry[], valueOf: (entry: Entry) => number): string {
  const { leastMargin, ceiling } = AXES[unit];
  const values = entries.map(valueOf);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max(leastMargin, (most - least) / 10);
  const labels = entries.map(({ point, isBreak }) => `"${abbreviated(point.commit)}${isBreak ? '*' : ''}"`);
  const settings = {
    xyChart: { width: 1200, height: 240, xAxis: { labelFontSize: 12 } },
    themeVariables: { xyChart: { plotColorPalette: '#d4620b' } },
  };
  return [
    '```mermaid',
    `%%{init: ${JSON.stringify(settings)}}%%`,
    'xychart-beta',
    `  x-axis [${labels.join(', ')}]`,
    `  y-axis "${unit}" ${Math.max(0, Math.floor(least - margin))} --> ${Math.min(ceiling, Math.ceil(most + margin))}`,
    `  line [${values.join(', ')}]`,
    '```',
  ].join('\n');
}

function changed(now: number, before: number | undefined): string {
  return withChange(grouped(now), before === undefined || before === now ? '' : signed(now - before));
}

const COLUMNS: Column<Entry>[] = [
  {
    title: 'Commit',
    cell: ({ point: { commit }, isBreak }) =>
      `[${abbreviated(commit)}](${repositoryUrl(`commit/${commit}`)})${isBreak ? '\\*' : ''}`,
  },
  { title: 'Slots', numeric: true, cell: ({ point, before }) => changed(point.slots, before?.slots) },
];

const KERNEL_COLUMNS: Column<Entry>[] = [
  {
    title: 'Verifier work',
    numeric: true,
    cell: ({ kernel, comparable }) => (kernel ? changed(kernel.work, comparable?.work) : '–'),
  },
  { title: 'Headroom', numeric: true, cell: ({ kernel }) => (kernel ? `${headroom(kernel.peak)}%` : '–') },
  { title: 'Costliest program', cell: ({ kernel }) => (kernel?.costliest ? code(kernel.costliest) : '–') },
  { title: 'Refused', numeric: true, cell: ({ kernel }) => (kernel ? grouped(kernel.refused) : '–') },
  { title: 'Linux', cell: ({ kernel }) => (kernel ? code(kernel.release) : '–') },
];
