// Declared specializations, with the committed bundle and the real engine.

import fs from 'node:fs';

import { expect, test } from '@jest/globals';

import { botPull, followInstructions, offeredFiles, unlistedAssumptions } from './support/offers';
import type { Project } from './support/project';
import { tables } from './support/rendering';
import { ONE_PACKET, portsDump, PORTS_SOURCE } from './support/specializations';
import { testOnHostKernel, useProject } from './support/workspace';

const CONFIG = `version: 1
specialize:
  - output: fast.bpf.o
    object: build/ports.bpf.o
    maps: { ports: ports.json }
`;
const [FAST, REWRITES] = ['bpftrim-out/fast.bpf.o', 'bpftrim-out/bpftrim.rewrites'];

let project: Project;
useProject((created) => {
  project = created;
  Object.assign(project.inputs, { 'time-budget': '1', 'min-gain': '1000' });
  project.origin.commit('main', { 'bpftrim.yml': CONFIG, 'bpf/ports.bpf.c': PORTS_SOURCE, 'ports.json': portsDump(1) });
});

function rowOf(markdown: string): string[] | undefined {
  return tables(markdown).find(([head]) => head?.[0] === 'Specialization')?.[1];
}

test('the comment and the summary have the assumptions, and no gain that was not measured', async () => {
  const { exitCode, summary } = await project.onPullRequest(project.propose());
  expect(exitCode).toBe(0);
  for (const markdown of [summary, project.github.comments[0]?.body ?? '']) {
    expect(rowOf(markdown)).toEqual([
      'fast.bpf.o',
      'ports',
      expect.stringMatching(/^\d+ → \d+ slots$/),
      'not measured',
    ]);
    expect(markdown).toMatch(/must arm it.*The guard is armed only while.*not measured: no kernel was asked/s);
  }
  expect(project.github.storage.artifact(/^bpftrim-results-/)).toMatchObject({
    'fast.bpf.o': fs.readFileSync(FAST),
    'bpftrim-specializations.json': fs.readFileSync('bpftrim-out/bpftrim-specializations.json'),
  });
});

testOnHostKernel('a native kernel measures the gain on the declared capture', async () => {
  project.origin.commit('main', { 'bpftrim.yml': `${CONFIG}    packets: one.pcap\n`, 'one.pcap': ONE_PACKET });
  const { exitCode, summary } = await project.onPush({ kernels: 'host', deliver: 'artifact' });
  expect(exitCode).toBe(0);
  expect(rowOf(summary)?.at(-1)).toMatch(/^[\d.]+ → [\d.]+ ns \(/);
});

test('it is offered whatever the gain, with commands that work, and again only for a new dump', async () => {
  expect(await project.onPush()).toMatchObject({ exitCode: 0, commands: [] });
  const pull = botPull(project);
  expect(pull.title).toMatch(/^Update the BPF specializations/);
  expect(offeredFiles(project)).toEqual(expect.arrayContaining([REWRITES, FAST]));
  fs.rmSync(FAST);
  const printed = followInstructions(project);
  expect(printed).toContain('ports holds 1 entry');
  expect(unlistedAssumptions(project, printed)).toEqual([]);
  expect(fs.readFileSync(FAST)).toEqual(project.origin.read(pull.branch, FAST));

  project.merge(pull);
  project.origin.commit('main', { README: 'Words' });
  expect((await project.onPush()).outputs['pull-request-url']).toBe('');

  const offeredRecord = async (files: Record<string, string>): Promise<string> => {
    project.origin.commit('main', files);
    await project.onPush();
    return project.origin.read(botPull(project).branch, REWRITES).toString();
  };
  expect(await offeredRecord({ 'ports.json': portsDump(3) })).toContain('entry 50000000 = 03000000');
  expect(await offeredRecord({ 'bpftrim.yml': 'version: 1\n' })).not.toContain('fast.bpf.o');
});

test('a bad dump fails the step with its line, unless the step does not specialize', async () => {
  project.origin.commit('main', { 'ports.json': '[{"key": ["0x01"], "value": ["0x01"]}]' });
  const { exitCode, summary } = await project.onPush();
  expect(exitCode).toBe(1);
  expect(summary).toMatch(/bpftrim.yml:3.*does not fit map ports/);
  expect((await project.onPush({ specialize: 'false' })).exitCode).toBe(0);
  expect(fs.existsSync(FAST)).toBe(false);
});
