import { expect } from '@jest/globals';

import { FAULTS } from './support/github';
import { BUILD_COMMAND, UNSAFE_READ } from './support/programs';
import type { Project } from './support/project';
import { testOnHostKernel, useProject } from './support/workspace';

let project: Project;
useProject((created) => {
  project = created;
  project.inputs = { ...project.inputs, kernels: 'host', 'max-instructions': '400' };
});

testOnHostKernel('a refusal fails the push that brings it, and neither the next nor another pull request', async () => {
  project.inputs.figures = '';
  await project.onPush();
  const broken = project.changeFilter('main', 2, UNSAFE_READ);
  expect((await project.onPush()).exitCode).toBe(1);
  expect((await project.onPush()).exitCode).toBe(1);
  project.github.storage.evict();
  project.origin.commit('main', { README: 'later' });
  expect(await project.onPush()).toMatchObject({
    exitCode: 0,
    commands: [expect.stringMatching(new RegExp(`^::warning .*refused on host, as at ${broken.slice(0, 7)}`))],
    outputs: { verdict: 'pass' },
  });
  project.origin.commit('topic', { README: 'unrelated' });
  expect((await project.onPullRequest(project.github.addPull({ branch: 'topic' }))).exitCode).toBe(0);
});

testOnHostKernel('a refusal at the first push fails only a strict gate', async () => {
  project.changeFilter('main', 2, UNSAFE_READ);
  expect((await project.onPush()).exitCode).toBe(0);
  expect((await project.onPush({ gate: 'strict' })).exitCode).toBe(1);
});

testOnHostKernel('a push answers for all of its commits, and builds what is not stored', async () => {
  project.inputs['base-command'] = BUILD_COMMAND;
  const before = project.main;
  project.changeFilter('main', 2, UNSAFE_READ);
  project.origin.commit('main', { README: 'later' });
  expect((await project.onPush({}, { before })).exitCode).toBe(1);
  expect((await project.onPush({ gate: 'strict' })).exitCode).toBe(0);
});

testOnHostKernel("a topic branch is excused the default branch's refusals, and never its own", async () => {
  await project.onPush();
  project.changeFilter('topic', 2, UNSAFE_READ);
  expect((await project.onPush({}, { branch: 'topic' })).exitCode).toBe(1);
  project.origin.commit('topic', { README: 'later' });
  expect((await project.onPush({}, { branch: 'topic' })).exitCode).toBe(1);

  project.changeFilter('main', 3, UNSAFE_READ);
  await project.onPush();
  project.origin.commit('notes', { README: 'unrelated' });
  expect((await project.onPush({}, { branch: 'notes' })).exitCode).toBe(0);
});

testOnHostKernel('a refusal that only an ancestor is known to have is named in the comment', async () => {
  project.changeFilter('main', 2, UNSAFE_READ);
  await project.onPush();
  project.changeFilter('main', 2);
  await project.onPullRequest(project.propose(2, UNSAFE_READ));
  expect(project.github.comments[0]?.body).toMatch(/`filter`: refused on host, as the base's ancestor is/);
});

testOnHostKernel('an outage fails a push only if the gate is on', async () => {
  project.changeFilter('main', 2, UNSAFE_READ);
  for (const [gate, exitCode] of [
    ['true', 1],
    ['false', 0],
  ] as const) {
    project.github.fail('repos/list-commits', FAULTS.quotaEndsInAnHour);
    expect((await project.onPush({ gate })).exitCode).toBe(exitCode);
  }
});
