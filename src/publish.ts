// Where results go: the step's outputs, the job summary, the artifact and the comment.

import fs from 'node:fs';
import path from 'node:path';

import * as core from '@actions/core';

import type { DeclaredReports } from './declared';
import { messageOf } from './errors';
import { checkFile, isBlocking } from './gate';
import { type Api, isForbidden } from './github/client';
import { type Comment, COMMENT_BYTES, putComment } from './github/comment';
import { upload } from './github/storage';
import { type Event, runUrl } from './job';
import { orWarn } from './log';
import { succeeds } from './process';
import { programsOf, type Report, totalSlots } from './report';
import { type Failure, type Review, REVIEW_ARTIFACT_PREFIX, REVIEW_FILE, REVIEW_HEADER } from './review';
import type { Step } from './step';
import { failureSummary, reportSummary } from './summary';
import { fusionSection } from './summary/fusion';
import { blocks } from './summary/markdown';
import { reviewPage } from './summary/review';
import { specializationSection } from './summary/specialization';
import { printable } from './text';

const SUMMARY_BYTES = 1000 * 1024;
/** Where the gate shares the summary with the search and the pull request. */
const GATE_BYTES = 40 * 1024;
const DECLARED_BYTES = 20 * 1024;

type PullRequestEvent = Extract<Event, { name: 'pull_request' }>;

export function setOutputs({ folder }: Step, report: Report, review?: Review): void {
  const { before, after } = totalSlots(report);
  core.setOutput('output-dir', folder.path);
  core.setOutput('report-file', folder.reportFile);
  core.setOutput('rewrite-file', report.command === 'optimize' ? folder.rewriteFile : '');
  core.setOutput('slots-before', before);
  core.setOutput('slots-after', after);
  core.setOutput('slots-base', review?.check.base?.slots ?? '');
  core.setOutput('verdict', review ? (review.check.findings.some(isBlocking) ? 'fail' : 'pass') : '');
}

/** For a proposed change the review. Else the engine's report, after the gate if that has something to say. */
export function summaryOf(review: Review, report: Report): string {
  const origin = { runUrl: runUrl() };
  if (review.baseline) return reviewPage(review, origin, SUMMARY_BYTES);
  const { findings, objects } = review.check;
  const isGated = findings.some(isBlocking) || programsOf(objects).some(({ budgets }) => budgets.length > 0);
  return blocks(
    isGated
      ? reviewPage({ ...review, fusions: undefined, specializations: undefined, diffs: [] }, origin, GATE_BYTES)
      : '',
    reportSummary(report),
    fusionSection(review.fusions, DECLARED_BYTES),
    specializationSection(review.specializations, DECLARED_BYTES),
  );
}

/** The results stand without a summary, so a runner that takes none does not fail the step. */
export async function writeSummary(markdown: string): Promise<void> {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (file) await orWarn('The job summary cannot be written', () => fs.promises.appendFile(file, `${markdown}\n`));
}

/** Uploads what this run wrote, and not whatever else lies in the output folder. */
export async function uploadResults(
  step: Step,
  report: Report,
  { fusions, specializations }: DeclaredReports,
): Promise<void> {
  const { folder, scratch, job } = step;
  const results =
    report.command === 'optimize' ? [folder.rewriteFile, ...report.objects.map(({ output }) => output)] : [];
  if (fusions) results.push(folder.fusionFile, ...fusions.fusions.flatMap(({ files }) => files));
  if (specializations)
    results.push(folder.specializationFile, ...specializations.specializations.map(({ output }) => output));
  const root = path.join(scratch, 'artifact');
  const stage = (file: string, from: string): string => {
    // An artifact may hold no name that Windows forbids.
    const copy = path.join(root, path.relative(from, file).replace(/[":<>|*?\r\n]/g, '_'));
    fs.cpSync(file, copy, { dereference: true });
    return copy;
  };
  const files = [
    ...[folder.reportFile, ...results].map((file) => stage(file, folder.path)),
    stage(checkFile(step), scratch),
  ];
  await upload(`bpftrim-results-${job.key}`, root, files);
}

/** Returns the comment's address, or nothing. A comment that cannot be written never fails the step. */
export async function postReview(step: Step, event: PullRequestEvent, review: Review): Promise<string> {
  if (!step.api) return '';
  const markdown = reviewPage(review, { commit: event.pull_request.head.sha, runUrl: runUrl() }, COMMENT_BYTES);
  try {
    return await commentOnHead(step.api, event, { key: review.key, markdown, mayCreate: review.isWorthPosting });
  } catch (error) {
    if (isForbidden(error)) {
      core.notice(
        'The token may not comment, so the result is in the job summary. A comment takes "pull-requests: write", ' +
          'and for a fork a second workflow on workflow_run.',
      );
    } else {
      core.warning(printable(`The comment was not written: ${messageOf(error)}`));
    }
    await leaveForRelay(step.scratch, event, review);
    return '';
  }
}

/** The comment of an earlier run must not go on saying that all is well. */
export async function postFailure(
  { api, job: { key }, scratch }: Pick<Step, 'api' | 'job' | 'scratch'>,
  event: PullRequestEvent,
  error: string,
): Promise<void> {
  if (!api || (await succeeds(commentOnHead(api, event, { key, markdown: failureSummary(error), mayCreate: false }))))
    return;
  await succeeds(leaveForRelay(scratch, event, { ...REVIEW_HEADER, key, error }));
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
  comment: Omit<Comment, 'pullRequest'>,
): Promise<string> {
  const { data } = await api.rest.pulls.get({ ...api.repo, pull_number: number });
  if (data.head.sha === head.sha) return putComment(api, { ...comment, pullRequest: number });
  core.info('The pull request has a later commit, whose run will comment.');
  return '';
}
