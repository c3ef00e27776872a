// Gathers what the other stages have found into a review.

import { type CheckReport, hasFailed } from '../model/report';
import { type Review, REVIEW_HEADER } from '../model/review';
import { readAssemblyDiffs } from '../model/rewrite-file';
import { rowsOf } from '../summary/review-table';
import { hasChanged, runsOf } from '../summary/speed';
import type { FoundBaseline } from './baseline';
import { isEnforced } from './gate';
import { measureLatency } from './latency';
import type { Search } from './search';
import type { Step } from './step';

export async function composeReview(
  step: Step,
  baseline: FoundBaseline | undefined,
  check: CheckReport,
  search: Search | undefined,
): Promise<Review> {
  const { inputs, job, folder } = step;
  const isCancelled = search?.report.interrupted;
  const review: Review = {
    ...REVIEW_HEADER,
    key: job.key,
    label: job.label,
    isEnforced: isEnforced(inputs),
    isWorthPosting: true,
    baseline: baseline && {
      source: baseline.source,
      commit: baseline.commit,
      inPlaceOf: baseline.inPlaceOf,
      problem: baseline.problem,
    },
    check,
    optimize: search?.report,
    fusions: search?.fusions,
    specializations: search?.specializations,
    diffs: search ? readAssemblyDiffs(folder.rewriteFile, search.report) : [],
    latency: baseline && !isCancelled ? await measureLatency(step, check, search, baseline.objects) : [],
  };
  if (inputs.comment === 'changes')
    review.isWorthPosting = hasFailed(check) || rowsOf(review).length > 0 || runsOf(review).some(hasChanged);
  return review;
}
