// The pull request of the bot's branch: its text, and what that records for later runs.

import { type Api, isRefused, lookingFirst, ONCE } from '../github/client';
import { digestOf } from '../support/digest';
import { warn } from '../support/log';

/** The offer's fingerprint, its cost, and how many loads it rescues, if any. */
const OFFER_MARKER = /^<!-- bpftrim-offer 1 (\w+) (\d+)(?: (\d+))? -->/;
/** A digest of the title that the bot last wanted. */
const TITLE_MARKER = /^<!-- bpftrim-title (\w+) -->/m;

export type PullRequest = Awaited<ReturnType<Api['rest']['pulls']['list']>>['data'][number];

/** What a later run needs to know of an offer. */
export interface Standing {
  fingerprint: string;
  cost: number;
  rescuedLoads: number;
}

interface Proposal extends Standing {
  head: string;
  base: string;
  title: string;
  text: string;
  /** Counts only for a new pull request. */
  isDraft: boolean;
}

/** Of the branch. `latest` is the open one, else the newest. */
export async function findPullRequests(
  api: Api,
  branch: string,
): Promise<{ latest?: PullRequest; lastMerged?: PullRequest }> {
  const head = `${api.repo.owner}:${branch}`;
  const { data } = await api.rest.pulls.list({ ...api.repo, head, state: 'all', per_page: 100 });
  return {
    latest: data.find(({ state }) => state === 'open') ?? data[0],
    lastMerged: data.find(({ merged_at }) => merged_at),
  };
}

export function standingOf({ body }: PullRequest): Standing | undefined {
  const [, fingerprint, cost, rescued = 0] = OFFER_MARKER.exec(body ?? '') ?? [];
  return fingerprint ? { fingerprint, cost: Number(cost), rescuedLoads: Number(rescued) } : undefined;
}

/** Opens the pull request, or updates the open one. */
export async function putPullRequest(api: Api, proposal: Proposal): Promise<Pick<PullRequest, 'number' | 'html_url'>> {
  const { head, base, title, fingerprint, cost, rescuedLoads } = proposal;
  const body = [
    `<!-- bpftrim-offer 1 ${fingerprint} ${cost}${rescuedLoads > 0 ? ` ${rescuedLoads}` : ''} -->`,
    `<!-- bpftrim-title ${digestOf(title)} -->`,
    proposal.text,
  ].join('\n');
  const put = (draft: boolean): ReturnType<typeof putPullRequest> =>
    lookingFirst(async () => {
      const { latest } = await findPullRequests(api, head);
      if (latest?.state !== 'open')
        return (await api.rest.pulls.create({ ...api.repo, head, base, title, body, draft, ...ONCE })).data;
      if (latest.body !== body) {
        const content = isRetitled(latest) ? { body } : { title, body };
        await api.rest.pulls.update({ ...api.repo, pull_number: latest.number, ...content });
      }
      return latest;
    });
  try {
    return await put(proposal.isDraft);
  } catch (error) {
    if (!proposal.isDraft || !isRefused(error, /draft/i)) throw error;
    warn('This repository has no draft pull requests, so "draft" is ignored.');
    return put(false);
  }
}

/** Whether a person has given it a title of their own, which then stays. */
function isRetitled({ title, body }: PullRequest): boolean {
  const [, own] = TITLE_MARKER.exec(body ?? '') ?? [];
  return own !== undefined && own !== digestOf(title);
}
