// What the runner says about the job.

import * as core from '@actions/core';
import * as v from 'valibot';

import { digestOf } from '../support/digest';
import type { Event } from './event';
import type { Inputs } from './inputs';

export const jobKey = v.pipe(v.string(), v.regex(/^[a-z0-9][a-z0-9-]{0,79}$/));

export interface Job {
  event: Event;
  /** The commit that the event is about. For a pull request, that is its test merge, but under `pull_request_target` the default branch. */
  sha: string;
  /** Names this step's comment, branch, artifact and cache entries. */
  key: string;
  /** The same for people. */
  label: string;
  /** The values of the job's matrix. */
  matrix: string[];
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
