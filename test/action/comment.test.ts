import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

import { beforeEach, expect, test } from '@jest/globals';

import { writeFile } from './support/files';
import { ACTIONS_BOT, type Fault, FAULTS, type GitHub } from './support/github';
import type { Reply } from './support/github/http';
import type { PullRequest } from './support/github/rest';
import { BUILD_COMMAND, program, source } from './support/programs';
import { FILTER, type Project } from './support/project';
import { outsideCode, tables } from './support/rendering';
import { ONE_PACKET } from './support/specializations';
import { useProject } from './support/workspace';

let project: Project;
let github: GitHub;
let pull: PullRequest;
useProject((created) => ({ github } = project = created));

beforeEach(() => {
  pull = project.propose();
});

const bodies = (): string[] => github.comments.map(({ body }) => body);

test('is written once, left alone while it is right, and updated in place', async () => {
  await project.onPush();
  const first = await project.onPullRequest(pull, { 'time-budget': '1' });
  expect(first.outputs['comment-url']).toBe(`${github.page}/pull/1#issuecomment-1`);
  expect(github.calls.map(({ operation }) => operation)).toEqual([
    'pulls/get',
    ...['pulls/get', 'issues/list-comments', 'issues/create-comment'],
    ...['pulls/get', 'issues/list-comments', 'issues/update-comment'],
  ]);
  const [body = ''] = bodies();
  expect(body).toMatch(/^<!-- bpftrim-comment 1 bpf-\w+ -->\n### ✅/);
  expect(tables(body)[0]).toEqual([
    ['Program', 'Base', 'Head', 'Optimized'],
    [
      'filter in\u00a0filter.bpf.o',
      expect.stringMatching(/^\d+$/),
      expect.stringMatching(/^\d+\s\(\+\d+\), stack\s\+4$/),
      expect.stringMatching(/\(−\d+\)$/),
    ],
  ]);
  expect(tables(first.summary)).toEqual(tables(body));
  expect(body).toContain('the assembly in `bpftrim-steps.html`');
  expect(github.storage.artifact(/^bpftrim-results-/)['bpftrim-steps.html']?.toString()).toMatch(
    /this change touches.*<code>filter<\/code>.*<i>filter\.bpf\.c:\d+: .*<del>- .*Other programs.*<code>other</s,
  );

  await project.onPullRequest(pull, { 'time-budget': '1' }, { env: { GITHUB_RUN_ID: '2' } });
  expect(github.writes).toEqual([]);

  project.changeFilter('topic', 2);
  await project.onPullRequest(pull);
  expect(github.writes).toEqual(['issues/update-comment']);
  expect(bodies()).toEqual([expect.stringContaining('No program changed')]);
});

test('is one for each job and each cell of a matrix', async () => {
  await project.onPullRequest(pull);
  await project.onPullRequest(pull, {}, { env: { GITHUB_JOB: 'other' } });
  for (const cc of ['gcc', 'clang', 'gcc']) await project.onPullRequest(pull, { matrix: JSON.stringify({ cc }) });
  expect(bodies().map((body) => /Job `(.*?)`/.exec(body)?.[1])).toEqual(['bpf', 'other', 'bpf, gcc', 'bpf, clang']);
});

test('is one for each call of a reusable workflow with other inputs', async () => {
  const calls: Record<string, string>[] = [
    {},
    { objects: 'build/filter.bpf.o' },
    { config: 'none' },
    { gate: 'false' },
  ];
  for (const inputs of calls) await project.onPullRequest(pull, inputs);
  expect(bodies()).toHaveLength(3);
});

test.each([ACTIONS_BOT, 'an-app[bot]'])("of %s is found on the fourth page, behind others' copies", async (login) => {
  github.login = login;
  await project.onPullRequest(pull);
  const [copy = ''] = github.comments.splice(0).map(({ body }) => body);
  for (let i = 0; i < 350; i++) github.addComment(pull.number, i % 2 ? 'author' : 'another-app[bot]', copy);
  github.addComment(pull.number, login, `Quoting:\n${copy}`);
  const own = github.addComment(pull.number, login, copy);

  await project.onPullRequest(pull, { 'max-instructions': '10' });
  expect(github.comments.filter(({ body }) => body.includes('over budget'))).toEqual([own]);
  expect(github.comments).toHaveLength(352);
  expect(github.calls.length).toBeLessThanOrEqual(10);
});

test.each([
  ['issues/list-comments', 'badGateway'],
  ['issues/list-comments', 'quotaEndsSoon'],
  ['issues/create-comment', 'badGateway'],
  ['issues/create-comment', 'secondaryLimit'],
  ['issues/create-comment', 'landedThenBadGateway'],
  ['issues/create-comment', 'landedThenHungUp'],
] as const)('is there once after %s meets %s', async (operation, fault) => {
  github.fail(operation, FAULTS[fault]);
  expect(await project.onPullRequest(pull)).toMatchObject({ exitCode: 0, commands: [] });
  expect(bodies()).toHaveLength(1);
});

test('is there once if the first write lands only after it was repeated', async () => {
  let late: () => Reply;
  const stall: Fault = (perform) => ((late = perform), FAULTS.badGateway());
  github.fail('issues/create-comment', stall, (perform) => (late(), perform()));
  await project.onPullRequest(pull);
  expect(github.writes).toEqual(['issues/create-comment', 'issues/create-comment', 'issues/delete-comment']);
  expect(bodies()).toHaveLength(1);
});

test.each([
  ['unprocessable', 1],
  ['quotaEndsInAnHour', 1],
  ['badGateway', 3],
] as const)('that meets %s %i times costs a warning and not the build', async (fault, times) => {
  github.fail('issues/create-comment', ...Array<Fault>(times).fill(FAULTS[fault]));
  const result = await project.onPullRequest(pull);
  expect(result).toMatchObject({ exitCode: 0, commands: [expect.stringMatching(/^::warning::The comment was not/)] });
  expect(github.writes).toHaveLength(times);
});

test('is left to the run of a later commit', async () => {
  github.fail('pulls/get', (perform) => (project.changeFilter('topic', 4), perform()));
  await project.onPullRequest(pull);
  expect(bodies()).toEqual([]);
});

test('stops saying that all is well when the step fails', async () => {
  await project.onPullRequest(pull);
  expect((await project.onPullRequest(pull, {}, { build: () => undefined })).exitCode).toBe(1);
  expect(bodies()).toEqual([expect.stringContaining('bpftrim: failed')]);
});

test('can be kept to changes, or turned off, and needs no token', async () => {
  await project.onPush();
  for (const inputs of [{ comment: 'false' }, { 'github-token': '' }] as Record<string, string>[]) {
    expect((await project.onPullRequest(pull, inputs)).exitCode).toBe(0);
    expect(github.writes).toEqual([]);
  }
  project.origin.commit('docs', { README: 'words' });
  await project.onPullRequest(github.addPull({ branch: 'docs' }), { comment: 'changes' });
  await project.onPullRequest(pull, { comment: 'changes' });
  expect(github.comments.map(({ issue }) => issue)).toEqual([pull.number]);
});

test('fits 1,000 programs, those at fault first, and points to the rest', async () => {
  const programs = Array.from({ length: 1000 }, (_, i) =>
    program(`tail_handle_ipv4_from_netdev_${i}`, i === 700 ? 2 : 1),
  );
  project.origin.commit('topic', { [FILTER]: source(...programs) });
  const result = await project.onPullRequest(pull, { 'max-instructions': '15' });
  const [body = ''] = bodies();
  expect(tables(body)[0]?.[1]?.[0]).toContain('netdev_700');
  expect(body).toMatch(/…and 994 more programs in the job summary.*\[The run\]\(.*\/actions\/runs\/1\)/s);
  expect(tables(result.summary)[0]).toHaveLength(1001);
});

test('keeps names and source lines as text, as do the annotations', async () => {
  const name = '@everyone **x** ##[error]y';
  // The compiler allows no such name, so it is put into the object afterwards.
  const placeholder = 'n'.repeat(name.length);
  const build = (): void => {
    execFileSync('bash', ['-ec', BUILD_COMMAND]);
    for (const file of fs.readdirSync('build').map((entry) => `build/${entry}`)) {
      fs.writeFileSync(file, fs.readFileSync(file, 'latin1').replaceAll(placeholder, name), 'latin1');
    }
  };
  await project.onPush();
  project.origin.commit('topic', {
    [FILTER]: source(
      program('filter', 2, 'asm volatile("r0 = 0" ::: "r0"); // ``` </details> @everyone #1 ' + placeholder),
      program('other', 1),
    ),
    'bpf/@everyone,line=1::x.bpf.c': source(program(placeholder, 5)).replace('+= 1;', `+= 1; // ${placeholder}`),
  });
  const result = await project.onPullRequest(pull, { 'max-instructions': '15', 'time-budget': '1' }, { build });
  const [body = ''] = bodies();
  expect(body).toContain(name);
  expect(outsideCode(body)).not.toContain('everyone');
  expect(
    result.commands.filter((line) => !/^::(error|notice)( title=bpftrim,file=[^,:]+,line=\d+)?::/.test(line)),
  ).toEqual([]);
});

test('gives the latency where packets are configured', async () => {
  const build = (): void => {
    execFileSync('bash', ['-ec', BUILD_COMMAND]);
    writeFile('traffic.pcap', ONE_PACKET);
    writeFile('empty.json', '[]');
  };
  const inputs = { packets: 'traffic.pcap', maps: 'counters=empty.json elsewhere=empty.json' };
  await project.onPush(inputs, { build });
  await project.onPullRequest(pull, inputs, { build });
  expect(tables(bodies()[0] ?? '')[0]?.map((row) => row.at(-1))).toEqual([
    'Latency',
    expect.stringMatching(/^[\d.]+\sns\s\(estimate\)$/),
  ]);
});
