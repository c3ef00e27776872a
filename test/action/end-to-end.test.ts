// The committed bundle with the real engine on the examples. `make test` builds both first.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { beforeEach, expect, test } from '@jest/globals';

import { tables } from './support/rendering';
import { runBundle, type StepInputs, type StepResult } from './support/runner';
import { ENGINE, REPOSITORY, writeFile } from './support/files';
import { testOnHostKernel, useWorkspace } from './support/workspace';

const OBJECTS = ['balancer.bpf.o', 'firewall.bpf.o', 'router.bpf.o', 'tracer.bpf.o'];
const PROGRAMS = ['balancer', 'firewall', 'router', 'trace_exec', 'trace_exit'];

useWorkspace();

beforeEach(() => {
  for (const name of OBJECTS) writeFile(`build/${name}`, original(name));
});

function original(name: string): Buffer {
  return fs.readFileSync(path.join(REPOSITORY, 'build/examples', name));
}

function runAction(inputs: StepInputs): Promise<StepResult> {
  return runBundle({ objects: 'build/*.bpf.o', 'time-budget': '3', kernels: 'none', engine: ENGINE, ...inputs });
}

async function succeed(inputs: StepInputs): Promise<StepResult> {
  const result = await runAction(inputs);
  expect(result).toMatchObject({ commands: [], exitCode: 0 });
  return result;
}

/** The size of the code in a folder's objects, as LLVM sees it. */
function slotsIn(folder: string): string {
  const sections = execFileSync('llvm-objdump-19', [
    '-h',
    ...OBJECTS.map((name) => path.join(folder, name)),
  ]).toString();
  const sizes = [...sections.matchAll(/ ([0-9a-f]{8}) [0-9a-f]{16} TEXT$/gm)].map(([, size = '']) =>
    parseInt(size, 16),
  );
  return String(sizes.reduce((sum, size) => sum + size) / 8);
}

test('the objects shrink as reported, and the rewrite file gives the same bytes again', async () => {
  const { outputs, summary } = await succeed({});
  expect(outputs).toMatchObject({ 'slots-before': slotsIn('build'), 'slots-after': slotsIn('bpftrim-out') });
  expect(Number(outputs['slots-after'])).toBeLessThan(Number(outputs['slots-before']));
  expect(summary).toMatch(/^## bpftrim: [\d.]+% smaller/);
  expect(summary).toContain('No kernel checked the result');

  const inputs = OBJECTS.map((name) => `build/${name}`);
  execFileSync(ENGINE, ['apply', ...inputs, '--rewrites', outputs['rewrite-file'] ?? '', '-o', 'again/'], {
    stdio: 'pipe',
  });
  for (const name of OBJECTS) {
    expect(fs.readFileSync(`build/${name}`).equals(original(name))).toBe(true);
    expect(fs.readFileSync(`again/${name}`).equals(fs.readFileSync(`bpftrim-out/${name}`))).toBe(true);
  }
});

testOnHostKernel('the host kernel loads every result', async () => {
  const { summary } = await succeed({ kernels: 'host' });
  expect(summary).toMatch(/^## bpftrim: [\d.]+% smaller/);
  expect(summary).toContain('Checked on `host`');
  expect(summary).not.toMatch(/refused|WARNING/);
  expect(tables(summary)[0]?.[1]?.[4]).toMatch(/^[\d,]+ → [\d,]+$/);
});

testOnHostKernel('measuring gives the figures of the host kernel', async () => {
  const { summary } = await succeed({ 'time-budget': '0', kernels: 'host' });
  const figures = tables(summary)[0]
    ?.slice(1)
    .map((row) => row[5]);
  expect(figures).toEqual(PROGRAMS.map(() => expect.stringMatching(/^[1-9][\d,]*$/)));
});

test('measuring lists every program and writes only the report', async () => {
  const { outputs, summary } = await succeed({ 'time-budget': '0' });
  expect(outputs).toMatchObject({ 'slots-before': slotsIn('build'), 'slots-after': slotsIn('build') });
  expect(
    tables(summary)[0]
      ?.slice(1)
      .map((row) => row[1])
      .sort(),
  ).toEqual(PROGRAMS);
  expect(fs.readdirSync('bpftrim-out')).toEqual(['bpftrim-report.json']);
  const report: unknown = JSON.parse(fs.readFileSync(outputs['report-file'] ?? '', 'utf8'));
  const stats = execFileSync(ENGINE, ['stats', ...OBJECTS.map((name) => `build/${name}`), '--kernel=none', '--json']);
  expect(report).toMatchObject(JSON.parse(stats.toString()) as Record<string, unknown>);
});

test('a second run resumes from the first, and does not take its results for inputs', async () => {
  fs.rmSync('build', { recursive: true });
  writeFile('src/router.bpf.o', original('router.bpf.o'));
  const first = await succeed({ objects: '**/*.o', 'time-budget': '2' });
  const second = await succeed({ objects: '**/*.o', 'time-budget': '0.1' });
  expect(second.outputs['slots-before']).toBe(first.outputs['slots-before']);
  expect(Number(second.outputs['slots-after'])).toBeLessThanOrEqual(Number(first.outputs['slots-after']));
  expect(fs.readdirSync('bpftrim-out').sort()).toEqual(['bpftrim-report.json', 'bpftrim.rewrites', 'router.bpf.o']);
});

test('objects of the same name keep their folders', async () => {
  writeFile('x86/prog.o', original('router.bpf.o'));
  writeFile('arm/prog.o', original('tracer.bpf.o'));
  await succeed({ objects: '*/prog.o', 'time-budget': '0.5' });
  expect(fs.readFileSync('bpftrim-out/x86/prog.o').includes('routes4')).toBe(true);
  expect(fs.readFileSync('bpftrim-out/arm/prog.o').includes('trace_exit')).toBe(true);
});

test('a truncated object fails the step by name and leaves no result', async () => {
  writeFile('build/cut.bpf.o', original('router.bpf.o').subarray(0, 1000));
  const result = await runAction({});
  expect(result.exitCode).toBe(1);
  expect(result.commands).toEqual([expect.stringMatching(/^::error::.*\(exit code 2\): .*build\/cut\.bpf\.o/)]);
  expect(fs.readdirSync('bpftrim-out')).toEqual([]);
});

test('an unknown kernel fails the step by name', async () => {
  const result = await runAction({ kernels: 'hots' });
  expect(result.exitCode).toBe(1);
  expect(result.commands).toEqual([expect.stringMatching(/^::error::.*hots/)]);
});
