// The job summary.

import { hasBudget, hasFailed, programsOf, type Report } from '../model/report';
import type { Review } from '../model/review';
import { isUndecided } from '../model/verifier';
import { coverageSection } from './coverage';
import { explanationSection } from './explanation';
import { fusionSection } from './fusion';
import { alert, blocks, prose } from './markdown';
import { optimizeDetails, optimizeVerdict } from './optimize';
import { type ReviewOrigin, reviewPage } from './review';
import { specializationSection } from './specialization';
import { runsTable } from './speed';
import { statsDetails, statsVerdict } from './stats';

const SUMMARY_BYTES = 1000 * 1024;
/** Where the gate shares the summary with the search and the pull request. */
const GATE_BYTES = 40 * 1024;
const DECLARED_BYTES = 20 * 1024;

/** The outcome in one line. It holds nothing from the objects but numbers. */
export function verdict(report: Report): string {
  return `bpftrim: ${report.command === 'optimize' ? optimizeVerdict(report) : statsVerdict(report)}`;
}

export function reportSummary(report: Report): string {
  return blocks(
    `## ${verdict(report)}`,
    report.command === 'optimize' ? optimizeDetails(report) : statsDetails(report),
  );
}

export function failureSummary(message: string): string {
  return blocks('## bpftrim: failed', alert('CAUTION', prose(message)));
}

/** For a proposed change the review. Else the engine's report, after the gate if that has something to say. */
export function jobSummary(review: Review, report: Report, origin: ReviewOrigin): string {
  if (review.baseline) return reviewPage(review, origin, SUMMARY_BYTES);
  const { check } = review;
  const isGated =
    hasFailed(check) ||
    check.gaps.rodata > 0 ||
    programsOf(check.objects).some((each) => hasBudget(each) || isUndecided(each));
  return blocks(
    isGated ? reviewPage({ ...review, fusions: undefined, specializations: undefined }, origin, GATE_BYTES) : '',
    reportSummary(report),
    isGated || report.command === 'stats' ? '' : coverageSection(check, DECLARED_BYTES),
    isGated ? '' : runsTable(review, DECLARED_BYTES),
    isGated ? '' : explanationSection(check, GATE_BYTES),
    fusionSection(review.fusions, DECLARED_BYTES),
    specializationSection(review.specializations, DECLARED_BYTES),
  );
}
