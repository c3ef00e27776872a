// The README's workflow, in a repository that has never run it.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { expect, test } from '@jest/globals';
import { parse } from 'yaml';

import { REPOSITORY } from './support/files';
import type { GitHub } from './support/github';
import { BUILD_COMMAND } from './support/programs';
import type { Project } from './support/project';
import type { StepInputs } from './support/runner';
import { testOnHostKernel, useProject } from './support/workspace';

interface Workflow {
  permissions: GitHub['permissions'];
  jobs: { bpftrim: { steps: { with?: StepInputs }[] } };
}

const read = (file: string): string => fs.readFileSync(path.join(REPOSITORY, file), 'utf8');
const workflow = parse(/^```yaml\n(.*?)^```/ms.exec(read('README.md'))?.[1] ?? '') as Workflow;

let project: Project;
useProject((created) => (project = created));

test('is the example that the linter checks', () => {
  expect(workflow).toEqual(parse(read('examples/workflows/optimize.yml')));
});

testOnHostKernel("gives the gate's comment before the search, and completes it after", async () => {
  const { github } = project;
  project.origin.commit('main', { Makefile: `all:\n\t${BUILD_COMMAND.replaceAll('$', '$$$$')}\n` });
  github.permissions = workflow.permissions;
  Object.assign(project.inputs, { figures: '' }, workflow.jobs.bpftrim.steps.at(-1)?.with);
  Object.assign(project.inputs, { kernels: 'host', 'time-budget': '1' });

  let early = { body: '', hasSearched: true };
  github.fail('issues/create-comment', (perform) => {
    const reply = perform();
    early = { body: github.comments[0]?.body ?? '', hasSearched: fs.existsSync('bpftrim-out/bpftrim.rewrites') };
    return reply;
  });
  const result = await project.onPullRequest(project.propose(9), {}, { build: () => void execFileSync('make') });
  expect(result.exitCode).toBe(1);
  expect(early).toEqual({
    body: expect.stringContaining('### ❌ bpftrim: 1 program is over budget'),
    hasSearched: false,
  });
  expect(early.body).not.toContain('Optimizing would');
  expect(github.comments.map(({ body }) => body)).toEqual([expect.stringMatching(/over budget.*Optimizing would/s)]);
  expect(result.log).toMatch(/^::group::.*^::endgroup::$/ms);
});
