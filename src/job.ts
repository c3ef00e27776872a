// What the runner says about the job and the event that started it.

import fs from 'node:fs';

import * as core from '@actions/core';
import * as v from 'valibot';

import type { Inputs } from './inputs';
import { digestOf } from './text';

export const commitId = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/));
export const jobKey = v.pipe(v.string(), v.regex(/^[a-z0-9][a-z0-9-]{0,79}$/));

const repository = v.object({ default_branch: v.string(), clone_url: v.string() });
const commit = v.object({ sha: commitId });

const eventSchema = v.variant('name', [
  v.object({
    name: v.literal('pull_request'),
    repository,
    pull_request: v.object({ number: v.number(), head: commit, base: commit }),
  }),
  v.object({ name: v.literal('merge_group'), repository, merge_group: v.object({ base_sha: commitId }) }),
  v.object({ name: v.picklist(['push', 'schedule', 'workflow_dispatch']), repository }),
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
/** The events that propose a change, and so have a base. */
export type Proposal = Extract<Event, { name: 'pull_request' | 'merge_group' }>;
/** The events that run on a branch as it stands. */
export type BranchEvent = Extract<Event, { name: 'push' | 'schedule' | 'workflow_dispatch' }>;

export interface Job {
  event: Event;
  /** The commit that the event is about. For a pull request, that is its test merge. */
  sha: string;
  /** Names this step's comment, branch, artifact and cache entries. */
  key: string;
  /** The same for people. */
  label: string;
  /** The values of the job's matrix. */
  matrix: string[];
}

export function readEvent(): Event {
  const { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: file } = process.env;
  if (!file || !fs.existsSync(file)) return { name: 'other' };
  const parsed = v.safeParse(eventSchema, { ...(JSON.parse(fs.readFileSync(file, 'utf8')) as object), name });
  return parsed.success ? parsed.output : { name: 'other' };
}

export function describeJob(event: Event, inputs: Inputs): Job {
  const { GITHUB_WORKFLOW: workflow, GITHUB_JOB: job = 'job', GITHUB_SHA: sha = '' } = process.env;
  const matrix = matrixValues();
  const label = inputs.key || [job, ...matrix].join(', ');
  const words =
    label
      .toLowerCase()
      .slice(0, 60)
      .match(/[a-z0-9]+/g) ?? [];
  // Two calls of a reusable workflow have the same workflow and job, so only their inputs tell them apart.
  const { key, outputDir, patterns, kernels, config } = inputs;
  const identity = key ? digestOf(key) : digestOf(workflow, job, matrix, outputDir, patterns, kernels, config);
  return { event, sha, key: [...words, identity.slice(0, 6)].join('-'), label, matrix };
}

export function isProposal(event: Event): event is Proposal {
  return event.name === 'pull_request' || event.name === 'merge_group';
}

export function isBranchEvent(event: Event): event is BranchEvent {
  return event.name === 'push' || event.name === 'schedule' || event.name === 'workflow_dispatch';
}

/** The address of a page of this repository, or nothing outside GitHub. */
export function repositoryUrl(page: string): string {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  return server && name ? `${server}/${name}/${page}` : '';
}

export function runUrl(id = process.env.GITHUB_RUN_ID): string {
  return id ? repositoryUrl(`actions/runs/${id}`) : '';
}

/** No variable holds the matrix, so action.yml passes it as the default of an input. */
function matrixValues(): string[] {
  const leaves = (value: unknown): string[] => {
    if (typeof value === 'object') return Object.values(value ?? {}).flatMap(leaves);
    return [typeof value === 'string' ? value : JSON.stringify(value)];
  };
  const text = core.getInput('matrix');
  try {
    return leaves(JSON.parse(text || 'null'));
  } catch {
    return [text];
  }
}
