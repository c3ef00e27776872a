// Whether this run may offer its result in the bot's pull request.

import * as core from '@actions/core';

import { type Api, isForbidden } from '../github/client';
import type { Search } from '../stages/search';
import type { Step } from '../stages/step';
import { OUTCOMES } from '../summary/outcome';
import { messageOf } from '../support/errors';
import { orWarn } from '../support/log';
import type { BranchEvent } from '../workflow/event';
import { DEFAULTS } from '../workflow/inputs';
import { prepareOffer } from './contents';
import { type Delivered, Delivery } from './delivery';

/** Does nothing off the default branch. What goes wrong here never fails the step. */
export async function offerResult(step: Step, event: BranchEvent, search: Search): Promise<Delivered | undefined> {
  const { api, inputs } = step;
  const isDefaultBranch = process.env.GITHUB_REF === `refs/heads/${event.repository.default_branch}`;
  if (!api || !isDefaultBranch || inputs.deliver === 'artifact' || search.report.interrupted) return undefined;
  const outcome = await orWarn('The pull request was not brought up to date', () => deliver(step, api, event, search));
  if (outcome?.notice) core.notice(outcome.notice);
  return outcome;
}

async function deliver(step: Step, api: Api, event: BranchEvent, search: Search): Promise<Delivered> {
  const { checkout, job } = step;
  if (mayShareFiles(step)) return OUTCOMES.sharedFiles();
  if (checkout?.head !== job.sha) throw new Error('the workspace is no git checkout of the pushed commit');
  try {
    return await new Delivery(step, api, event, await prepareOffer(step, checkout, search)).run();
  } catch (error) {
    if (!isForbidden(error)) throw error;
    return OUTCOMES.forbidden(messageOf(error));
  }
}

/** A cell cannot see the inputs of the others. It takes a folder that is named after it, or a key, to be its own. */
function mayShareFiles({ inputs: { key, outputDir }, job: { matrix } }: Step): boolean {
  const hasOwnFolder =
    outputDir !== DEFAULTS['output-dir'] && matrix.some((value) => value && outputDir.includes(value));
  return matrix.length > 0 && !hasOwnFolder && !key;
}
