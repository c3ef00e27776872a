// Which commits a run is compared with.

import { type Api, ifAllowed, ifFound } from '../github/client';
import { orWarn } from '../support/log';
import type { BranchEvent, Proposal } from '../workflow/event';
import type { Step } from './step';

const MAX_PAGES = 10;

/** The event's own `base.sha` can lag behind the commit that the test merge really starts from. */
export async function baseCommit({ checkout, api, job }: Step, event: Proposal): Promise<string> {
  if (event.name === 'merge_group') return event.merge_group.base_sha;
  const { head, base } = event.pull_request;
  const [first, second] = (await checkout?.parents()) ?? [];
  if (first && second === head.sha) return first;

  const asked = await orWarn('The base commit is taken from the event', async () => {
    if (!api) return undefined;
    if (checkout?.head === head.sha) {
      // The branch is checked out without a merge, so it holds nothing of the base beyond where the two parted.
      return mergeBase(api, base.sha, head.sha);
    }
    // The commit of this event is the tip of the default branch, and no merge.
    if (event.name === 'pull_request_target') return undefined;
    return (await api.rest.git.getCommit({ ...api.repo, commit_sha: job.sha })).data.parents[0]?.sha;
  });
  return asked ?? base.sha;
}

/** Where a pushed branch left the default one. Nothing if GitHub does not tell. */
export function forkPoint({ api, job }: Step, { repository }: BranchEvent): Promise<string | undefined> {
  return orWarn('Where this branch left the default one is not known', async () => {
    return api && mergeBase(api, repository.default_branch, job.sha);
  });
}

async function mergeBase(api: Api, base: string, head: string): Promise<string> {
  const range = { ...api.repo, basehead: `${base}...${head}`, per_page: 1 };
  return (await api.rest.repos.compareCommitsWithBasehead(range)).data.merge_base_commit.sha;
}

/** A commit's first parent, then that one's, and so on, among the last thousand commits. Throws if GitHub fails. */
export async function* ancestorsOf({ api }: Step, start: string): AsyncGenerator<string> {
  const firstParents = new Map<string, string | undefined>();
  let commit = start;
  for (let page = 1; api && page <= MAX_PAGES; page++) {
    const request = api.rest.repos.listCommits({ ...api.repo, sha: start, per_page: 100, page });
    const reply = await ifAllowed(ifFound(request));
    if (!reply?.data.length) return;
    for (const { sha, parents } of reply.data) firstParents.set(sha, parents[0]?.sha);
    while (firstParents.has(commit)) {
      const parent = firstParents.get(commit);
      if (!parent) return;
      yield (commit = parent);
    }
  }
}
