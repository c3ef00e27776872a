import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import * as core from '@actions/core';

import { findEngine } from './engine';
import { type Api, connect } from './github/client';
import { upload } from './github/storage';
import { hasFailed } from './model/report';
import { offerResult } from './offer';
import { annotate } from './stages/annotations';
import { findBaseline } from './stages/baseline';
import { postEarly, postFailure, postReview } from './stages/comment';
import { Figures } from './stages/figures';
import { check, writeStatsReport } from './stages/gate';
import { readGrowthLabel } from './stages/growth-label';
import { findObjects, findRewriteFiles, usableObjects } from './stages/objects';
import { excuseOldRefusals } from './stages/old-refusals';
import { prepareOutputFolder } from './stages/output-folder';
import { setOutputs, uploadResults, writeSummary } from './stages/publish';
import { relayComments } from './stages/relay';
import { completeReview, reviewOfGate } from './stages/review';
import { search } from './stages/search';
import { refuseBaseAsHead, refuseTargetCheckout } from './stages/self-comparison';
import type { Step } from './stages/step';
import { failureSummary, jobSummary, reportSummary, verdict } from './summary';
import { historySection } from './summary/history';
import { reviewVerdict } from './summary/review';
import { Cancelled, messageOf, succeeds } from './support/errors';
import { Checkout } from './support/git';
import { printable } from './support/text';
import { type Event, isBranchEvent, isPullRequest, readEvent } from './workflow/event';
import { InputError } from './workflow/input-error';
import { type Inputs, kernelFiles, readInputs, text } from './workflow/inputs';
import { describeJob, type Job } from './workflow/job';
import { runUrl } from './workflow/urls';

/** The whole Action. It never throws: a failure is reported to the runner and sets the exit code. */
export async function run(): Promise<void> {
  try {
    const event = readEvent();
    const api = connect(text('github-token'));
    if (event.name === 'workflow_run' && !text('objects')) {
      if (!api) throw new InputError('github-token', 'it is empty, and posting a comment needs it');
      core.setOutput('comment-url', await relayComments(api, event.workflow_run));
    } else {
      await examine(event, readInputs(), api);
    }
  } catch (error) {
    core.setFailed(printable(messageOf(error)));
    await writeSummary(failureSummary(messageOf(error)));
  }
}

async function examine(event: Event, inputs: Inputs, api: Api | undefined): Promise<void> {
  const job = describeJob(event, inputs);
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(process.env.RUNNER_TEMP ?? os.tmpdir(), 'bpftrim-')));
  try {
    const reuse = await findRewriteFiles(inputs.reusePatterns);
    const step = { ...(await prepare(inputs, job, scratch, reuse)), api };
    await (inputs.shard ? searchShard(step, reuse) : judgeAndOptimize(step, reuse));
  } catch (error) {
    if (isPullRequest(event) && inputs.comment !== 'false' && !inputs.shard && !(error instanceof Cancelled)) {
      await postFailure({ api, job, scratch }, event, messageOf(error));
    }
    throw error;
  } finally {
    // A build of the base may leave files that are not ours to remove. The runner empties the folder after the job.
    await succeeds(fs.promises.rm(scratch, { recursive: true, force: true }));
  }
}

async function prepare(inputs: Inputs, job: Job, scratch: string, reuse: string[]): Promise<Step> {
  const objects = usableObjects(await findObjects(inputs.patterns, inputs.outputDir));
  await refuseTargetCheckout(job, objects);
  const checkout = await Checkout.find(['.', path.dirname(objects[0] ?? '.')]);
  const folder = await prepareOutputFolder(inputs.outputDir);
  const kernels = path.join(scratch, 'cache/kernels');
  fs.mkdirSync(kernels, { recursive: true });
  const engine = await findEngine(inputs, objects, scratch, {
    readable: [
      ...objects,
      ...reuse,
      ...inputs.kernels.flatMap(kernelFiles),
      inputs.config,
      inputs.packets,
      ...inputs.maps.map(({ file }) => file),
    ],
    writable: [scratch, folder.path],
    kernels,
    cover: fs.mkdtempSync(path.join(scratch, 'empty-')),
  });
  return { inputs, job, objects, folder, scratch, engine, checkout };
}

/** A shard only searches, and hands its rewrite file to the job that merges. */
async function searchShard(step: Step, reuse: string[]): Promise<void> {
  const { folder, inputs, job } = step;
  const { report } = await search(step, reuse);
  setOutputs(step, report);
  await writeSummary(reportSummary(report));
  await upload(`bpftrim-shard-${inputs.shard.replace('/', '-of-')}-${job.key}`, folder.path, [folder.rewriteFile]);
  core.info(verdict(report));
}

async function judgeAndOptimize(step: Step, reuse: string[]): Promise<void> {
  const { inputs, job } = step;
  const { event } = job;
  const figures = new Figures(step);
  const baseline = await findBaseline(step, figures);
  const growthLabel = await readGrowthLabel(step);
  const measured = await check(step, baseline?.kept?.path, growthLabel?.isSet ?? false);
  await refuseBaseAsHead(step, baseline, measured);
  const history = isBranchEvent(event) ? await figures.keep(event, measured) : [];
  const checked = await excuseOldRefusals(step, figures, measured);
  await annotate(step, checked);

  const gated = reviewOfGate(step, baseline, growthLabel, checked);
  const searches = inputs.timeBudget > 0 || reuse.length > 0;
  const hasComment = isPullRequest(event) && inputs.comment !== 'false';
  if (hasComment && (searches || inputs.packets)) await postEarly(step, event, { ...gated, isSearching: searches });
  const result = searches ? await search(step, reuse, checked) : undefined;
  const report = result?.report ?? (await writeStatsReport(step));
  const review = await completeReview(step, gated, baseline, result);

  setOutputs(step, report, review);
  await writeSummary(jobSummary(review, report, { runUrl: runUrl() }));
  if (history.length > 0) await writeSummary(`\n${historySection(history)}`);
  await uploadResults(step, report, review);
  const mayComment = hasComment && !result?.report.interrupted;
  core.setOutput('comment-url', mayComment ? await postReview(step, event, review) : '');
  const offered = result && isBranchEvent(event) ? await offerResult(step, event, result) : undefined;
  core.setOutput('pull-request-url', offered?.url ?? '');
  if (offered) await writeSummary(`\n${offered.markdown}`);

  core.info(verdict(report));
  if (hasFailed(checked) && review.isEnforced) core.setFailed(reviewVerdict(review));
}
