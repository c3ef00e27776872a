// What a merge request's pipeline says through its variables, and the review that its jobs' reports make.

import fs from 'node:fs';
import path from 'node:path';

import * as v from 'valibot';

import { readReport } from '../model/report';
import { type Review, REVIEW_HEADER } from '../model/review';
import { readAssemblyDiffs } from '../model/rewrite-file';
import { commitId } from '../workflow/event';
import { jobKey } from '../workflow/job';

/** Where the templates' jobs leave their results. */
export const RESULTS = 'bpftrim-out';

const NO_BASELINE = 'The job bpftrim-baseline got no report from the target branch, and its log says why';

const number = v.pipe(v.string(), v.digits());
const text = v.optional(v.string(), '');
const variables = v.object({
  CI_API_V4_URL: v.pipe(v.string(), v.url()),
  CI_MERGE_REQUEST_PROJECT_ID: number,
  CI_MERGE_REQUEST_IID: number,
  CI_MERGE_REQUEST_LABELS: text,
  /** Set only where the pipeline's own commit is a merge. */
  CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: v.optional(v.union([v.literal(''), commitId]), ''),
  CI_COMMIT_SHA: commitId,
  CI_JOB_URL: text,
  BPFTRIM_NOTE_TOKEN: text,
  BPFTRIM_NOTE_KEY: jobKey,
  BPFTRIM_GROWTH_LABEL: text,
});

export interface Pipeline {
  apiUrl: string;
  /** Its path in the API. */
  mergeRequest: string;
  /** The head of the merge request that the pipeline is for. */
  commit: string;
  jobUrl: string;
  token: string;
  key: string;
  growthLabel: Review['growthLabel'];
}

export function readPipeline(): Pipeline {
  const result = v.safeParse(variables, process.env, { abortEarly: true });
  if (!result.success) {
    const name = v.getDotPath(result.issues[0]) ?? '';
    throw new Error(
      name === 'BPFTRIM_NOTE_KEY'
        ? 'the input note-key must be up to 80 lower-case letters, digits and hyphens, such as clang-19'
        : `the variable ${name} is not as GitLab sets it in a merge request's pipeline`,
    );
  }
  const env = result.output;
  const label = env.BPFTRIM_GROWTH_LABEL;
  return {
    apiUrl: env.CI_API_V4_URL,
    mergeRequest: `projects/${env.CI_MERGE_REQUEST_PROJECT_ID}/merge_requests/${env.CI_MERGE_REQUEST_IID}`,
    commit: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA,
    jobUrl: env.CI_JOB_URL,
    token: env.BPFTRIM_NOTE_TOKEN.trim(),
    key: env.BPFTRIM_NOTE_KEY,
    growthLabel:
      label && label !== 'none'
        ? { name: label, isSet: env.CI_MERGE_REQUEST_LABELS.split(',').includes(label) }
        : undefined,
  };
}

/** Nothing if the gate left no report. A search that failed only leaves its part out. */
export async function readReview({ key, growthLabel }: Pipeline, isSearching: boolean): Promise<Review | undefined> {
  const reportOf = async <Command extends 'check' | 'optimize' | 'fuse' | 'specialize'>(command: Command) => {
    const file = path.join(RESULTS, `${command}.json`);
    return fs.existsSync(file) && (command === 'check' || !isSearching) ? readReport(command, file) : undefined;
  };
  const check = await reportOf('check');
  if (!check) return undefined;
  const optimize = await reportOf('optimize');
  return {
    ...REVIEW_HEADER,
    key,
    label: key,
    isEnforced: true,
    isWorthPosting: true,
    isSearching,
    baseline: check.base ? { source: 'saved' } : { source: 'none', problem: NO_BASELINE },
    growthLabel,
    check,
    optimize,
    fusions: await reportOf('fuse'),
    specializations: await reportOf('specialize'),
    diffs: optimize ? readAssemblyDiffs(path.join(RESULTS, 'bpftrim.rewrites'), optimize) : [],
    latency: [],
  };
}
