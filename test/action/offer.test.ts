// What the bot's pull request holds.

import fs from 'node:fs';

import { expect, test } from '@jest/globals';

import { sha256 } from '../../src/support/digest';
import { FAULTS, type GitHub } from './support/github';
import {
  assumptionsIn,
  botBranches,
  botPull,
  followInstructions,
  offeredFiles,
  printedAssumptions,
} from './support/offers';
import type { Project } from './support/project';
import { useProject } from './support/workspace';

const [COMPILED, RESULT, REWRITES] = ['build/filter.bpf.o', 'bpftrim-out/filter.bpf.o', 'bpftrim-out/bpftrim.rewrites'];

let project: Project;
let github: GitHub;
useProject((created) => {
  ({ github } = project = created);
  project.inputs['time-budget'] = '1';
});

async function trackTheObject(files = {}): Promise<void> {
  await project.onPush({ 'time-budget': '0' });
  project.origin.commit('main', { [COMPILED]: fs.readFileSync(COMPILED), ...files });
}

test('one signed commit with the object and the rewrite file, and a text whose commands work', async () => {
  const result = await project.onPush({ 'sign-off': 'true' });
  expect(result).toMatchObject({ exitCode: 0, commands: [], outputs: { 'pull-request-url': `${github.page}/pull/1` } });
  const { branch, title, body } = botPull(project);
  expect(offeredFiles(project)).toEqual([REWRITES, RESULT]);
  expect(project.origin.git('rev-parse', `${branch}~`)).toBe(project.main);
  expect([...github.signed]).toEqual([project.origin.find(branch)]);
  expect(project.origin.git('log', '-1', '--format=%(trailers:key=Signed-off-by)', branch)).toContain(
    'github-actions[bot] <',
  );

  expect(title).toMatch(/^Make the BPF programs [\d.]+% smaller$/);
  const offered = project.origin.read(branch, RESULT);
  for (const part of [sha256(fs.readFileSync(COMPILED)), sha256(offered), 'memory-safe', 'No kernel checked']) {
    expect(body).toContain(part);
  }
  expect(github.storage.artifact(/^bpftrim-results-/)['filter.bpf.o']).toEqual(offered);
  fs.rmSync(RESULT);
  expect(followInstructions(project)).toMatch(/proved/i);
  expect(fs.readFileSync(RESULT)).toEqual(offered);
});

test.each(['bpftrim-out', 'build'])('an object that git tracks is replaced, with output-dir %s', async (folder) => {
  await trackTheObject();
  await project.onPush({ 'output-dir': folder });
  expect(offeredFiles(project)).toEqual([`${folder}/bpftrim.rewrites`, COMPILED]);
  expect(botPull(project).body).toContain(sha256(project.origin.read('main', COMPILED)));
  expect(project.origin.read(botPull(project).branch, COMPILED)).toEqual(fs.readFileSync(`${folder}/filter.bpf.o`));
});

test('a path in Git LFS gets a pointer, and the server gets the object', async () => {
  await trackTheObject({ '.gitattributes': '*.o filter=lfs -text\n' });
  expect((await project.onPush()).commands).toEqual([]);
  const result = fs.readFileSync(RESULT);
  expect(project.origin.read(botPull(project).branch, COMPILED).toString()).toBe(
    `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(result)}\nsize ${result.length}\n`,
  );
  expect([...github.largeFiles.values()]).toEqual([result]);
});

test('can hold the rewrite file alone', async () => {
  await project.onPush({ deliver: 'rewrite-file' });
  expect(offeredFiles(project)).toEqual([REWRITES]);
  expect(followInstructions(project)).toMatch(/proved/i);
});

test('there is none for `artifact`, for another branch, or below the minimum gain', async () => {
  await project.onPush({ deliver: 'artifact' });
  expect(github.calls).toEqual([]);
  expect(Object.keys(github.storage.artifact(/^bpftrim-results-/))).toContain('filter.bpf.o');
  project.changeFilter('topic', 3);
  await project.onPush({}, { branch: 'topic' });
  expect(github.calls).toEqual([]);
  expect((await project.onPush({ 'min-gain': '500' })).summary).toContain('is below the 500 of `min-gain`');
  expect(github.writes).toEqual([]);
});

test.each([{}, { 'pull-requests': 'read' } as const])(
  'a read-only token with %j gets a notice',
  async (permissions) => {
    github.permissions = { contents: 'read', ...permissions };
    const result = await project.onPush();
    expect(result).toMatchObject({
      exitCode: 0,
      commands: [expect.stringMatching(/^::notice::No pull request: the job needs/)],
    });
  },
);

test('a repository that forbids pull requests gets the branch and a link', async () => {
  github.allowsPullRequests = false;
  // Until the search has converged, each run has more to commit.
  project.inputs['time-budget'] = '60';
  const result = await project.onPush();
  expect(result.exitCode).toBe(0);
  expect(result.summary).toContain(`(${github.page}/compare/main...${botBranches(project).join()}?expand=1)`);

  github.allowsPullRequests = true;
  await project.onPush();
  expect(github.writes).toEqual(['pulls/create']);
});

test('there is one, though every reply to a write is lost once', async () => {
  project.inputs.deliver = 'rewrite-file';
  github.fail('git/create-blob', FAULTS.secondaryLimit);
  github.fail('git/create-commit', FAULTS.landedThenBadGateway);
  github.fail('git/create-ref', FAULTS.landedThenHungUp);
  github.fail('pulls/create', FAULTS.badGateway, FAULTS.landedThenHungUp);
  expect(await project.onPush()).toMatchObject({
    commands: [],
    outputs: { 'pull-request-url': `${github.page}/pull/1` },
  });
  expect(github.pulls).toHaveLength(1);
  expect(offeredFiles(project)).toEqual([REWRITES]);
});

test('one that another run has just opened is taken over', async () => {
  github.fail('pulls/create', (perform) => (github.addPull({ branch: botBranches(project).join() }), perform()));
  expect((await project.onPush({ deliver: 'rewrite-file' })).commands).toEqual([]);
  expect(github.pulls).toMatchObject([{ body: expect.stringContaining('proved equivalent') }]);
});

test('a branch that GitHub refuses after it took the commit is put down to "workflows: write"', async () => {
  github.fail('git/create-ref', FAULTS.lacksWorkflows);
  const result = await project.onPush({ deliver: 'rewrite-file' });
  expect(result).toMatchObject({ exitCode: 0, commands: [expect.stringMatching(/^::notice::.*"workflows: write"/)] });
  expect(result.summary).not.toContain('contents: write');
});

test('its assumptions are those that `verify` prints, also for steps that another run made with an opt-in', async () => {
  const expectAssumptions = (): string => {
    const printed = followInstructions(project);
    const sentences = printedAssumptions(printed);
    expect(sentences.length).toBeGreaterThan(4);
    expect(assumptionsIn(botPull(project).body).sort()).toEqual(sentences.sort());
    return printed;
  };
  await project.onPush({ allow: 'atomic-add merge-shared' });
  expect(expectAssumptions()).toContain('atomic-add: ');
  fs.copyFileSync(REWRITES, '../shard.rewrites');
  fs.rmSync('../bpftrim-offer', { recursive: true });
  await project.onPush({ reuse: '../shard.rewrites' });
  expect(expectAssumptions()).not.toContain('atomic-add: ');
});

test('a cell of a matrix offers only with a folder or a key of its own', async () => {
  project.inputs.matrix = '{"cc": "gcc"}';
  const { commands } = await project.onPush({ 'output-dir': 'shared' });
  expect(commands).toEqual([expect.stringMatching(/^::notice::No pull request: the cells of a matrix/)]);
  expect(github.calls).toEqual([]);
  await project.onPush({ 'output-dir': 'out/gcc' });
  await project.onPush({ key: 'chosen' });
  expect(github.pulls).toHaveLength(2);
});

test('a name with backquotes stays quoted in the commands', async () => {
  const folder = 'a```;touch escaped;```b';
  await project.onPush({ 'output-dir': folder });
  expect(followInstructions(project)).toMatch(/proved/i);
  expect(fs.existsSync('escaped')).toBe(false);
});
