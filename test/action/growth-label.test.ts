import { expect, test } from '@jest/globals';

import type { Project } from './support/project';
import { useProject } from './support/workspace';

let project: Project;
useProject((created) => {
  project = created;
  project.inputs['max-instructions'] = '+1';
});

test('accepts growth, in the merge queue too, and the comment says so', async () => {
  await project.onPush();
  const pull = project.propose();
  pull.labels.push('Accept-Growth');
  expect(await project.onPullRequest(pull)).toMatchObject({ exitCode: 0, outputs: { verdict: 'pass' } });
  expect(project.github.comments[0]?.body).toMatch(/^### .*accepted.*`accept-growth`/ms);
  expect(project.github.comments[0]?.body).not.toContain('within budget');
  expect((await project.onMergeGroup(pull)).exitCode).toBe(0);
});

test('lifts no fixed limit, and counts only under its configured name', async () => {
  await project.onPush();
  const pull = project.propose();
  pull.labels.push('accept-growth');
  for (const inputs of [{ 'max-instructions': '+1 15' }, { 'growth-label': 'none' }, { 'growth-label': 'bigger' }])
    expect((await project.onPullRequest(pull, { comment: 'false', ...inputs })).exitCode).toBe(1);
});

test('a job that is run again goes by the labels of now', async () => {
  await project.onPush();
  const pull = project.propose();
  project.inputs.comment = 'false';
  expect((await project.onPullRequest(pull, {}, { staleLabels: ['accept-growth'] })).exitCode).toBe(1);
  pull.labels.push('accept-growth');
  expect((await project.onPullRequest(pull, {}, { staleLabels: [] })).exitCode).toBe(0);
});
