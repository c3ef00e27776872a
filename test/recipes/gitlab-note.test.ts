// The bundle that writes the note on a merge request, run on reports as data.

import fs from 'node:fs';

import { afterEach, beforeEach, expect, test } from '@jest/globals';

import { enterWorkspace, writeFile } from '../action/support/files';
import { outsideCode } from '../action/support/rendering';
import { checked, checkReport, REFUSED } from '../action/support/reports';
import { GitLab, NOTE_SCRIPT } from './support/gitlab';
import { BOT, type MergeRequest, NOTE_TOKEN } from './support/merge-request';
import { attempt, type Environment, type Outcome } from './support/tools';

const REPORT = 'bpftrim-out/check.json';
const MARKER = '<!-- bpftrim-comment 1 bpftrim -->';

let gitlab: GitLab;
let request: MergeRequest;
let leave: () => void;

beforeEach(async () => {
  leave = enterWorkspace();
  ({ request } = gitlab = new GitLab());
  await gitlab.start();
  writeFile(REPORT, JSON.stringify(checkReport()));
});
afterEach(() => {
  gitlab.stop();
  leave();
});

function writeNote(variables: Environment = {}): Promise<Outcome> {
  const own = { BPFTRIM_NOTE_TOKEN: NOTE_TOKEN, BPFTRIM_NOTE_KEY: 'bpftrim' };
  return attempt(`'${process.execPath}' '${NOTE_SCRIPT}'`, { ...gitlab.mergeRequest(), ...own, ...variables });
}

test('there is one for each key, which is left alone while it is right', async () => {
  for (const key of ['bpftrim', 'gcc', 'bpftrim']) expect((await writeNote({ BPFTRIM_NOTE_KEY: key })).status).toBe(0);
  expect(request.writes).toEqual([
    expect.stringMatching(`^POST ${MARKER}\n### ✅[^]*There is no baseline.*bpftrim-baseline`),
    expect.stringMatching(/^POST <!-- bpftrim-comment 1 gcc -->/),
  ]);
});

test("its own is found on the third page, behind others' copies, and a second one goes", async () => {
  const copies = Array.from({ length: 250 }, () => ({ ...request.addNote(BOT + 1, MARKER) }));
  const quote = { ...request.addNote(BOT, `Quoting:\n${MARKER}`) };
  const { id } = request.addNote(BOT, MARKER);
  request.addNote(BOT, MARKER);
  expect((await writeNote()).status).toBe(0);
  expect(request.notes).toMatchObject([...copies, quote, { id, body: expect.stringContaining('✅') }]);
});

test('it is left to the pipeline of a later commit, and a merged result counts as its source', async () => {
  request.head = 'f'.repeat(40);
  expect(await writeNote()).toMatchObject({ status: 0, log: expect.stringContaining('has a later commit') });
  expect(request.writes).toEqual([]);
  await writeNote({ CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: request.head });
  expect(request.notes).toMatchObject([{ body: expect.stringContaining('at fffffff') }]);
});

test('it is there once after a write that landed and seemed to fail', async () => {
  request.faults.push(502);
  expect((await writeNote()).status).toBe(0);
  expect(request.notes).toHaveLength(1);
});

test.each([
  ['is missing', undefined, 'ended without a report'],
  ['is damaged', '{', 'cannot be used'],
])('a report that %s replaces an earlier verdict, and starts no note', async (_, content, words) => {
  if (content) writeFile(REPORT, content);
  else fs.rmSync(REPORT);
  await writeNote();
  expect(request.notes).toEqual([]);
  request.addNote(BOT, `${MARKER}\n✅`);
  await writeNote();
  expect(request.notes).toMatchObject([{ body: expect.stringMatching(`bpftrim: failed[^]*${words}`) }]);
});

test.each([
  [{ BPFTRIM_NOTE_TOKEN: '' }, 0, /Set the variable BPFTRIM_NOTE_TOKEN/],
  [{ BPFTRIM_NOTE_TOKEN: 'secret' }, 1, /HTTP 401\. BPFTRIM_NOTE_TOKEN must be .* scope api/],
  [{ BPFTRIM_NOTE_TOKEN: 'secret\nsecret' }, 1, /BPFTRIM_NOTE_TOKEN must be/],
  [{ BPFTRIM_NOTE_KEY: 'a -->' }, 1, /the input note-key must be/],
  [{ CI_MERGE_REQUEST_IID: '' }, 1, /the variable CI_MERGE_REQUEST_IID/],
])('with %j it ends with %i and says why', async (variables, status, words) => {
  const outcome = await writeNote(variables);
  expect(outcome).toMatchObject({ status, log: expect.stringMatching(words) });
  expect(outcome.log).not.toContain('secret');
  expect(request.writes).toEqual([]);
});

test('text from the objects is neither a quick action nor a reference', async () => {
  const name = '/close !1 ~bug %v1 $1 &1 #1 @all [[page]] {+a+} :x:';
  const kernels = [
    { kernel: 'host', configuration: 'default', ...REFUSED, log: `/merge\n${name}`, explanation: { cause: name } },
  ];
  const findings = [{ level: 'failure' as const, kind: 'refused', object: 'a.o', program: name, message: name }];
  writeFile(REPORT, JSON.stringify(checkReport([checked({ name, kernels })], { findings })));
  await writeNote();
  const body = request.notes[0]?.body ?? '';
  expect(body).toContain('\n /merge\n');
  expect(body).not.toMatch(/^\//m);
  expect(outsideCode(body)).not.toMatch(/close|[!~%$&#@](1|bug|v1|all)|\[\[|\{\+|:x:/);
});
