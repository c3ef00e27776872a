import { expect, test } from '@jest/globals';

import { UNSAFE_READ } from './support/programs';
import type { Project } from './support/project';
import { tables } from './support/rendering';
import { testOnHostKernel, useProject } from './support/workspace';

let project: Project;
useProject((created) => (project = created));

test('a broken budget fails the step, after all is published', async () => {
  await project.onPush();
  const result = await project.onPullRequest(project.propose(), { 'max-instructions': '+1' });
  expect(result).toMatchObject({ exitCode: 1, outputs: { verdict: 'fail' } });
  expect(result.summary).toMatch(/^### ❌ bpftrim: 1 program is over budget\n/);
  expect(tables(result.summary)[0]?.[1]?.at(-1)).toMatch(/^(🟥\u2060?){5}\s\d+\sover$/u);
  expect(project.github.comments.map(({ body }) => body)).toEqual([expect.stringContaining('is over budget')]);
  expect(result.commands).toContainEqual(
    expect.stringMatching(/^::error title=bpftrim,file=bpf\/filter\.bpf\.c,line=\d+::filter: instructions /),
  );
  expect(result.commands).toContainEqual(
    expect.stringMatching(/^::notice .*line=\d+::This line adds \d+ slots? to filter$/),
  );
  const files = Object.keys(project.github.storage.artifact(/^bpftrim-results-/));
  expect(files).toEqual(['bpftrim-report.json', 'bpftrim-check.json']);
});

test('a budget that holds passes without an annotation', async () => {
  const result = await project.onPullRequest(project.propose(), { 'max-instructions': '100' });
  expect(result).toMatchObject({ exitCode: 0, commands: [], outputs: { verdict: 'pass' } });
  expect(result.summary).toMatch(/^### ✅ bpftrim: within budget\n/);
});

test('holds in a merge queue, without a call to the API', async () => {
  expect(await project.onPush({ 'max-instructions': '+1' })).toMatchObject({ exitCode: 0, commands: [] });
  const result = await project.onMergeGroup(project.propose(), { 'max-instructions': '+1' });
  expect(result).toMatchObject({ exitCode: 1, outputs: { verdict: 'fail' } });
  expect(project.github.calls).toEqual([]);
});

test.each([
  ['10', 1],
  ['100', 0],
])('with a read-only token, a budget of %s alone decides', async (limit, exitCode) => {
  project.github.permissions = { contents: 'read', 'pull-requests': 'read' };
  const result = await project.onPullRequest(project.propose(), { 'max-instructions': limit });
  expect(result).toMatchObject({ exitCode, outputs: { 'comment-url': '' } });
  expect(result.commands).toContainEqual(expect.stringMatching(/^::notice::The token may not comment/));
});

test('the budgets of bpftrim.yml hold on a push too, and `gate: false` only reports', async () => {
  project.origin.commit('main', { 'bpftrim.yml': 'version: 1\nbudgets:\n  - instructions: 15\n' });
  const result = await project.onPush();
  expect(result.exitCode).toBe(1);
  expect(result.summary).toMatch(/^### ❌ .*`bpftrim.yml:3`.*## bpftrim: measured/s);

  const reported = await project.onPush({ gate: 'false' });
  expect(reported).toMatchObject({ exitCode: 0, outputs: { verdict: 'fail' } });
  expect(reported.commands).toEqual([expect.stringMatching(/^::warning /)]);
});

test('a budget for no program fails only a workflow that asks for a gate', async () => {
  project.origin.commit('main', { 'bpftrim.yml': 'version: 1\nbudgets:\n  - { programs: gone, instructions: 9 }\n' });
  expect((await project.onPush()).exitCode).toBe(0);
  expect((await project.onPush({ config: 'bpftrim.yml' })).exitCode).toBe(1);
});

test.each(['{ kernels: "5.10", instructions: 100 }', '{ verified-instructions: 100 }'])(
  'the budget %s, for a kernel that the run leaves out, only warns',
  async (budget) => {
    project.origin.commit('main', { 'bpftrim.yml': `version: 1\nbudgets:\n  - ${budget}\n` });
    expect(await project.onPush()).toMatchObject({
      exitCode: 0,
      commands: [expect.stringMatching(/^::warning.*(leaves out|without a kernel)/)],
    });
  },
);

testOnHostKernel("a new load failure fails the step and shows the verifier's log", async () => {
  project.inputs.kernels = 'host';
  await project.onPush();
  const result = await project.onPullRequest(project.propose(2, UNSAFE_READ));
  expect(result.exitCode).toBe(1);
  expect(result.summary).toMatch(
    /^### ❌ bpftrim: 1 program does not load\n.*The verifier's log.*invalid access to packet/s,
  );
});

testOnHostKernel('a load failure that is not known to be new only warns', async () => {
  project.inputs.kernels = 'host';
  project.changeFilter('main', 2, UNSAFE_READ);
  expect(await project.onPush()).toMatchObject({
    exitCode: 0,
    commands: [expect.stringMatching(/^::warning .*refused/)],
  });
  const result = await project.onPullRequest(project.propose(3, UNSAFE_READ));
  expect(result.exitCode).toBe(0);
  expect(result.summary).toContain('as the base is');
});
