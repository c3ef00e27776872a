// A review in full, for the job summary. `comment.ts` makes the short form from the same parts.

import { isBlocking } from '../model/report';
import type { Review } from '../model/review';
import { counted } from '../support/text';
import { baselineNote } from './baseline';
import { coverageSection } from './coverage';
import { explanationSection } from './explanation';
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
import { allRowsOf, reviewTable } from './review-table';
import { adviceSection, cheaperLines, grownLines, growthTable } from './source-lines';
import { specializationSection } from './specialization';
import { runsOf, runsTable, speedTable } from './speed';
import { headline } from './verdict';

export type { ReviewOrigin } from './review-parts';
export { reviewVerdict } from './verdict';

const CHEAPER_LINES = 10;

export function reviewPage(review: Review, origin: ReviewOrigin, maxBytes: number): string {
  const { check, optimize } = review;
  const rows = allRowsOf(review);
  const failures = mostTelling(check.findings.filter(isBlocking));
  const warnings = check.findings.filter(({ level }) => level === 'warning');
  const open = [...failures, ...warnings.filter(qualifiesVerdict)].slice(0, OPEN_FINDINGS);
  const later = [...failures, ...warnings].filter((finding) => !open.includes(finding));
  const laterTitle =
    failures.length > OPEN_FINDINGS ? counted(later.length, 'more finding') : `⚠️ ${counted(later.length, 'warning')}`;
  const accepted = findingItems(review, origin, check.findings.filter(isAcceptedGrowth));
  const isUntimed = optimize && runsOf(review).length === 0;
  return page(
    [
      [() => headline(review)],
      [(room) => list(findingItems(review, origin, open), room), 3],
      [() => labelHint(review, origin)],
      [(room) => (accepted.length > 0 ? blocks(acceptance(review), list(accepted, room)) : ''), 2],
      [() => overview(review)],
      [() => baselineNote(review.baseline)],
      [(room) => reviewTable(review, rows, room), 8],
      [(room) => runsTable(review, room), 3],
      [(room) => (isUntimed ? folded('Time and calls with optimizing', speedTable(optimize, room)) : ''), 1],
      [(room) => explanationSection(check, room), 4],
      [(room) => adviceSection(check, cheaperLines(rows).slice(0, CHEAPER_LINES), room), 1],
      [(room) => fusionSection(review.fusions, room), 3],
      [(room) => specializationSection(review.specializations, room), 3],
      [(room) => folded(laterTitle, list(findingItems(review, origin, later), room)), 2],
      [(room) => logSection(rows, room), 2],
      [(room) => folded('Source lines that grew', growthTable(check, grownLines(rows), room)), 2],
      [(room) => coverageSection(check, room), 1],
      [() => reviewFooter(review, origin)],
    ],
    maxBytes,
  );
}
