// A fork's run may not comment, so a workflow on workflow_run does it from the artifact.

import { beforeEach, expect, test } from '@jest/globals';
import { strToU8, zipSync } from 'fflate';

import type { GitHub } from './support/github';
import type { PullRequest } from './support/github/rest';
import type { Project } from './support/project';
import { outsideCode } from './support/rendering';
import { useProject } from './support/workspace';

const FILE = 'bpftrim-review.json';

let project: Project;
let github: GitHub;
let pull: PullRequest;
useProject((created) => ({ github } = project = created));

beforeEach(async () => {
  pull = Object.assign(project.propose(), { source: 'contributor/project' });
  github.permissions = { contents: 'read', 'pull-requests': 'read' };
  await project.onPullRequest(pull, { 'max-instructions': '10' });
  github.permissions = { 'pull-requests': 'write', actions: 'read' };
});

/** Replaces the run's artifact by an edited one. */
function editReview(edit: (json: string) => string, file = FILE): void {
  const json = github.storage.artifact(/^bpftrim-review-/)[FILE]?.toString() ?? '';
  const name = github.storage.artifacts.at(-1)?.name ?? '';
  github.storage.addArtifact(name, zipSync({ [file]: strToU8(edit(json)) }));
}

test('the comment reaches the pull request of that repository and commit', async () => {
  github.addPull({ branch: 'topic', source: 'contributor/another' });
  expect(await project.onWorkflowRun(pull)).toMatchObject({ exitCode: 0, commands: [] });
  expect(github.comments).toMatchObject([{ issue: pull.number, body: expect.stringContaining('over budget') }]);
  expect(github.comments[0]?.body).toMatch(/as the pull request's own run reported them.*actions\/runs\/1\)/);
  expect(github.calls.length).toBeLessThanOrEqual(10);
});

test('nothing is posted for a commit that the pull request has left', async () => {
  const old = project.origin.git('rev-parse', 'topic');
  project.changeFilter('topic', 4);
  expect((await project.onWorkflowRun(pull, old)).exitCode).toBe(0);
  expect(github.comments).toEqual([]);
});

test("the artifact chooses among the branch's pull requests, and can name no other", async () => {
  github.addPull({ branch: pull.branch, source: pull.source });
  const other = github.addPull({ branch: 'main' });
  await project.onWorkflowRun(pull);
  expect(github.comments.splice(0).map(({ issue }) => issue)).toEqual([pull.number]);

  editReview((json) => json.replace(/"pullRequest":\d+/, `"pullRequest":${other.number}`));
  expect(await project.onWorkflowRun(pull)).toMatchObject({ exitCode: 0, commands: [] });
  expect(github.comments).toEqual([]);
});

test('an error in a later run replaces the comment', async () => {
  await project.onWorkflowRun(pull);
  github.permissions = { contents: 'read', 'pull-requests': 'read' };
  expect((await project.onPullRequest(pull, {}, { build: () => undefined })).exitCode).toBe(1);
  github.permissions = { 'pull-requests': 'write', actions: 'read' };
  await project.onWorkflowRun(pull);
  expect(github.comments).toMatchObject([{ body: expect.stringMatching(/bpftrim: failed.*matches no file/s) }]);
});

test('text in the artifact stays text', async () => {
  const fields = /"(name|input|object|program|message|origin|label|engine|metric)":"[^"]*"/g;
  editReview((json) => json.replace(fields, '"$1":"@evil [evil](x) <img src=evil>"'));
  await project.onWorkflowRun(pull);
  expect(github.comments[0]?.body).toContain('evil');
  expect(outsideCode(github.comments[0]?.body ?? '')).not.toContain('evil');
});

test.each([
  ['a key that ends the marker', (json: string) => json.replace(/"key":"[^"]*"/, '"key":"x --> @evil"'), FILE],
  ['text for a number', (json: string) => json.replace(/"slots":\d+/, '"slots":"@evil"'), FILE],
  ['a later version', (json: string) => json.replace('"version":1', '"version":2'), FILE],
  ['too much', (json: string) => json + ' '.repeat(33 * 1024 * 1024), FILE],
  ['another file', (json: string) => json, 'notes.json'],
])('an artifact with %s is refused', async (_, edit, file) => {
  editReview(edit, file);
  const result = await project.onWorkflowRun(pull);
  expect(result.commands).toEqual([expect.stringMatching(/^::warning::The artifact .* cannot be used/)]);
  expect(github.comments).toEqual([]);
});
