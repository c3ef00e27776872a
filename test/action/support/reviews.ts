import { COMMENT_BYTES } from '../../../src/github/comment';
import type { CheckedProgram } from '../../../src/model/report';
import { type Review, REVIEW_HEADER } from '../../../src/model/review';
import { commentPage } from '../../../src/summary/comment';
import { checkReport } from './reports';

export function reviewOf(programs: CheckedProgram[], fields: Partial<Review> = {}): Review {
  const review = { ...REVIEW_HEADER, key: 'k', label: 'job', isEnforced: true, isWorthPosting: true };
  return { ...review, diffs: [], latency: [], check: checkReport(programs), ...fields };
}

export function pageOf(programs: CheckedProgram[], fields: Partial<Review> = {}): string {
  return commentPage(reviewOf(programs, fields), { runUrl: '' }, COMMENT_BYTES);
}
