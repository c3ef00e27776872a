// The title, labels, reviewers and draft state of the bot's pull request.

import { expect, test } from '@jest/globals';

import { FAULTS, type GitHub } from './support/github';
import { botPull } from './support/offers';
import type { Project } from './support/project';
import { useProject } from './support/workspace';

let project: Project;
let github: GitHub;
useProject((created) => {
  ({ github } = project = created);
  github.collaborators = ['one', 'data-plane'];
  Object.assign(project.inputs, { 'time-budget': '1', deliver: 'rewrite-file', draft: 'true' });
});

const pullWrites = (): string[] => github.writes.filter((operation) => !operation.startsWith('git/'));

test("it gets them once, and a maintainer's changes stay", async () => {
  Object.assign(project.inputs, {
    title: 'bpf: {gains}',
    labels: 'bpf, needs review',
    reviewers: 'one owner/data-plane',
  });
  expect((await project.onPush()).commands).toEqual([]);
  const pull = botPull(project);
  expect(pull).toMatchObject({
    title: expect.stringMatching(/^bpf: make the BPF programs [\d.]+% smaller$/),
    draft: true,
    labels: ['bpf', 'needs review'],
    reviewers: ['one', 'data-plane'],
  });
  expect(project.origin.git('log', '-1', '--format=%s', pull.branch)).toBe(pull.title);
  await project.onPush();
  expect(github.writes).toEqual([]);

  const own = { title: 'My title', draft: false, reviewers: [] };
  Object.assign(pull, { ...own, labels: ['bpf'] });
  project.changeFilter('main', 3);
  await project.onPush({ labels: 'BPF, needs review, new' });
  expect(pullWrites()).toEqual(['pulls/update', 'issues/add-labels']);
  expect(pull).toMatchObject({ ...own, labels: ['bpf', 'new'] });
});

test('what GitHub refuses costs a warning each, and the next run makes up for what it can', async () => {
  Object.assign(project.inputs, { labels: 'bpf', reviewers: 'stranger one' });
  github.allowsDrafts = false;
  github.fail('issues/add-labels', FAULTS.unprocessable);
  expect(await project.onPush()).toMatchObject({
    exitCode: 0,
    outputs: { 'pull-request-url': `${github.page}/pull/1` },
    commands: [
      expect.stringMatching(/^::warning::.*"draft" is ignored/),
      expect.stringMatching(/^::warning::.*"labels"/),
      expect.stringMatching(/^::warning::No review was requested from stranger: .*collaborators/),
    ],
  });
  expect(botPull(project)).toMatchObject({ draft: false, labels: [], reviewers: ['one'] });

  await project.onPush({ reviewers: 'one' });
  expect(github.writes).toEqual(['issues/add-labels']);
});
