import { expect, test } from '@jest/globals';

import { program, source, UNSAFE_READ } from './support/programs';
import { FILTER, type Project } from './support/project';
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

test('holds in a merge queue, without a write', async () => {
  expect(await project.onPush({ 'max-instructions': '+1' })).toMatchObject({ exitCode: 0, commands: [] });
  const result = await project.onMergeGroup(project.propose(), { 'max-instructions': '+1' });
  expect(result).toMatchObject({ exitCode: 1, outputs: { verdict: 'fail' } });
  expect(project.github.writes).toEqual([]);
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

test('a configuration that is found by default binds as a named one does', async () => {
  project.origin.commit('main', { 'bpftrim.yml': 'version: 1\nbudgets:\n  - { programs: gone, instructions: 9 }\n' });
  expect((await project.onPush()).exitCode).toBe(1);
  expect((await project.onPush({ config: 'bpftrim.yml' })).exitCode).toBe(1);
  expect((await project.onPush({ config: 'none' })).exitCode).toBe(0);
});

test('a budget for a kernel that the run leaves out only warns, and is not said to hold', async () => {
  const budgets = '[{ kernels: "5.10", instructions: 100 }, { maps: 9 }]';
  project.origin.commit('main', { 'bpftrim.yml': `version: 1\nbudgets: ${budgets}\n` });
  const result = await project.onPush();
  expect(result).toMatchObject({
    exitCode: 0,
    commands: [expect.stringMatching(/^::warning.*leaves out/)],
    outputs: { verdict: 'pass', unjudged: '2' },
  });
  expect(result.summary).toMatch(/^### ✅ bpftrim: passed, with 1 warning; a budget was not judged for 2 programs\n/);
});

test('a new program is not said to be within a budget on growth', async () => {
  await project.onPush();
  project.origin.commit('topic', { 'bpf/extra.bpf.c': source(program('extra', 9)) });
  const result = await project.onPullRequest(project.propose(2), { 'max-instructions': '+1' });
  expect(result).toMatchObject({ exitCode: 0, outputs: { unjudged: '1' } });
  expect(result.summary).not.toContain('within budget');
  expect(tables(result.summary)[0]?.[1]?.at(-1)).toMatch(/^not\sjudged$/);
});

test('a renamed program is held to its budget, under both names', async () => {
  await project.onPush();
  project.origin.commit('topic', { [FILTER]: source(program('guard', 9), program('other', 1)) });
  const result = await project.onPullRequest(project.github.addPull({ branch: 'topic' }), {
    'max-instructions': '+5%',
  });
  expect(result.exitCode).toBe(1);
  expect(tables(result.summary)[0]?.map(([name]) => name)).toEqual([
    'Program',
    expect.stringMatching(/guard in\sfilter\.bpf\.o, was filter$/),
  ]);
});

test('a share of the limit on size says that growth may be meant', async () => {
  const result = await project.onPullRequest(project.propose(), { 'max-instructions': '5%' });
  expect(result.commands).toEqual([expect.stringMatching(/^::warning .*allows 50000 slots.*write \+5%/)]);
});

testOnHostKernel('a program that no verifier saw is not called refused', async () => {
  project.inputs.kernels = 'host';
  await project.onPush();
  project.origin.commit('topic', { 'bpf/ext.bpf.c': source(program('ext', 1).replace('xdp', 'freplace/filter')) });
  const result = await project.onPullRequest(project.propose(2));
  expect(result).toMatchObject({ exitCode: 0, outputs: { verdict: 'pass', unverified: '1' } });
  expect(result.summary).toMatch(/^### ✅ bpftrim: passed, with 1 warning; no verifier saw 1 program\n/);
  expect(result.summary).not.toContain('refused');
});

testOnHostKernel('a budget that needs a verifier which never saw the program fails only a strict gate', async () => {
  project.inputs.kernels = 'host';
  project.origin.commit('main', {
    'bpf/ext.bpf.c': source(program('ext', 1).replace('xdp', 'freplace/filter')),
    'bpftrim.yml': 'version: 1\nbudgets: { verified-instructions: 1000 }\n',
  });
  const result = await project.onPush();
  expect(result).toMatchObject({ exitCode: 0, outputs: { unjudged: '1' } });
  expect(result.summary).not.toContain('within budget');
  expect((await project.onPush({ gate: 'strict' })).exitCode).toBe(1);
});

testOnHostKernel(
  'a refusal behind a .rodata switch fails if it is new, and else stands beside the verdict',
  async () => {
    project.inputs.kernels = 'host';
    const switched = `static const volatile int enabled = 0; if (enabled) { ${UNSAFE_READ} }`;
    await project.onPush();
    const result = await project.onPullRequest(project.propose(2, switched));
    expect(result.exitCode).toBe(1);
    expect(result.summary).toMatch(
      /^### ❌ bpftrim: 1 program is refused behind a .rodata switch\b.*The verifier's log/s,
    );

    project.changeFilter('main', 2, switched);
    const pushed = await project.onPush();
    expect(pushed).toMatchObject({ exitCode: 0, outputs: { unverified: '1' } });
    expect(pushed.summary).toMatch(/^### ✅ .*; code behind .rodata switches did not pass in 1 program\n/);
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
