// What has happened to a pull request, from its events.

import type { Api } from './client';

/** The fields that the Action reads. Each kind of event has only its own. */
export interface PullEvent {
  event?: string;
  commit_id?: string | null;
  label?: { name: string };
  requested_reviewer?: { login: string };
  requested_team?: { slug: string };
}

/** The oldest comes first. */
export function eventsOf(api: Api, pullRequest: number): Promise<PullEvent[]> {
  return api.paginate(api.rest.issues.listEvents, { ...api.repo, issue_number: pullRequest, per_page: 100 });
}

/** The commit with which it reached its base, be that by a merge, a squash or a rebase. */
export async function mergeCommitOf(api: Api, pullRequest: number): Promise<string | undefined> {
  return (await eventsOf(api, pullRequest)).find(({ event }) => event === 'merged')?.commit_id ?? undefined;
}
