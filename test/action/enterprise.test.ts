// The Action on GitHub Enterprise Server.

import { expect, test } from '@jest/globals';

import { ACTIONS_BOT, type GitHub } from './support/github';
import { PERSON } from './support/github/repository';
import { ENTERPRISE_SERVER } from './support/github/server-kind';
import { botPull } from './support/offers';
import type { Project } from './support/project';
import { useProject } from './support/workspace';

let project: Project;
let github: GitHub;
useProject((created) => {
  ({ github } = project = created);
  github.kind = ENTERPRISE_SERVER;
});

const LOSS = expect.stringMatching(/^::notice::bpftrim cannot upload artifacts.*assembly.*fork.*shard/);

test.each([
  ['the server', ENTERPRISE_SERVER.committer],
  ['the bot', undefined],
])("the bot tells its own commit from a person's where %s is the committer", async (_, committer) => {
  const { origin } = project;
  github.kind = { ...ENTERPRISE_SERVER, committer };
  Object.assign(project.inputs, { 'time-budget': '1', deliver: 'rewrite-file', 'sign-off': 'true' });
  expect(await project.onPush()).toMatchObject({ exitCode: 0, commands: [LOSS] });
  const { branch, body } = botPull(project);
  const bot = github.kind.author(ACTIONS_BOT);
  const message = origin.git('log', '-1', '--format=%B', branch);
  expect(message).toContain(`Signed-off-by: ${bot.name} <${bot.email}>`);
  expect(body).not.toMatch(/artifact|assembly/);

  project.changeFilter('main', 3);
  await project.onPush({ 'sign-off': 'false' });
  expect(origin.git('rev-parse', `${branch}~`)).toBe(project.main);

  const reworded = `Reworded\n${origin.git('log', '-1', '--format=%B', branch)}`;
  origin.git(
    'update-ref',
    `refs/heads/${branch}`,
    origin.writeCommit(`${branch}^{tree}`, [project.main], reworded, bot, PERSON),
  );
  expect((await project.onPush()).summary).toContain("has a person's commit");
});

test("a fork's run, which has two artifacts to upload, names the loss once", async () => {
  github.permissions = { contents: 'read', 'pull-requests': 'read' };
  const { exitCode, commands } = await project.onPullRequest(project.propose());
  expect(exitCode).toBe(0);
  expect(commands.filter((command) => command.includes('artifact'))).toEqual([LOSS]);
});
