import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

import { expect, test } from '@jest/globals';

import { writeFile } from './support/files';
import { BUILD_COMMAND, program, source, UNSAFE_READ } from './support/programs';
import { FILTER, type Project } from './support/project';
import { tables } from './support/rendering';
import type { StepResult } from './support/runner';
import { testOnHostKernel, useProject } from './support/workspace';

let project: Project;
useProject((created) => (project = created));

function expectGrowth(result: StepResult, against: string): void {
  expect(result.exitCode).toBe(0);
  expect(result.summary).toContain(` against ${against}, in 1 of 2 programs.`);
  expect(Number(result.outputs['slots-base'])).toBeLessThan(Number(result.outputs['slots-before']));
}

test("is what the run of the merge's first parent saved, though the clone is shallow and the event lags", async () => {
  const staleBase = project.main;
  await project.onPush();
  const pull = project.propose();
  project.origin.commit('main', { 'bpf/extra.bpf.c': source(program('extra', 1)) });
  const pushed = await project.onPush();

  const result = await project.onPullRequest(pull, { 'base-command': 'false' }, { staleBase });
  expect(result.outputs['slots-base']).toBe(pushed.outputs['slots-before']);
  expect(result.summary).toContain(`against ${project.main.slice(0, 7)}, in 1 of 3 programs.`);
  expect(tables(result.summary)[0]?.map(([name]) => name)).toEqual(['Program', 'filter in\u00a0filter.bpf.o']);
});

test('is where the branches parted if the head is checked out without a merge', async () => {
  const fork = project.main;
  await project.onPush();
  const pull = project.propose();
  project.origin.commit('main', { README: 'later' });
  expectGrowth(await project.onPullRequest(pull, {}, { checkout: 'topic' }), fork.slice(0, 7));
});

test('comes from another job that measured the same, but not from another cell of a matrix', async () => {
  await project.onPush({ matrix: '{"cc": "clang"}' }, { env: { GITHUB_JOB: 'on-main' } });
  const pull = project.propose();
  expectGrowth(await project.onPullRequest(pull, { matrix: '{"cc": "clang"}' }), project.main.slice(0, 7));
  expect((await project.onPullRequest(pull, { matrix: '{"cc": "gcc"}' })).summary).toContain('There is no baseline');
});

test.each(['old', 'old/*.o'])('is base-objects %j if nothing was saved', async (objects) => {
  const build = (): void => {
    execFileSync('bash', ['-ec', BUILD_COMMAND]);
    writeFile('../base/bpf/filter.bpf.c', project.origin.read('main', 'bpf/filter.bpf.c'));
    execFileSync('bash', ['-ec', BUILD_COMMAND], { cwd: '../base' });
    fs.renameSync('../base/build', 'old');
  };
  const inputs = { 'base-objects': objects, 'base-command': 'false' };
  expectGrowth(await project.onPullRequest(project.propose(), inputs, { build }), '`base-objects`');
});

test('base-objects that match nothing fail by name', async () => {
  const result = await project.onPullRequest(project.propose(), { 'base-objects': 'old/*.o' });
  expect(result.exitCode).toBe(1);
  expect(result.commands).toEqual([expect.stringMatching(/Input "base-objects": .* matches no file.* Example/)]);
});

test('base-objects that hold the objects themselves fail by name, on a push too', async () => {
  const inputs = { 'base-objects': '.' };
  for (const result of [await project.onPullRequest(project.propose(), inputs), await project.onPush(inputs)]) {
    expect(result.exitCode).toBe(1);
    expect(result.commands).toEqual([expect.stringContaining('the base holds "build/filter.bpf.o" itself')]);
  }
});

test('base-objects may be another link to the file of a store that an object links to', async () => {
  const build = (): void => {
    const links = 'mkdir old; ln -s ../../store old/result; ln -s ../store build';
    execFileSync('bash', ['-ec', `${BUILD_COMMAND}; mv build ../store; ${links}`]);
  };
  const result = await project.onPullRequest(project.propose(), { 'base-objects': 'old' }, { build });
  expect(result).toMatchObject({ exitCode: 0, commands: [] });
});

test('is there under pull_request_target too', async () => {
  await project.onPush();
  const pull = project.propose();
  expectGrowth(await project.onPullRequest(pull, {}, { isTarget: true, checkout: 'topic' }), project.main.slice(0, 7));
  expect(project.github.comments).toHaveLength(1);
});

test("pull_request_target's own checkout is refused as the head, whatever the baseline", async () => {
  const staleBase = project.main;
  await project.onPush();
  const pull = project.propose();
  project.changeFilter('main', 1);
  const after = (command: string) => (): void => {
    execFileSync('bash', ['-ec', `${BUILD_COMMAND}; ${command}`]);
  };
  for (const [inputs, options] of [
    [{}, {}],
    [{}, { staleBase }],
    [{}, { staleBase, checkout: staleBase }],
    [{ 'base-objects': 'old' }, { build: after('cp -r build old') }],
    [{}, { build: after('mv build ../store; ln -s ../store build') }],
  ]) {
    const result = await project.onPullRequest(pull, inputs, { ...options, isTarget: true });
    expect(result.exitCode).toBe(1);
    expect(result.commands).toEqual([expect.stringMatching(/is the base and not the proposed change.*runner\.temp/)]);
  }
  const downloaded = { isTarget: true, build: after('mv build ../downloaded') };
  expect((await project.onPullRequest(pull, { objects: '../downloaded/*.o' }, downloaded)).exitCode).toBe(0);
});

test('has the object that the change renames, though `objects` names only the new one', async () => {
  project.origin.commit('topic', { 'bpf/guard.bpf.c': source(program('filter', 9)) });
  const build = (): void => {
    execFileSync('bash', ['-ec', `rm bpf/filter.bpf.c; ${BUILD_COMMAND}`]);
  };
  const inputs = { objects: 'build/guard.bpf.o', 'base-command': BUILD_COMMAND, 'max-instructions': '+5%' };
  const result = await project.onPullRequest(project.propose(), inputs, { build });
  expect(result.summary).toMatch(/^### ❌ bpftrim: 1 program is over budget\n/);
});

testOnHostKernel('is loaded anew under a load configuration that the change adds', async () => {
  project.inputs.kernels = 'host';
  const config = 'version: 1\nbudgets: { verified-instructions: +0 }\n';
  project.origin.commit('main', { 'bpftrim.yml': config });
  await project.onPush();
  project.origin.commit('topic', {
    'bpftrim.yml': `${config}configurations: { tc: { program-types: { other: tc } } }\n`,
  });
  const result = await project.onPullRequest(project.github.addPull({ branch: 'topic' }));
  expect(result).toMatchObject({ exitCode: 0, outputs: { unjudged: '0' } });
});

const SWITCHED = `static const volatile int legacy = 0; if (legacy) { ${UNSAFE_READ} }`;

testOnHostKernel('is loaded anew to tell that a refusal under an added configuration is inherited', async () => {
  project.inputs.kernels = 'host';
  project.changeFilter('main', 2, SWITCHED);
  await project.onPush();
  project.origin.commit('topic', {
    'bpftrim.yml': 'version: 1\nconfigurations: { old: { globals: { filter.legacy: 1 } } }\n',
  });
  const result = await project.onPullRequest(project.github.addPull({ branch: 'topic' }));
  expect(result.exitCode).toBe(0);
  expect(result.summary).toContain('with old, as the base is');
});

testOnHostKernel('is loaded anew on a kernel that the change adds, to tell that a refusal is new', async () => {
  project.inputs.kernels = '';
  project.origin.commit('main', { 'bpftrim.yml': 'version: 1\nkernels: none\n' });
  await project.onPush();
  project.origin.commit('topic', { 'bpftrim.yml': 'version: 1\nkernels: host\n' });
  const result = await project.onPullRequest(project.propose(2, SWITCHED));
  expect(result.summary).toMatch(/^### ❌ bpftrim: 1 program is refused behind a .rodata switch\b/);
});

test('is built from the fetched base, outside the checkout and without a token', async () => {
  const pull = project.propose();
  const command = `${BUILD_COMMAND}; touch stray; ! env | cat - .git/config | grep -qE 'stand-in-token|Authorization'`;
  expectGrowth(await project.onPullRequest(pull, { 'base-command': command }), project.main.slice(0, 7));
  expect(execFileSync('git', ['status', '--porcelain']).toString()).toBe('?? bpftrim-out/\n?? build/\n');
  expect(execFileSync('git', ['rev-list', '--all', '--count', 'HEAD']).toString()).toBe('1\n');
  expect(fs.readdirSync('../temp').filter((name) => name.startsWith('bpftrim'))).toEqual([]);
});

test('needs no command if the objects are committed', async () => {
  const commitObject = (branch: string): void => {
    writeFile(`../build/${FILTER}`, project.origin.read(branch, FILTER));
    execFileSync('bash', ['-ec', BUILD_COMMAND], { cwd: '../build' });
    project.origin.commit(branch, { 'build/filter.bpf.o': fs.readFileSync('../build/build/filter.bpf.o') });
  };
  commitObject('main');
  const pull = project.propose();
  commitObject('topic');
  expectGrowth(await project.onPullRequest(pull, {}, { build: () => undefined }), project.main.slice(0, 7));
  project.origin.commit('main', { 'bpftrim.rewrites': '' });
  expect((await project.onPullRequest(pull, {}, { build: () => undefined })).summary).toContain('There is no baseline');
});

test('a base that does not build is said plainly, and fails nothing', async () => {
  const result = await project.onPullRequest(project.propose(), { 'base-command': 'echo no rule >&2; exit 2' });
  expect(result.exitCode).toBe(0);
  expect(result.summary).toMatch(/\*\*There is no baseline\*\*, so growth is not judged.* base-command failed/);
});

test('having none is said plainly, and fails only a strict gate', async () => {
  const pull = project.propose();
  const result = await project.onPullRequest(pull, { 'max-instructions': '+1' });
  expect(result).toMatchObject({ exitCode: 0, outputs: { 'slots-base': '' } });
  expect(result.summary).toContain(`No run has saved figures for ${project.main.slice(0, 7)}`);
  expect((await project.onPullRequest(pull, { 'max-instructions': '+1', gate: 'strict' })).exitCode).toBe(1);
});

test('behind other entries of a merge queue, is the nearest ancestor that has figures', async () => {
  await project.onPush();
  const nearest = project.origin.commit('main', { README: 'pushed' }).slice(0, 7);
  await project.onPush();
  for (const entry of ['first', 'second']) project.origin.commit('main', { README: entry });
  const result = await project.onMergeGroup(project.propose());
  expectGrowth(result, nearest);
  expect(result.summary).toContain(`${project.main.slice(0, 7)}, so the baseline is its ancestor ${nearest}.`);
});
