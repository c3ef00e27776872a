import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { afterEach, beforeEach, expect } from '@jest/globals';

import { REPOSITORY } from '../action/support/files';
import { portsDump, PORTS_SOURCE } from '../action/support/specializations';
import { artifact, clearCache, createProject, GitLab, pipeline } from './support/gitlab';
import { NOTE_TOKEN } from './support/merge-request';
import { type Outcome, run, succeeds, testWith } from './support/tools';

interface OptimizeReport {
  totals: { slots_before: number; slots_after: number };
  objects: { slots_before: number; slots_after: number }[];
}

const test = testWith({ rsync: succeeds('rsync --version'), curl: succeeds('curl --version') });
const GATE = '--needs bpftrim-check';

let root: string;
let gitlab: GitLab;

// Not useWorkspace: gitlab-ci-local does not quote its paths.
beforeEach(async () => {
  root = fs.mkdtempSync(path.join(os.tmpdir(), 'bpftrim-gitlab-'));
  fs.mkdirSync(path.join(root, 'project/source'), { recursive: true });
  process.chdir(path.join(root, 'project'));
  gitlab = new GitLab();
  await gitlab.start();
});
afterEach(() => {
  gitlab.stop();
  process.chdir(REPOSITORY);
  fs.rmSync(root, { recursive: true });
});

/** Compiles the recipes' small program under another name, with `padding` more calls. */
async function compile(name: string, padding = 0): Promise<void> {
  const source = fs.readFileSync(path.join(REPOSITORY, 'examples/builds/counter.bpf.c'), 'utf8');
  const grown = source.replace('  struct flow flow', `${'  bpf_ktime_get_ns();\n'.repeat(padding)}$&`);
  fs.writeFileSync('../program.c', grown.replace('int count(', `int ${name}(`));
  await run(`clang-19 -target bpf -O2 -g -idirafter /usr/include/$(uname -m)-linux-gnu -c ../program.c \
    -o source/${name}.bpf.o`);
}

function passed({ status, log }: Outcome): string {
  if (status !== 0) throw new Error(log);
  return log;
}

function optimizeReport(): OptimizeReport {
  return JSON.parse(
    fs.readFileSync(artifact('bpftrim-optimize', 'bpftrim-out/optimize.json'), 'utf8'),
  ) as OptimizeReport;
}

function junit(): string {
  return fs.readFileSync(artifact('bpftrim-check', 'bpftrim-out/check.xml'), 'utf8');
}

test('a push leaves proved objects, and later pipelines start from its steps', async () => {
  await compile('count');
  await createProject();
  passed(await pipeline(gitlab.push()));
  gitlab.keep('main');
  const first = optimizeReport();
  expect(first.totals.slots_after).toBeLessThan(first.totals.slots_before);
  expect(junit()).toContain('<testcase');
  const out = artifact('bpftrim-optimize', 'bpftrim-out');
  await run(`bpftrim verify source/count.bpf.o ${out}/objects/count.bpf.o --rewrites ${out}/bpftrim.rewrites`);

  // With no time to search, a gain can only come from the cache, and then from the target branch's artifacts.
  passed(await pipeline({ ...gitlab.push(), BPFTRIM_TIME: '0' }, '--needs bpftrim-optimize'));
  expect(optimizeReport().totals).toEqual(first.totals);
  clearCache();
  const log = passed(await pipeline({ ...gitlab.mergeRequest(), BPFTRIM_TIME: '0' }));
  expect(log).toContain('The baseline is the report of the last successful pipeline on main.');
  expect(log).toMatch(/Set the variable BPFTRIM_NOTE_TOKEN.*PASS +bpftrim-note/s);
  expect(fs.readFileSync(artifact('bpftrim-note', 'bpftrim-out/summary.md'), 'utf8')).toContain('No program changed');
  expect(optimizeReport().totals).toEqual(first.totals);
});

test('declared specializations lie among the objects, with their record', async () => {
  fs.writeFileSync('../ports.c', PORTS_SOURCE);
  await run('clang-19 -target bpf -O2 -g -c ../ports.c -o source/ports.bpf.o');
  fs.writeFileSync('ports.json', portsDump(1));
  const entry = '{ output: fast.bpf.o, object: build/ports.bpf.o, maps: { ports: ports.json } }';
  fs.writeFileSync('bpftrim.yml', `version: 1\nspecialize: ${entry}\n`);
  await createProject({ inputs: { declared: 'specialize', 'time-budget': 0 } });
  passed(await pipeline(gitlab.push(), '--needs bpftrim-optimize'));
  const out = artifact('bpftrim-optimize', 'bpftrim-out');
  expect(fs.readFileSync(`${out}/specialize.json`, 'utf8')).toContain('"guarded_maps"');
  await run(`bpftrim verify source/ports.bpf.o ${out}/objects/fast.bpf.o --rewrites ${out}/bpftrim.rewrites`);
});

test("growth over the target branch's report fails the gate, with JUnit and a note, until it is accepted", async () => {
  const target = 'release/1.0+#2';
  await compile('count');
  await createProject();
  passed(await pipeline(gitlab.push(), GATE));
  gitlab.keep(target);
  gitlab.accessToken = 'read-api';

  await compile('count', 10);
  const { request } = gitlab;
  const variables = { ...gitlab.mergeRequest(target), BPFTRIM_API_TOKEN: 'read-api', BPFTRIM_NOTE_TOKEN: NOTE_TOKEN };
  const { status, log } = await pipeline({ ...variables, CI_MERGE_REQUEST_LABELS: 'do-not-accept-growth' });
  expect(log).toMatch(/FAIL +bpftrim-check/);
  expect(status).toBe(1);
  expect(junit()).toMatch(/<failure[^>]*instructions/);
  expect(request.writes).toEqual([
    expect.stringMatching(/^POST .*❌.*`--budget instructions=\+5%`.*add the label `accept-growth`.*still searching/s),
    expect.stringMatching(/^PUT .*❌.*Optimizing would save/s),
  ]);
  expect(fs.readFileSync(artifact('bpftrim-note', 'bpftrim-out/bpftrim-steps.html'), 'utf8')).toContain('<del>');

  passed(await pipeline({ ...variables, CI_MERGE_REQUEST_LABELS: 'bug,accept-growth' }, '--needs bpftrim-gate-note'));
  expect(request.notes).toMatchObject([{ body: expect.stringContaining('`accept-growth` accepted this growth') }]);
});

test('having no baseline is said, and only budgets on growth give way', async () => {
  await compile('count');
  await createProject();
  const log = passed(await pipeline(gitlab.mergeRequest(), GATE));
  expect(log).toContain('There is no baseline (HTTP 404)');
  expect(log).toMatch(/WARN +bpftrim-baseline/);
  expect(log).toContain('budgets on growth only warn');

  fs.writeFileSync('bpftrim.yml', 'version: 1\nbudgets:\n  - instructions: 10\n');
  expect((await pipeline(gitlab.mergeRequest(), GATE)).log).toMatch(/FAIL +bpftrim-check/);
});

test('an outage does not open the gate', async () => {
  await createProject();
  gitlab.failure = 502;
  const { log } = await pipeline(gitlab.mergeRequest(), 'bpftrim-baseline');
  expect(log).toContain('GitLab did not deliver the baseline (HTTP 502)');
  // The exit code of gitlab-ci-local does not heed `exit_codes`, but its verdict on the job does.
  expect(log).toMatch(/FAIL +bpftrim-baseline/);
});

test('the note can be turned off', async () => {
  await createProject({ inputs: { note: false } });
  const jobs = passed(await pipeline(gitlab.mergeRequest(), '--list'));
  expect(jobs).toContain('bpftrim-check');
  expect(jobs).not.toMatch(/^bpftrim-(gate-)?note/m);
});

test("the pipeline is held to GitLab's schema", async () => {
  await createProject({ more: { 'bpftrim-check': { artifacts: { when: 'sometimes' } } } });
  const { status, log } = await pipeline(gitlab.push(), '--list');
  expect(log).toMatch(/artifacts\.when|'when'/);
  expect(status).toBe(1);
});

test('the merging job has the gains of every shard, and a lost shard costs only its own', async () => {
  await compile('count');
  await compile('tally', 1);
  await createProject({ shardInputs: { shards: 2, 'merge-time-budget': 0 } });
  const improved = (): boolean[] => optimizeReport().objects.map((each) => each.slots_after < each.slots_before);

  passed(await pipeline(gitlab.push()));
  expect(improved()).toEqual([true, true]);

  clearCache();
  const template = 'ci/bpftrim-shards.gitlab-ci.yml';
  const text = fs.readFileSync(template, 'utf8');
  fs.writeFileSync(template, text.replace('  script:\n', '$&    - test "$CI_NODE_INDEX" != 2\n'));
  expect(passed(await pipeline(gitlab.push()))).toMatch(/WARN +bpftrim-shard.*2\/2/);
  expect(improved().sort()).toEqual([false, true]);
});
