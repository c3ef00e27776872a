// The comment for a run whose token could not write it, such as a fork's. That run's author controls its artifacts, so
// they are read in memory, within bounds, and only as data. GitHub says which pull requests can be meant, and the
// artifact only chooses among those.

import * as core from '@actions/core';
import { strFromU8, unzipSync } from 'fflate';

import type { Api } from '../github/client';
import { putComment } from '../github/comment';
import { type Failure, parseReview, type Review, REVIEW_ARTIFACT_PREFIX, REVIEW_FILE } from '../model/review';
import { orWarn } from '../support/log';
import type { WorkflowRun } from '../workflow/event';
import { runUrl } from '../workflow/urls';
import { failureComment, reviewComment } from './comment';

const MAX_COMMENTS = 20;
const MAX_REVIEW_BYTES = 32 * 1024 * 1024;

/** Returns the address of the last comment, or nothing. */
export async function relayComments(api: Api, run: WorkflowRun): Promise<string> {
  const artifacts = run.event === 'pull_request' ? await reviewArtifacts(api, run) : [];
  const pullRequests = artifacts.length > 0 ? await pullRequestsOf(api, run) : [];
  if (pullRequests.length === 0) {
    core.info(artifacts.length > 0 ? 'No open pull request is at that commit.' : 'That run left no comment to post.');
    return '';
  }

  let address = '';
  for (const artifact of artifacts) {
    const review = await orWarn(`The artifact ${artifact.name} cannot be used`, () => download(api, artifact));
    if (!review) continue;
    const origin = { commit: run.head_sha, runUrl: runUrl(String(run.id)), isRelayed: true };
    const comment = 'error' in review ? failureComment(review) : reviewComment(review, origin);
    for (const pullRequest of pullRequests.filter((number) => number === (review.pullRequest ?? number))) {
      address = await putComment(api, { ...comment, pullRequest });
    }
  }
  return address;
}

interface Artifact {
  id: number;
  name: string;
  size_in_bytes: number;
}

/** The newest of each name, since every attempt of a run leaves its own. */
async function reviewArtifacts(api: Api, run: WorkflowRun): Promise<Artifact[]> {
  const query = { ...api.repo, run_id: run.id, per_page: 100 };
  const reviews = (await api.paginate(api.rest.actions.listWorkflowRunArtifacts, query))
    .filter(({ name, expired }) => name.startsWith(REVIEW_ARTIFACT_PREFIX) && !expired)
    .sort((a, b) => a.id - b.id);
  const newest = [...new Map(reviews.map((artifact) => [artifact.name, artifact])).values()];
  if (newest.length > MAX_COMMENTS) core.warning(`Only ${MAX_COMMENTS} of ${newest.length} comments are posted.`);
  return newest.slice(0, MAX_COMMENTS);
}

/** For a fork, the event lists none. */
async function pullRequestsOf(
  api: Api,
  { head_repository: source, head_branch, head_sha }: WorkflowRun,
): Promise<number[]> {
  if (!source || !head_branch) return [];
  const query = { ...api.repo, state: 'open', head: `${source.owner.login}:${head_branch}`, per_page: 100 } as const;
  return (await api.paginate(api.rest.pulls.list, query))
    .filter(
      ({ head }) => head.sha === head_sha && (head.repo as typeof head.repo | null)?.full_name === source.full_name,
    )
    .map(({ number }) => number);
}

async function download(api: Api, artifact: Artifact): Promise<Review | Failure> {
  if (artifact.size_in_bytes > MAX_REVIEW_BYTES) throw new Error('it is too large');
  const request = { ...api.repo, artifact_id: artifact.id, archive_format: 'zip' };
  const zip = new Uint8Array((await api.rest.actions.downloadArtifact(request)).data as ArrayBuffer);
  let matches = 0;
  const { [REVIEW_FILE]: content } = unzipSync(zip, {
    filter: ({ name, originalSize }) => name === REVIEW_FILE && originalSize <= MAX_REVIEW_BYTES && ++matches === 1,
  });
  if (!content) throw new Error(`it has no ${REVIEW_FILE} of a readable size`);
  return parseReview(strFromU8(content));
}
