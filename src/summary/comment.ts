// The comment on a proposed change: what that change did, in a screen or two. Each list is cut to a few entries, and
// what is left out is counted and stands in the job summary. The headline counts every failure.

import { programCount, programKey } from '../model/program-key';
import { type Finding, isBlocking, isKnown, isRefusal } from '../model/report';
import type { Review } from '../model/review';
import { counted } from '../support/text';
import { baselineNote } from './baseline';
import { explanationItem, newExplanations, OPEN_EXPLANATIONS } from './explanation';
import {
  acceptance,
  findingItems,
  isAcceptedGrowth,
  labelHint,
  mostTelling,
  OPEN_FINDINGS,
  qualifiesVerdict,
} from './findings';
import { fusionSection } from './fusion';
import { blocks, folded, list, page } from './markdown';
import { logSection, overview, reviewFooter, type ReviewOrigin } from './review-parts';
import { allRowsOf, reviewTable, type Row, rowsOf } from './review-table';
import { adviceSection, cheaperLines, grownLines, growthTable } from './source-lines';
import { specializationSection } from './specialization';
import { hasChanged, type RunRow, runsOf, runsTable } from './speed';
import { headline } from './verdict';

/** The most entries of each list. */
const MOST = { rows: 6, runs: 5, accepted: 3, warnings: 5, grownLines: 5, cheaperLines: 3, logs: 1 };

/** A comment starts with this, so that a later run finds it. */
export function commentMarker(key: string): string {
  return `<!-- bpftrim-comment 1 ${key} -->`;
}

export function commentPage(review: Review, origin: ReviewOrigin, maxBytes: number): string {
  const { check } = review;
  const elsewhere = origin.isGitLab ? '`summary.md`' : 'the job summary';
  /** Renders the first few, and counts the rest. */
  const few = <Item>(items: Item[], most: number, noun: string, render: (shown: Item[]) => string): string =>
    blocks(
      render(items.slice(0, most)),
      items.length > most ? `…and ${counted(items.length - most, `more ${noun}`)} in ${elsewhere}.` : '',
    );
  const findingList = (findings: Finding[], most: number, noun: string, room: number): string =>
    few(findings, most, noun, (shown) => list(findingItems(review, origin, shown), room));

  const rows = rowsOf(review);
  const rank = new Map(rows.map((row, at) => [programKey(row), at]));
  const rankOf = (finding: Finding): number => rank.get(programKey(finding)) ?? -1;
  const findings = [...check.findings].sort((a, b) => rankOf(a) - rankOf(b));
  const failures = mostTelling(findings.filter(isBlocking));
  const accepted = mostTelling(findings.filter(isAcceptedGrowth));
  const warnings = mostTelling(newWarnings(review, rows));
  const caveats = warnings.filter(qualifiesVerdict).slice(0, Math.max(0, OPEN_FINDINGS - failures.length));
  const later = warnings.filter((warning) => !caveats.includes(warning));
  const explanations = newExplanations(check, rows);
  const refused = rows.filter(({ findings }) => findings.some((each) => isRefusal(each) && !isKnown(each)));
  const explanationList = (room: number): string =>
    few(explanations, OPEN_EXPLANATIONS, 'explanation', (shown) =>
      list(
        shown.map((each) => explanationItem(check, each)),
        room,
      ),
    );
  const growth = (room: number): string =>
    few(grownLines(rows), MOST.grownLines, 'line', (shown) => growthTable(check, shown, room));
  const omitted = omissions(review, rows, warnings);
  return page(
    [
      [() => headline(review)],
      [(room) => findingList([...failures, ...caveats], OPEN_FINDINGS, 'failure', room), 4],
      [() => labelHint(review, origin)],
      [
        (room) =>
          accepted[0] ? blocks(acceptance(review), findingList(accepted, MOST.accepted, 'finding', room)) : '',
        2,
      ],
      [() => overview(review)],
      [() => baselineNote(review.baseline)],
      [(room) => few(rows, MOST.rows, 'program', (shown) => reviewTable(review, shown, room)), 6],
      [(room) => few(newRuns(review, rows), MOST.runs, 'run', (shown) => runsTable(review, room, shown)), 2],
      [explanationList, 4],
      [(room) => adviceSection(check, cheaperLines(rows).slice(0, MOST.cheaperLines), room), 1],
      [(room) => fusionSection(review.fusions, room), 2],
      [(room) => specializationSection(review.specializations, room), 2],
      [
        (room) => folded(`⚠️ ${counted(later.length, 'warning')}`, findingList(later, MOST.warnings, 'warning', room)),
        1,
      ],
      [(room) => logSection(refused.slice(0, MOST.logs), room), 1],
      [(room) => folded('Source lines that grew', growth(room)), 1],
      [() => omitted && `Only in ${elsewhere}: ${omitted}.`],
      [() => reviewFooter(review, origin)],
    ],
    maxBytes,
  );
}

/** Those that the base lacks, about a program of the table or about the run as a whole. An ancestor vouches for no refusal. */
function newWarnings({ check, baseline }: Review, rows: Row[]): Finding[] {
  const listed = new Set(rows.map(programKey));
  const isOpen = (finding: Finding): boolean =>
    baseline?.inPlaceOf !== undefined && isRefusal(finding) && !listed.has(programKey(finding));
  const general = check.findings.filter((finding) => !finding.program || isOpen(finding));
  return [...general, ...rows.flatMap(({ findings }) => findings)].filter(
    (finding) => finding.level === 'warning' && !isKnown(finding),
  );
}

/** Those that changed, as they may through a tail call alone, and then the others of the table's programs. */
function newRuns(review: Review, rows: Row[]): RunRow[] {
  const runs = runsOf(review);
  const isOfRow = (run: RunRow): boolean => rows.some(({ object, name }) => object === run.object && name === run.name);
  return [...runs.filter(hasChanged), ...runs.filter((run) => !hasChanged(run) && isOfRow(run))];
}

/** Counts what is no news. */
function omissions(review: Review, rows: Row[], shown: Finding[]): string {
  const warnings = review.check.findings.filter(({ level }) => level === 'warning');
  const refusals = warnings.filter((warning) => isRefusal(warning) && isKnown(warning));
  const alike = allRowsOf(review).length - rows.length;
  const others = warnings.length - refusals.length - shown.length;
  const counts = [
    alike > 0 && `${counted(alike, 'changed program')} with the same figures as before`,
    refusals.length > 0 && `${counted(programCount(refusals), 'program')} with a refusal that the base has too`,
    others > 0 && `${counted(others, 'warning')} that the base has too, or about unchanged programs`,
  ];
  return counts.filter(Boolean).join('; ');
}
