import fs from 'node:fs';
import path from 'node:path';

import { beforeEach, describe, expect, test } from '@jest/globals';

import { FAKE_ENGINE, fakeEngineArguments, writeFakeEngine } from './support/fake-engine';
import { checked, checkReport, optimizeReport } from './support/reports';
import { runBundle, type StepInputs, type StepResult } from './support/runner';
import { writeFile } from './support/files';
import { useWorkspace } from './support/workspace';

useWorkspace();

beforeEach(() => {
  writeFile('a.o');
  writeFakeEngine(optimizeReport());
});

function runStep(inputs: StepInputs = {}, environment = {}): Promise<StepResult> {
  return runBundle({ objects: '*.o', engine: FAKE_ENGINE, ...inputs }, environment);
}

function expectFailure(result: StepResult, message: string): void {
  expect(result.exitCode).toBe(1);
  expect(result.commands).toEqual([expect.stringMatching(/^::error::/)]);
  expect(result.commands[0]).toContain(message);
  expect(result.summary).toMatch(/^## bpftrim: failed\n/);
  expect(result.outputs).toEqual({});
}

test('optimizes, and publishes the summary and the outputs', async () => {
  writeFile('-$(b) c.o');
  const result = await runStep({ 'time-budget': '2.5', kernels: 'host 6.1', 'output-dir': 'new/out' });

  const out = path.resolve('new/out');
  expect(fakeEngineArguments('optimize')).toEqual([
    ...['optimize', './-$(b) c.o', 'a.o', '-o', `${out}/`, '--time', '2.5', '--rewrites', `${out}/bpftrim.rewrites`],
    ...['--report', `${out}/bpftrim-report.json`, '--kernel', 'host', '--kernel', '6.1'],
  ]);
  expect(result).toMatchObject({ exitCode: 0, commands: [] });
  expect(result.outputs).toMatchObject({
    verdict: 'pass',
    'output-dir': out,
    'report-file': `${out}/bpftrim-report.json`,
    'rewrite-file': `${out}/bpftrim.rewrites`,
    'slots-before': '100',
    'slots-after': '90',
  });
  expect(result.summary).toMatch(/^## bpftrim: 10.0% smaller/);
  expect(result.log).toMatch(/\nbpftrim: 10.0% smaller, 100 → 90 slots\n$/);
});

test('only measures with a time-budget of 0', async () => {
  const result = await runStep({ 'time-budget': '0' });
  expect(fs.existsSync('tools/optimize.arguments')).toBe(false);
  expect(result.outputs).toMatchObject({ 'rewrite-file': '', 'slots-before': '100', 'slots-after': '100' });
});

test('passes the configuration and the budgets on', async () => {
  writeFile('ci.yml');
  await runStep({ config: 'ci.yml', 'max-instructions': '4,096 +5%\ntrace_*:+20' });
  expect(fakeEngineArguments('check').slice(4)).toEqual([
    ...['--config', 'ci.yml', '--budget=instructions=4,096', '--budget=instructions=+5%'],
    ...['--budget=trace_*:instructions=+20', '--base', 'none'],
  ]);
  expect(fakeEngineArguments('optimize').slice(-2)).toEqual(['--config', 'ci.yml']);
});

test('passes on the goal of latency with the opt-ins, the packets and the dumps that fit', async () => {
  for (const file of ['one.pcap', 'dump.json']) writeFile(file);
  await runStep({ goal: 'latency', allow: 'direct-reads, inline', packets: 'one.pcap', maps: 'absent=dump.json' });
  expect(fakeEngineArguments('optimize').slice(-8).join(' ')).toBe(
    '--goal latency --allow direct-reads --allow inline --packets one.pcap',
  );
});

test("passes on the budgets on the verifier's work, and the goal", async () => {
  const result = await runStep({ 'max-verifier-work': '80% xdp_*:+10%', goal: 'verifier' });
  expect(fakeEngineArguments('check').slice(4, 6)).toEqual([
    '--budget=verified-instructions=80%',
    '--budget=xdp_*:verified-instructions=+10%',
  ]);
  expect(fakeEngineArguments('optimize').slice(-2)).toEqual(['--goal', 'verifier']);
  expect(result.summary).toMatch(/^## bpftrim: 8.3% cheaper to verify, 100 → 90 slots\n/);
});

test.each([
  [undefined, 0, '⚠️'],
  [{ slots: 100, removed: [] }, 1, '❌'],
])('with the base %j, an undecided program is weighed as a refusal is', async (base, exitCode, sign) => {
  const load = { kernel: 'host', configuration: 'default', loaded: false, undecided: true };
  const finding = {
    level: 'undecided',
    kind: 'unverified',
    message: 'slow',
    object: 'a.o',
    program: 'filter',
  } as const;
  writeFile(
    'tools/check.json',
    JSON.stringify(checkReport([checked({ kernels: [load] })], { base, findings: [finding] })),
  );
  const result = await runStep();
  expect(result.exitCode).toBe(exitCode);
  expect(result.summary).toContain(`### ${sign} bpftrim: 1 program is undecided`);
});

test('the engine sees no token', async () => {
  writeFakeEngine(optimizeReport(), 'env > tools/environment; report');
  await runStep({ 'github-token': 'hush' }, { ACTIONS_RUNTIME_TOKEN: 'hush', GH_TOKEN: 'hush', KEPT: 'kept' });
  expect(fs.readFileSync('tools/environment', 'utf8').match(/hush|kept/g)).toEqual(['kept']);
});

test('leaves an earlier rewrite file for the engine to resume from', async () => {
  writeFile('bpftrim-out/bpftrim.rewrites', 'earlier steps\n');
  writeFakeEngine(optimizeReport(), 'cat bpftrim-out/bpftrim.rewrites; report');
  expect((await runStep()).log).toContain('\nearlier steps\n');
});

test('never publishes an earlier report', async () => {
  writeFile('bpftrim-out/bpftrim-report.json', JSON.stringify(optimizeReport()));
  writeFakeEngine(null, 'exit 0');
  expectFailure(await runStep(), 'bpftrim-report.json cannot be used');
});

test('succeeds with a warning if the summary cannot be written', async () => {
  const result = await runStep({}, { GITHUB_STEP_SUMMARY: 'absent/summary' });
  expect(result.exitCode).toBe(0);
  expect(result.commands).toEqual([expect.stringMatching(/^::warning::The job summary cannot be written/)]);
});

test("the engine's output is logged, and is never a workflow command", async () => {
  writeFakeEngine(
    optimizeReport(),
    String.raw`echo '::error::one'; echo 'x ##[error]two' >&2; printf 'x\r::add-mask::three\033[2J'; report`,
  );
  const result = await runStep();
  expect(result.commands).toEqual([]);
  for (const text of ['one', 'two', 'three\ufffd[2J']) expect(result.log).toContain(text);
});

describe('the engine', () => {
  test.each(['', 'bpftrim'])('is found on PATH if the input is %j', async (engine) => {
    expect((await runStep({ engine }, { PATH: path.resolve('tools') })).exitCode).toBe(0);
  });

  test('is found in the working directory by its bare name', async () => {
    fs.renameSync(FAKE_ENGINE, 'trim');
    expect((await runStep({ engine: 'trim' })).exitCode).toBe(0);
  });

  test('must be on PATH if it is not named and no container can run', async () => {
    expectFailure(
      await runStep({ engine: '' }, { PATH: '' }),
      'No container can be started: docker is not installed; podman',
    );
  });

  test.each(['absent/bpftrim', 'a.o', 'tools/'])('cannot be %j', async (engine) => {
    expectFailure(await runStep({ engine }), `Input "engine": "${engine}" is not an executable file. Example:`);
  });

  test('fails the step if it cannot be started', async () => {
    writeFile('broken', '#!/absent/interpreter\n', 0o755);
    expectFailure(await runStep({ engine: 'broken' }), 'broken');
  });

  test.each([
    ['echo searching >&2; echo "a.o: not ELF" >&2; echo >&2; exit 2', 'refused its input (exit code 2): a.o: not ELF'],
    ['report; echo "disk full" >&2; exit 3', 'could not finish on this machine (exit code 3): disk full'],
    ['exit 127', 'The engine failed (exit code 127)'],
    ['kill -KILL $$', 'bpftrim optimize was ended by SIGKILL'],
  ])('fails the step after: %s', async (script, message) => {
    writeFakeEngine(optimizeReport(), script);
    expectFailure(await runStep(), message);
  });
});

describe('bad input', () => {
  test.each([
    [{ objects: 'b/*.o' }, 'Input "objects": "b/*.o" matches no file'],
    [{ 'time-budget': '1\n::warning::x' }, 'Input "time-budget": "1 ::warning::x" is not a number'],
  ])('%j fails before anything is written', async (inputs, message) => {
    expectFailure(await runStep(inputs), message);
    expect(fs.existsSync('bpftrim-out')).toBe(false);
  });

  test('a Git LFS pointer in place of an object fails with the remedy', async () => {
    writeFile('a.o', 'version https://git-lfs.github.com/spec/v1\n');
    expectFailure(await runStep(), '"a.o" is a Git LFS pointer; give actions/checkout "lfs: true"');
  });

  test('a file as output-dir fails', async () => {
    expectFailure(await runStep({ 'output-dir': FAKE_ENGINE }), 'Input "output-dir": "tools/bpftrim" is not a folder');
  });
});
