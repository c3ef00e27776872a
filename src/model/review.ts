// All that a comment says, as data. A fork's run hands it to the workflow that may comment, which trusts none of it:
// that one checks it against this schema and renders it anew, so it can hold neither markup nor an address.

import * as v from 'valibot';

import { commitId } from '../workflow/event';
import { jobKey } from '../workflow/job';
import { parseDocument } from './document';
import { checkReport, fuseReport, optimizeReport, specializeReport, timing } from './report';
import { assemblyDiff } from './rewrite-file';

export const REVIEW_HEADER = { format: 'bpftrim-review', version: 1 } as const;
export const REVIEW_FILE = 'bpftrim-review.json';
export const REVIEW_ARTIFACT_PREFIX = 'bpftrim-review-';

const baseline = v.object({
  source: v.picklist(['saved', 'objects', 'built', 'none']),
  commit: v.optional(commitId),
  /** The real base, where `commit` is only an ancestor of it. */
  inPlaceOf: v.optional(commitId),
  /** Why a build of the base gave none. */
  problem: v.optional(v.string()),
});

const latency = v.object({ ...timing.entries, object: v.string(), cause: v.picklist(['change', 'optimization']) });

const header = {
  format: v.literal(REVIEW_HEADER.format),
  version: v.literal(REVIEW_HEADER.version),
  key: jobKey,
  /** The one that the run says it was for. */
  pullRequest: v.optional(v.number()),
};

/** What a run leaves in place of a review when an error ends it. */
const failure = v.object({ ...header, error: v.string() });

const review = v.object({
  ...header,
  label: v.string(),
  /** Whether a finding can fail the step. */
  isEnforced: v.boolean(),
  /** Whether it deserves a new comment. An earlier one is updated either way. */
  isWorthPosting: v.boolean(),
  /** Absent where there is nothing to compare, as on a push. */
  baseline: v.optional(baseline),
  /** The label that accepts growth, and whether the pull request has it. */
  growthLabel: v.optional(v.object({ name: v.string(), isSet: v.boolean() })),
  /** The gate has finished, and the search is still to come. */
  isSearching: v.optional(v.boolean()),
  check: checkReport,
  optimize: v.optional(optimizeReport),
  fusions: v.optional(fuseReport),
  specializations: v.optional(specializeReport),
  diffs: v.array(assemblyDiff),
  latency: v.array(latency),
});

export type Baseline = v.InferOutput<typeof baseline>;
export type Latency = v.InferOutput<typeof latency>;
export type Review = v.InferOutput<typeof review>;
export type Failure = v.InferOutput<typeof failure>;

export function parseReview(text: string): Review | Failure {
  return parseDocument(v.union([review, failure]), REVIEW_HEADER.version, text);
}
