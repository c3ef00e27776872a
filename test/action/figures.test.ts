// The figures that a branch's runs keep in the repository.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';

import { expect, test } from '@jest/globals';

import { ENGINE, writeFile } from './support/files';
import { FAULTS } from './support/github';
import { BUILD_COMMAND } from './support/programs';
import type { Project } from './support/project';
import { tables } from './support/rendering';
import { testOnHostKernel, useProject } from './support/workspace';

const BUDGET = { 'max-instructions': '+1' };

let project: Project;
useProject((created) => {
  project = created;
  project.inputs = { ...project.inputs, figures: '', comment: 'false' };
});

function records(): string[] {
  return project.origin.git('for-each-ref', '--format=%(refname)', 'refs/bpftrim').split('\n').filter(Boolean);
}

function buildOtherwise(): void {
  execFileSync('bash', ['-ec', BUILD_COMMAND.replace('-mcpu=v3', '-mcpu=v1 -fno-inline')]);
}

function buildTooLarge(): void {
  fs.writeFileSync('../noise', randomBytes(30 * 1024 * 1024));
  execFileSync('bash', ['-ec', `${BUILD_COMMAND}; llvm-objcopy-19 --add-section .noise=../noise build/filter.bpf.o`]);
}

/** Puts a record with another message under a ref. */
function forge(ref: string, from: string, edit: (message: string) => string): string {
  const { origin } = project;
  const message = edit(origin.git('show', '-s', '--format=%B', from));
  const commit = origin.writeCommit(origin.git('rev-parse', `${from}^{tree}`), [], message);
  origin.git('update-ref', ref, commit);
  return commit;
}

test('one verdict, whether the cache is warm, evicted or never filled, and the base stored or built', async () => {
  const pull = project.propose();
  const inputs = { ...BUDGET, 'base-command': BUILD_COMMAND };
  const results = [await project.onPullRequest(pull, inputs)];
  await project.onPush({ figures: 'cache' });
  results.push(await project.onPullRequest(pull, BUDGET));
  await project.onPush();
  project.github.storage.evict();
  results.push(await project.onPullRequest(pull, BUDGET));
  results.push(await project.onPullRequest(pull, BUDGET, { env: { ACTIONS_RUNTIME_TOKEN: '' } }));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([1, 1, 1, 1]);
  expect(new Set(results.map(({ summary }) => JSON.stringify(tables(summary)))).size).toBe(1);
});

test('they are on no branch, a second run writes nothing, and the same objects are sent once', async () => {
  expect(await project.onPush()).toMatchObject({ exitCode: 0, commands: [] });
  expect(project.origin.git('for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/tags')).toBe('refs/heads/main');
  await project.onPush();
  expect(project.github.writes).toEqual([]);
  project.origin.commit('main', { README: 'later' });
  await project.onPush();
  expect(project.github.writes).toEqual(['git/create-tree', 'git/create-commit', 'git/create-ref']);
  expect(records()).toHaveLength(2);
});

testOnHostKernel('the objects are loaded anew, so it does not matter what measured them before', async () => {
  project.inputs.kernels = 'host';
  const otherwise = `sed -i -E 's/("(jit_bytes|verified_instructions)": )/\\19/; s/("processor": ")/\\1x/' "$4"`;
  writeFile('../other-engine', `#!/bin/sh\n"${ENGINE}" "$@"\n${otherwise}\n`, 0o755);
  project.origin.commit('main', { 'bpftrim.yml': 'version: 1\nbudgets: { jit-bytes: +0 }\n' });
  await project.onPush({ engine: '../other-engine' });
  expect(fs.readFileSync('bpftrim-out/bpftrim-report.json', 'utf8')).toContain('"processor": "x');
  expect(await project.onPullRequest(project.propose())).toMatchObject({ exitCode: 1, outputs: { unjudged: '0' } });
});

test("without the base's, the nearest ancestor's serve, also where the base does not build", async () => {
  const nearest = project.main.slice(0, 7);
  await project.onPush();
  for (let commit = 0; commit < 105; commit++) project.origin.commit('main', { README: String(commit) });
  const result = await project.onPullRequest(project.propose(), { ...BUDGET, 'base-command': 'false' });
  expect(result.exitCode).toBe(1);
  expect(result.summary).toMatch(new RegExp(`so the baseline is its ancestor ${nearest}\\..*base-command failed`));
});

test('of objects that are too large, the report alone is kept and serves', async () => {
  expect((await project.onPush({}, { build: buildTooLarge })).log).toContain('only their figures are kept');
  expect(project.origin.git('ls-tree', '--name-only', ...records())).toBe('check.json.br');
  expect((await project.onPullRequest(project.propose(), BUDGET)).exitCode).toBe(1);
});

testOnHostKernel('against a report from another bpftrim, growth is not judged, which fails a strict gate', async () => {
  project.inputs = { ...project.inputs, kernels: 'host', 'max-verifier-work': '+10%' };
  writeFile('../other-engine', `#!/bin/sh\n"${ENGINE}" "$@"\nsed -i 's/"engine": "/&9/' "$4"\n`, 0o755);
  await project.onPush({ engine: '../other-engine' }, { build: buildTooLarge });
  const pull = project.propose(9);
  expect(await project.onPullRequest(pull)).toMatchObject({ exitCode: 0, outputs: { unjudged: '2' } });
  expect((await project.onPullRequest(pull, { gate: 'strict' })).exitCode).toBe(1);
});

test.each([
  ['damaged', (message: string) => message.slice(0, -20), true],
  ['of a later format', (message: string) => message.replace('"version":1', '"version":2'), true],
  ['not as their checksum says', (message: string) => message.replaceAll('"sha256":"', '"sha256":"0'), false],
])('those that are %s count as missing, until a new run adds its own', async (_, edit, stays) => {
  await project.onPush();
  const [ref = ''] = records();
  const forged = forge(ref, ref, edit);
  const pull = project.propose();
  const result = await project.onPullRequest(pull, BUDGET);
  expect(result.summary).toContain('There is no baseline');
  expect(result.commands).toContainEqual(expect.stringMatching(/^::warning::The stored figures .* count as missing/));

  await project.onPush();
  expect(project.origin.find(ref)).toBe(stays ? forged : undefined);
  expect((await project.onPullRequest(pull, BUDGET)).exitCode).toBe(1);
});

test('two runs that store at once lose nothing, and the history has both', async () => {
  const commits = [project.main];
  await project.onPush();
  // The second run lists the records before the first has added its own.
  const [first = ''] = records();
  const sha = project.origin.git('rev-parse', first);
  project.origin.git('update-ref', '-d', first);
  project.github.fail('git/create-tree', (perform) => (project.origin.git('update-ref', first, sha), perform()));
  project.github.fail('git/create-ref', FAULTS.landedThenHungUp);
  commits.push(project.changeFilter('main', 3));
  expect((await project.onPush()).commands).toEqual([]);
  commits.push(project.changeFilter('main', 4));
  const { summary } = await project.onPush();
  expect(records()).toHaveLength(3);
  expect(summary).toContain(`x-axis [${commits.map((commit) => `"${commit.slice(0, 7)}"`).join(', ')}]`);
});

test('a second step with the same key leaves the record of the first, and says so', async () => {
  const env = { GITHUB_RUN_ID: '50' };
  await project.onPush({}, { env });
  const stored = records();
  const second = await project.onPush({}, { env, build: buildOtherwise });
  expect(second.commands).toContainEqual(expect.stringContaining('its own "key"'));
  expect(records()).toEqual(stored);
});

test("neither the cache nor another job's record comes before a build of the base", async () => {
  await project.onPush({ figures: 'cache' }, { build: buildOtherwise });
  await project.onPush({ key: 'other' }, { build: buildOtherwise });
  project.origin.commit('topic', { README: 'unrelated' });
  const result = await project.onPullRequest(project.github.addPull({ branch: 'topic' }), {
    'base-command': BUILD_COMMAND,
  });
  expect(result.summary).toContain('No program changed');
});

test("another workflow's record of the base comes before an older one of this job", async () => {
  await project.onPush();
  project.changeFilter('main', 5);
  await project.onPush({}, { env: { GITHUB_WORKFLOW: 'On pushes' } });
  project.origin.commit('topic', { README: 'unrelated' });
  expect((await project.onPullRequest(project.github.addPull({ branch: 'topic' }), BUDGET)).exitCode).toBe(0);
});

test('only the last fifty commits are kept, and nothing that cannot be read is removed', async () => {
  await project.onPush({}, { env: { GITHUB_RUN_ID: '100' } });
  const [own = ''] = records();
  const commitOf = (run: number): string => String(run).padStart(40, '0');
  const refOf = (run: number): string => own.replace(/[^/]+$/, `${run}.1-${commitOf(run)}`);
  for (let run = 1; run <= 51; run++)
    forge(refOf(run), own, (message) => (run === 2 ? 'damaged' : message.replace(project.main, commitOf(run))));
  project.changeFilter('main', 3);
  await project.onPush({}, { env: { GITHUB_RUN_ID: '101' } });
  expect([1, 2, 3, 4].map((run) => records().includes(refOf(run)))).toEqual([false, true, false, true]);
});

test('only a run on a lasting branch, and of its own commit, writes them', async () => {
  const pull = project.propose();
  await project.onPullRequest(pull);
  await project.onPullRequest(pull, {}, { isTarget: true, checkout: 'topic' });
  await project.onMergeGroup(pull);
  await project.onPush({}, { branch: 'topic' });
  await project.onPush({}, { checkout: 'topic' });
  expect(records()).toEqual([]);
  await project.onPush({}, { branch: 'topic', env: { GITHUB_REF_PROTECTED: 'true' } });
  expect(records()).toHaveLength(1);
});

test('a token that may not write says so, and keeps them in the cache', async () => {
  project.github.permissions.contents = 'read';
  expect((await project.onPush()).commands).toEqual([expect.stringMatching(/^::notice::.*cache.*contents: write/)]);
  expect((await project.onPullRequest(project.propose(), BUDGET)).exitCode).toBe(1);
});

test('if GitHub fails to give them, the gate does not pass by chance', async () => {
  await project.onPush();
  project.github.fail('git/get-blob', FAULTS.unprocessable);
  const result = await project.onPullRequest(project.propose(), BUDGET);
  expect(result).toMatchObject({ exitCode: 1, commands: [expect.stringContaining('run the job again')] });
});
