// What becomes of the bot's pull request on later pushes.

import { beforeEach, expect, test } from '@jest/globals';

import type { GitHub } from './support/github';
import { PERSON } from './support/github/repository';
import type { PullRequest } from './support/github/rest';
import { botBranches, botPull } from './support/offers';
import { program, source } from './support/programs';
import { FILTER, type Project } from './support/project';
import { useProject } from './support/workspace';

let project: Project;
let github: GitHub;
let pull: PullRequest;
useProject((created) => ({ github } = project = created));

beforeEach(async () => {
  project.inputs['time-budget'] = '1';
  await project.onPush();
  pull = botPull(project);
});

test('it is left alone while the code stays, and follows when the code changes', async () => {
  const first = project.origin.commit('main', { README: 'words' });
  expect((await project.onPush()).summary).toContain('Up to date');
  expect(github.writes).toEqual([]);
  github.storage.caches.length = 0;
  await project.onPush();
  expect(github.writes).toEqual([]);

  const { body } = pull;
  project.changeFilter('main', 3);
  await project.onPush();
  expect(github.pulls).toHaveLength(1);
  expect(pull.body).not.toBe(body);
  expect(project.origin.git('rev-parse', `${pull.branch}~`)).toBe(project.main);

  expect((await project.onPush({}, { sha: first })).summary).toContain('left to the run of a later commit');
  expect(github.writes).toEqual([]);
});

test('it closes when there is nothing left to gain', async () => {
  project.origin.commit('main', { [FILTER]: source(program('filter', 0)) });
  await project.onPush();
  expect(pull).toMatchObject({ state: 'closed', body: expect.stringContaining('obsolete') });
  expect(botBranches(project)).toEqual([]);
});

test('merging it sets off no other, until the code changes', async () => {
  project.merge(pull);
  expect((await project.onPush()).summary).toContain('this push merges');
  project.origin.commit('main', { README: 'words' });
  expect((await project.onPush()).summary).toContain('a gain of 0 slots');
  expect(github.pulls).toHaveLength(1);

  project.changeFilter('main', 3);
  await project.onPush();
  expect(github.pulls.map(({ state }) => state)).toEqual(['closed', 'open']);
});

test('one that a person closed does not come back for the same code', async () => {
  pull.state = 'closed';
  project.origin.commit('main', { README: 'words' });
  expect((await project.onPush()).summary).toContain('was declined');
  expect(github.writes).toEqual([]);
});

test("a person's commit is never overwritten, be it added, amended, or pushed during the run", async () => {
  const { origin } = project;
  const [bots, ref] = [origin.git('rev-parse', pull.branch), `refs/heads/${pull.branch}`];
  const added = origin.commit(pull.branch, { Makefile: 'apply' });
  const message = origin.git('log', '-1', '--format=%B', bots);
  const bot = { name: 'bot', email: origin.git('log', '-1', '--format=%ae', bots) };
  const amended = origin.writeCommit(`${added}^{tree}`, [project.main], message, bot);
  const reworded = origin.writeCommit(`${bots}^{tree}`, [project.main], `Reworded\n${message}`, bot, PERSON);
  project.changeFilter('main', 3);
  for (const commit of [added, amended, reworded]) {
    origin.git('update-ref', ref, commit);
    expect((await project.onPush()).summary).toContain("has a person's commit");
    expect(github.writes).toEqual([]);
  }

  origin.git('update-ref', ref, bots);
  github.fail('git/create-commit', (perform) => (origin.git('update-ref', ref, added), perform()));
  expect((await project.onPush()).commands).toEqual([expect.stringContaining('someone has just pushed')]);
  expect(origin.find(ref)).toBe(added);
});

test('a run for a commit from before the merge opens no duplicate', async () => {
  const sha = project.main;
  project.merge(pull);
  expect((await project.onPush({}, { sha })).summary).toContain('was merged after this commit');
  expect(github.writes).toEqual([]);
});

test("a commit whose author is its committer is the bot's only with a personal token", async () => {
  const { origin } = project;
  const message = origin.git('log', '-1', '--format=%B', pull.branch);
  const reset = origin.writeCommit(`${pull.branch}^{tree}`, [project.main], message, PERSON);
  origin.git('update-ref', `refs/heads/${pull.branch}`, reset);
  project.changeFilter('main', 3);
  expect((await project.onPush()).summary).toContain("has a person's commit");
  expect(github.writes).toEqual([]);

  github.login = 'maintainer';
  await project.onPush();
  expect(origin.git('rev-parse', `${pull.branch}~`)).toBe(project.main);
});
