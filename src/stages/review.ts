// Gathers what the other stages have found into a review.

import { type CheckReport, type Finding, hasFailed, isRefusal } from '../model/report';
import { type Review, REVIEW_HEADER } from '../model/review';
import { readAssemblyDiffs } from '../model/rewrite-file';
import { rowsOf } from '../summary/review-table';
import { hasChanged, runsOf } from '../summary/speed';
import type { FoundBaseline } from './baseline';
import { isEnforced } from './gate';
import { measureLatency } from './latency';
import type { Search } from './search';
import type { Step } from './step';

export function reviewOfGate(
  step: Step,
  baseline: FoundBaseline | undefined,
  growthLabel: Review['growthLabel'],
  check: CheckReport,
): Review {
  const { inputs, job } = step;
  return weighed(step, {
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
    growthLabel,
    check: baseline?.inPlaceOf ? { ...check, findings: check.findings.map(ofAncestor) } : check,
    diffs: [],
    latency: [],
  });
}

/** The base itself may well load what its ancestor refuses, so such a refusal is not set aside as known. */
function ofAncestor(finding: Finding): Finding {
  if (!finding.inherited || !isRefusal(finding)) return finding;
  return { ...finding, inherited: false, message: finding.message.replace(/\bthe base\b/, "the base's ancestor") };
}

/** Adds what the search has found, and the times. */
export async function completeReview(
  step: Step,
  gated: Review,
  baseline: FoundBaseline | undefined,
  search: Search | undefined,
): Promise<Review> {
  const baseObjects = baseline?.kept?.hasObjects ? baseline.kept.path : undefined;
  const isTimed = baseline && !search?.report.interrupted;
  return weighed(step, {
    ...gated,
    optimize: search?.report,
    fusions: search?.fusions,
    specializations: search?.specializations,
    diffs: search ? readAssemblyDiffs(step.folder.rewriteFile, search.report) : [],
    latency: isTimed ? await measureLatency(step, gated.check, search, baseObjects) : [],
  });
}

function weighed({ inputs }: Step, review: Review): Review {
  if (inputs.comment !== 'changes') return review;
  return {
    ...review,
    isWorthPosting: hasFailed(review.check) || rowsOf(review).length > 0 || runsOf(review).some(hasChanged),
  };
}
