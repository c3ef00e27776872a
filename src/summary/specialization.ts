// The declared specializations, in the comment, the job summary and the bot's pull request.

import type { Specialization, SpecializeReport, Timing } from '../model/report';
import { counted, fromTo, percentage } from '../support/text';
import { fixedSlots, runsOf } from './fusion';
import { code, type Column, folded, list, page, prose, table } from './markdown';
import { about, assumptionsOf, manualLink, names, timeChange } from './parts';

type Lookup = Specialization['lookups'][number] & { name: string };

/** The gain, and what it rests on. A wrong assumption gives wrong answers, so those are never folded. */
export function specializationSection(report: SpecializeReport | undefined, maxBytes: number): string {
  if (!report) return '';
  const all = report.specializations;
  const caveats = [...about(all, dutiesOf), ...about(all, assumptionsOf), ...about(all, notesOf)];
  const lookups = all.flatMap(({ name, lookups }) => lookups.map((lookup) => ({ ...lookup, name })));
  const fusions = all.flatMap(({ name, fusion }) => (fusion ? [{ ...fusion, name }] : []));
  return page(
    [
      [() => `**${counted(all.length, 'specialization')}**, proved under the assumptions below.`],
      [(room) => table(COLUMNS, all, room), 2],
      [(room) => list(caveats, room), 4],
      [(room) => fixedSlots(fusions, room), 2],
      [(room) => folded('What became of each lookup', table(LOOKUP_COLUMNS, lookups, room)), 2],
    ],
    maxBytes,
  );
}

function usedMaps({ maps }: Specialization): string {
  return names(maps.filter(({ cover }) => cover && cover !== 'unused').map(({ name }) => name)) || 'none';
}

function change(timing: Timing): string {
  const { verdict, nanoseconds_before: before, nanoseconds_after: after } = timing;
  if (before === null || after === null) return 'not measured';
  return `${before.toFixed(1)} → ${after.toFixed(1)} ns (${timeChange(timing) || prose(verdict)})`;
}

function time({ gain }: Specialization): string {
  const measured = gain.programs.filter((program) => program.measured);
  const shown = measured.map((each) => `${gain.programs.length > 1 ? `${code(each.name)} ` : ''}${change(each)}`);
  return shown.join('; ') || 'not measured';
}

const COLUMNS: Column<Specialization>[] = [
  { title: 'Specialization', cell: ({ name }) => code(name) },
  { title: 'Maps built in', cell: usedMaps },
  {
    title: 'Size',
    numeric: true,
    cell: ({ slots_compiled, slots_optimized }) => fromTo(slots_compiled, slots_optimized, 'slot'),
  },
  { title: 'Time per packet', numeric: true, cell: time },
];

const LOOKUP_COLUMNS: Column<Lookup>[] = [
  { title: 'Specialization', cell: ({ name }) => code(name) },
  { title: 'Lookup', cell: (lookup) => code(lookup.source ?? `${lookup.function}+${lookup.slot}`) },
  { title: 'Map', cell: ({ map }) => code(map) },
  { title: 'Passes', cell: ({ passes, reason }) => names(passes) || `none: ${prose(reason ?? '')}` },
  { title: 'Answered', numeric: true, cell: ({ passes, answered }) => (passes[0] ? percentage(answered, 1) : '–') },
];

function dutiesOf({ guarded_maps }: Specialization): string[] {
  if (guarded_maps.length === 0) return [];
  return [
    `**The control plane must arm it**, and disarm it before each write to ${names(guarded_maps)}. ` +
      `Until it is armed, it gains nothing on those maps. ${manualLink('specialize.md#arm-the-guard')} has the calls.`,
  ];
}

function notesOf({ fusion, gain, maps, warnings }: Specialization): string[] {
  const unmeasured = gain.programs.filter(({ measured }) => !measured);
  const isTimed = unmeasured.length < gain.programs.length;
  return [
    ...(fusion?.runs.length ? [`Its tail calls are fused: ${runsOf(fusion)}.`] : []),
    ...(gain.kernel && isTimed
      ? [
          `Timed armed, on the ${counted(gain.packets, 'packet')} it was made for, on Linux ${code(gain.kernel.release)}.`,
        ]
      : []),
    ...(gain.reason ? [`The gain is not measured: ${prose(gain.reason)}.`] : []),
    ...unmeasured.map(({ name, reason }) => `The gain of ${code(name)} is not measured: ${prose(reason ?? '')}.`),
    ...maps
      .filter(({ cover }) => cover === 'unused')
      .map(({ name, reason }) => `The dump of ${code(name)} is unused: ${prose(reason ?? '')}.`),
    ...warnings.map(prose),
  ];
}
