// The comment on a pull request. Where this run may not write it, it leaves what it would say for `relay.ts`.

import fs from 'node:fs';
import path from 'node:path';

import * as core from '@actions/core';

import { type Api, isForbidden } from '../github/client';
import { type Comment, COMMENT_BYTES, putComment } from '../github/comment';
import { upload } from '../github/storage';
import { type Failure, type Review, REVIEW_ARTIFACT_PREFIX, REVIEW_FILE, REVIEW_HEADER } from '../model/review';
import { failureSummary } from '../summary';
import { commentPage } from '../summary/comment';
import type { ReviewOrigin } from '../summary/review';
import { digestOf } from '../support/digest';
import { messageOf, succeeds } from '../support/errors';
import { warn } from '../support/log';
import type { PullRequestEvent } from '../workflow/event';
import { isEnterpriseServer } from '../workflow/server';
import { runUrl } from '../workflow/urls';
import type { Step } from './step';

type Draft = Omit<Comment, 'pullRequest'>;

export function reviewComment(review: Review, origin: ReviewOrigin): Draft {
  return {
    key: review.key,
    markdown: commentPage(review, origin, COMMENT_BYTES),
    mayCreate: review.isWorthPosting,
    gate: digestOf(review.check, review.baseline, review.growthLabel, review.isEnforced, origin.commit),
  };
}

export function failureComment({ key, error }: Failure): Draft {
  return { key, markdown: failureSummary(error), mayCreate: false };
}

/** Returns the comment's address, or nothing. A comment that cannot be written never fails the step. */
export async function postReview(step: Step, event: PullRequestEvent, review: Review): Promise<string> {
  if (!step.api) return '';
  const comment = reviewComment(review, { commit: event.pull_request.head.sha, runUrl: runUrl() });
  try {
    return await commentOnHead(step.api, event, comment);
  } catch (error) {
    if (isForbidden(error)) {
      core.notice(
        'The token may not comment, so the result is in the job summary. A comment takes "pull-requests: write"' +
          (isEnterpriseServer() ? '.' : ', and for a fork a second workflow on workflow_run.'),
      );
    } else {
      warn(`The comment was not written: ${messageOf(error)}`);
    }
    await leaveForRelay(step.scratch, event, review);
    return '';
  }
}

/** The gate's verdict, while the search runs. `postReview` follows, and says what went wrong if anything does. */
export async function postEarly({ api }: Step, event: PullRequestEvent, review: Review): Promise<void> {
  const comment = reviewComment(review, { commit: event.pull_request.head.sha, runUrl: runUrl() });
  if (api) await succeeds(commentOnHead(api, event, { ...comment, isEarly: true }));
}

/** The comment of an earlier run must not go on saying that all is well. */
export async function postFailure(
  { api, job: { key }, scratch }: Pick<Step, 'api' | 'job' | 'scratch'>,
  event: PullRequestEvent,
  error: string,
): Promise<void> {
  const failure = { ...REVIEW_HEADER, key, error };
  if (!api || (await succeeds(commentOnHead(api, event, failureComment(failure))))) return;
  await succeeds(leaveForRelay(scratch, event, failure));
}

async function leaveForRelay(scratch: string, event: PullRequestEvent, content: Review | Failure): Promise<void> {
  const file = path.join(scratch, REVIEW_FILE);
  fs.writeFileSync(file, JSON.stringify({ ...content, pullRequest: event.pull_request.number }));
  await upload(REVIEW_ARTIFACT_PREFIX + content.key, scratch, [file]);
}

/** Runs can end out of order, and that of an earlier commit must not have the last word. */
async function commentOnHead(
  api: Api,
  { pull_request: { number, head } }: PullRequestEvent,
  comment: Draft,
): Promise<string> {
  const { data } = await api.rest.pulls.get({ ...api.repo, pull_number: number });
  if (data.head.sha === head.sha) return putComment(api, { ...comment, pullRequest: number });
  core.info('The pull request has a later commit, whose run will comment.');
  return '';
}
