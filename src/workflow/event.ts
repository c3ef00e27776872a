// The event that started the job.

import fs from 'node:fs';

import * as v from 'valibot';

export const commitId = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/));

const repository = v.object({ default_branch: v.string(), clone_url: v.string() });
const commit = v.object({ sha: commitId });

const eventSchema = v.variant('name', [
  v.object({
    name: v.picklist(['pull_request', 'pull_request_target']),
    repository,
    pull_request: v.object({
      number: v.number(),
      head: commit,
      base: v.object({ sha: commitId, ref: v.optional(v.string()) }),
      merged: v.nullish(v.boolean()),
      labels: v.optional(v.array(v.object({ name: v.string() })), []),
    }),
  }),
  v.object({ name: v.literal('merge_group'), repository, merge_group: v.object({ base_sha: commitId }) }),
  v.object({
    name: v.picklist(['push', 'schedule', 'workflow_dispatch']),
    repository,
    /** Where the branch was before a push. Zeros if it is new. */
    before: v.optional(commitId),
  }),
  v.object({
    name: v.literal('workflow_run'),
    workflow_run: v.object({
      id: v.number(),
      event: v.string(),
      head_sha: commitId,
      head_branch: v.nullable(v.string()),
      head_repository: v.nullable(v.object({ full_name: v.string(), owner: v.object({ login: v.string() }) })),
    }),
  }),
]);

export type Event = v.InferOutput<typeof eventSchema> | { name: 'other' };
export type PullRequestEvent = Extract<Event, { pull_request: object }>;
export type WorkflowRun = Extract<Event, { name: 'workflow_run' }>['workflow_run'];
/** The events that propose a change, and so have a base. */
export type Proposal = PullRequestEvent | Extract<Event, { name: 'merge_group' }>;
/** The events that run on a branch as it stands. */
export type BranchEvent = Extract<Event, { name: 'push' | 'schedule' | 'workflow_dispatch' }>;

export function readEvent(): Event {
  const { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: file } = process.env;
  if (!file || !fs.existsSync(file)) return { name: 'other' };
  const parsed = v.safeParse(eventSchema, { ...(JSON.parse(fs.readFileSync(file, 'utf8')) as object), name });
  return parsed.success ? parsed.output : { name: 'other' };
}

export function isPullRequest(event: Event): event is PullRequestEvent {
  return event.name === 'pull_request' || event.name === 'pull_request_target';
}

export function isProposal(event: Event): event is Proposal {
  return isPullRequest(event) || event.name === 'merge_group';
}

export function isBranchEvent(event: Event): event is BranchEvent {
  return event.name === 'push' || event.name === 'schedule' || event.name === 'workflow_dispatch';
}
