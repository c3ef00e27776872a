// The label with which a maintainer accepts the growth of a pull request.

import { ifAllowed } from '../github/client';
import type { Review } from '../model/review';
import { note, orWarn } from '../support/log';
import { isProposal, isPullRequest } from '../workflow/event';
import type { Step } from './step';

/** GitHub is asked, since a job that is run again gets its first event, with the labels of that time. */
export async function readGrowthLabel({ inputs, job: { event }, api }: Step): Promise<Review['growthLabel']> {
  const name = inputs.growthLabel;
  if (!name || !isProposal(event)) return undefined;
  // A queue's branch is gh-readonly-queue/BASE/pr-NUMBER-COMMIT.
  const number = isPullRequest(event)
    ? event.pull_request.number
    : Number(/\/pr-(\d+)-\w+$/.exec(process.env.GITHUB_REF ?? '')?.[1]);
  const current = await orWarn(`Whether the label "${name}" is set now cannot be asked`, async () => {
    if (!api || !number) return undefined;
    const reply = await ifAllowed(api.rest.pulls.get({ ...api.repo, pull_number: number }));
    if (!reply) note(`To ask for the label "${name}", the job needs "pull-requests: read".`);
    return reply?.data.labels;
  });
  const labels = current ?? (isPullRequest(event) ? event.pull_request.labels : []);
  return { name, isSet: labels.some((label) => label.name.toLowerCase() === name.toLowerCase()) };
}
