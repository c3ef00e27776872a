// The text of the bot's pull request. Another section is another line in `offerPage`.

import { loadPairs } from '../model/gains';
import { tightest } from '../model/headroom';
import type { Comparison, Offer } from '../model/offer';
import { isChanged, type OptimizeReport, programsOf, type SpecializeReport, totalSlots } from '../model/report';
import { timingsOf } from '../model/speed';
import { counted, grouped, relativeChange } from '../support/text';
import { ASSEMBLY_FILE } from './assembly';
import { fusionSection } from './fusion';
import { blocks, code, type Column, folded, list, page, paragraph, table } from './markdown';
import { assumptionsSection } from './offer-assumptions';
import { type OfferOrigin, usage, verification } from './offer-commands';
import { reasonLines } from './offer-reason';
import { footer, kernelNote, loadFigure, OBJECT_COLUMN, PROGRAM_COLUMN, runLink, withChange } from './parts';
import { specializationSection } from './specialization';
import { speedTable } from './speed';

/** Further rows are folded. */
const SHOWN_ROWS = 6;
/** The assumptions take what they need of all the rest. */
const OTHER_BYTES = 12_000;

const ROLLING = 'Later pushes update this branch, until someone else commits to it. Closing declines this result.';

export function offerMessage({ report }: Offer, title: string): string {
  const { before, after } = totalSlots(report);
  return `${title}\n\nbpftrim takes the objects from ${grouped(before)} to ${counted(after, 'slot')}.\nThe rewrite file holds each step with its proof.`;
}

export function offerPage(offer: Offer, comparison: Comparison, origin: OfferOrigin, maxBytes: number): string {
  const { report, reports } = offer;
  const rows = changedPrograms(report);
  const steps = rows.length > 0 ? `, the objects, and their assembly in ${code(ASSEMBLY_FILE)}` : '';
  return page(
    [
      [() => list(reasonLines(offer, comparison), OTHER_BYTES)],
      [() => scope(offer, comparison, rows.length)],
      [() => kernelNote(report)],
      [(room) => timingsTable(report, room), 2],
      [(room) => programsTable(report, rows, room), 3],
      [(room) => fusionSection(reports.fusions, room), 3],
      [(room) => specializationSection(withoutAssumptions(reports.specializations), room), 3],
      [(room) => assumptionsSection(offer, room - OTHER_BYTES)],
      [(room) => usage(offer, room), 2],
      [(room) => verification(offer, origin, room), 4],
      [
        () =>
          footer(
            report,
            paragraph(`Made from ${origin.commit}.`, runLink(origin.runUrl, `the reports${steps}`), ROLLING),
          ),
      ],
    ],
    maxBytes,
  );
}

function scope({ report, rewritePath }: Offer, { isAddition }: Comparison, changed: number): string {
  const all = counted(programsOf(report.objects).length, 'program');
  return paragraph(
    isAddition
      ? 'That is beyond what the committed rewrite file gains. The tables start from the objects as compiled.'
      : '',
    `bpftrim changed ${grouped(changed)} of ${all}, and every change is proved equivalent.`,
    `${code(rewritePath)} shows each step with its source line.`,
  );
}

/** They have their own section. */
function withoutAssumptions(report: SpecializeReport | undefined): SpecializeReport | undefined {
  return report && { ...report, specializations: report.specializations.map((each) => ({ ...each, assumptions: [] })) };
}

type Row = ReturnType<typeof changedPrograms>[number];

/** Each with its tightest load. Those that now load come first, and then those that are closest to the limit. */
function changedPrograms(report: OptimizeReport) {
  const rows = report.objects.flatMap((object) =>
    object.programs.filter(isChanged).map((program) => {
      const loads = loadPairs({ ...report, objects: [{ ...object, programs: [program] }] });
      return { ...program, object: object.input, load: tightest(loads, ({ after }) => after) };
    }),
  );
  return rows.sort(
    (a, b) =>
      Number(b.status === 'rescued') - Number(a.status === 'rescued') ||
      (b.load?.verified ?? 0) - (a.load?.verified ?? 0) ||
      b.slots_before - a.slots_before,
  );
}

function timingsTable(report: OptimizeReport, maxBytes: number): string {
  const [count, all] = [timingsOf(report).length, speedTable(report, maxBytes)];
  return count > SHOWN_ROWS ? folded(counted(count, 'timing'), all) : all;
}

function programsTable(report: OptimizeReport, rows: Row[], maxBytes: number): string {
  const [columns, rest] = [programColumns(report), rows.slice(SHOWN_ROWS)];
  const first = table(columns, rows.slice(0, SHOWN_ROWS), maxBytes);
  const more = table(columns, rest, maxBytes - Buffer.byteLength(first));
  return blocks(first, folded(counted(rest.length, 'more changed program'), more));
}

function programColumns({ objects, kernels }: OptimizeReport): Column<Row>[] {
  const share = (before: number, after: number): string => (before === after ? '' : relativeChange(before, after));
  const size = ({ slots_before: before, slots_after: after }: Row): string =>
    withChange(`${grouped(before)} → ${grouped(after)}`, share(before, after));
  const work = ({ load }: Row): string => {
    if (!load) return '–';
    const { before, after } = load.entry;
    return withChange(
      `${loadFigure(before, 'verified_instructions')} → ${loadFigure(after, 'verified_instructions')}`,
      before.loaded ? share(before.verified_instructions ?? 0, load.verified) : '',
    );
  };
  const kernel = ({ load }: Row): string => (load ? code(load.entry.kernel) : '–');
  return [
    ...(objects.length > 1 ? [OBJECT_COLUMN] : []),
    PROGRAM_COLUMN,
    ...(kernels.length > 1 ? [{ title: 'Tightest kernel', cell: kernel }] : []),
    ...(kernels.length > 0 ? [{ title: 'Verified instructions', numeric: true, cell: work }] : []),
    { title: 'Slots', numeric: true, cell: size },
  ];
}
