// The declared fusions, in the comment, the job summary and the bot's pull request.

import path from 'node:path';

import type { FusedPrograms, FuseReport, Fusion } from '../model/report';
import { counted, fromTo } from '../support/text';
import { code, type Column, folded, list, page, prose, table } from './markdown';
import { about, assumptionsOf, names, SHOWN_NAMES } from './parts';

type Row = Fusion & { object?: FuseReport['objects'][number] };

/** What was fused and where it was cut. What it rests on is folded. */
export function fusionSection(report: FuseReport | undefined, maxBytes: number): string {
  if (!report) return '';
  const rows = report.fusions.map((fusion) => ({
    ...fusion,
    object: report.objects.find(({ output }) => fusion.files.includes(output)),
  }));
  const programs = report.fusions.filter((fusion) => fusion.kind !== 'seccomp');
  const warnings = [...about(report.fusions, warningsOf), ...refusalsOf(report)];
  const notes = [...about(report.fusions, assumptionsOf), ...about(report.fusions, notesOf)];
  return page(
    [
      [() => `**${counted(rows.length, 'fusion')}**, proved.`],
      [(room) => table(COLUMNS, rows, room), 3],
      [(room) => list(warnings, room), 2],
      [(room) => fixedSlots(programs, room), 2],
      [(room) => folded('What the fusions assume, and leave', list(notes, room)), 2],
    ],
    maxBytes,
  );
}

export function fixedSlots(results: (FusedPrograms & { name: string })[], room: number): string {
  const slots = results.flatMap(({ name, fixed_slots }) => fixed_slots.map((each) => ({ ...each, name })));
  return folded('Slots that are now fixed', table(SLOT_COLUMNS, slots, room));
}

function contents(fusion: Fusion): string {
  return fusion.kind === 'seccomp' ? names(fusion.inputs.map((file) => path.posix.basename(file))) : runsOf(fusion);
}

export function runsOf(fusion: FusedPrograms): string {
  const runs = fusion.runs.slice(0, SHOWN_NAMES).map(({ name, members }) => `${code(name)} holds ${names(members)}`);
  const rest = fusion.runs.length - runs.length;
  return [...runs, ...(rest > 0 ? [counted(rest, 'more program')] : [])].join('; ') || 'nothing';
}

/** From the members as compiled to the fused programs as optimized. */
function size(row: Row): string {
  if (row.kind === 'seccomp') return fromTo(row.before.instructions, row.after.instructions, 'instruction');
  const sum = (figure: (run: FusedPrograms['runs'][number]) => number): number =>
    row.runs.reduce((total, run) => total + figure(run), 0);
  const after = sum(({ name, slots_after }) => {
    const program = row.object?.programs.find((each) => each.name === name);
    // The optimizer's figures include subprograms, and a run's do not.
    return program?.slots_before === slots_after ? program.slots_after : slots_after;
  });
  const before = sum(({ slots_before }) => slots_before);
  return fromTo(before, after, 'slot');
}

function kindOf(fusion: Fusion): string {
  if (fusion.kind === 'seccomp') return 'seccomp';
  return fusion.hook ? `${prose(fusion.hook)} chain` : 'tail calls';
}

const COLUMNS: Column<Row>[] = [
  { title: 'Fusion', cell: ({ files }) => names(files.map((file) => path.posix.basename(file))) },
  { title: 'Kind', cell: kindOf },
  { title: 'Fused', cell: contents },
  { title: 'Size', numeric: true, cell: size },
];

const SLOT_COLUMNS: Column<FusedPrograms['fixed_slots'][number] & { name: string }>[] = [
  { title: 'Fusion', cell: ({ name }) => code(name) },
  { title: 'Slot', cell: ({ map, first, last }) => code(`${map}:${first}${last > first ? `-${last}` : ''}`) },
  { title: 'Fixed as', cell: ({ program }) => (program ? code(program) : 'empty') },
];

/** A cut changes how the result is attached or installed, so it is never folded. */
function warningsOf(fusion: Fusion): string[] {
  if (fusion.kind !== 'seccomp')
    return fusion.cuts.map(
      ({ run, before, reason }) => `${code(run)} is cut before ${code(before)}. With that, ${prose(reason)}`,
    );
  return fusion.outputs.flatMap(({ output, cut }) =>
    cut ? [`cut after ${code(path.posix.basename(output))}: ${prose(cut)}. Install all parts, in order.`] : [],
  );
}

function refusalsOf({ objects }: FuseReport): string[] {
  return objects.flatMap(({ output, programs }) =>
    programs.flatMap(({ name, kernels }) =>
      kernels
        .filter(({ after }) => !after.loaded)
        .map(({ kernel }) => `${code(path.posix.basename(output))}: ${code(name)} does not load on ${code(kernel)}`),
    ),
  );
}

function notesOf(fusion: Fusion): string[] {
  if (fusion.kind === 'seccomp') return fusion.warnings.map(prose);
  return [
    ...fusion.kept_calls.map(
      ({ caller, slot, reason }) => `${code(caller)} still tail-calls ${code(slot)}: ${prose(reason)}`,
    ),
    ...fusion.notes.map(prose),
  ];
}
