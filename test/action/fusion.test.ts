// Declared fusions, with the committed bundle and the real engine.

import fs from 'node:fs';

import { expect, test } from '@jest/globals';

import { refusingFilter } from './support/fusions';
import { botPull, followInstructions, offeredFiles, unlistedAssumptions } from './support/offers';
import type { Project } from './support/project';
import { tables } from './support/rendering';
import { useProject } from './support/workspace';

const CONFIG = `version: 1
fuse:
  - output: chain.bpf.o
    chain: [build/filter.bpf.o:filter, build/filter.bpf.o:other]
    hook: xdp
  - output: policy.bpf
    seccomp: [a.bpf, b.bpf]
`;
const [CHAIN, POLICY, REWRITES] = ['bpftrim-out/chain.bpf.o', 'bpftrim-out/policy.bpf', 'bpftrim-out/bpftrim.rewrites'];

let project: Project;
useProject((created) => {
  project = created;
  Object.assign(project.inputs, { 'time-budget': '1', 'min-gain': '1000' });
  project.origin.commit('main', { 'bpftrim.yml': CONFIG, 'a.bpf': refusingFilter(39), 'b.bpf': refusingFilter(110) });
});

test('the comment, the summary and the artifact have the fusions', async () => {
  const { exitCode, summary } = await project.onPullRequest(project.propose());
  expect(exitCode).toBe(0);
  for (const markdown of [summary, project.github.comments[0]?.body ?? '']) {
    expect(
      tables(markdown)
        .find(([head]) => head?.[0] === 'Fusion')
        ?.slice(1),
    ).toEqual([
      ['chain.bpf.o', 'xdp chain', 'fused holds filter, other', expect.stringMatching(/^\d+ → \d+ slots$/)],
      ['policy.bpf', 'seccomp', 'a.bpf, b.bpf', expect.stringMatching(/^8 → \d+ instructions$/)],
    ]);
  }
  expect(project.github.storage.artifact(/^bpftrim-results-/)).toMatchObject({
    'chain.bpf.o': fs.readFileSync(CHAIN),
    'policy.bpf': fs.readFileSync(POLICY),
    'bpftrim-fusions.json': fs.readFileSync('bpftrim-out/bpftrim-fusions.json'),
  });
});

test('new fusions are offered whatever the gain, and once, with commands that work', async () => {
  project.origin.commit('main', { 'bpftrim-out/policy.1.bpf': refusingFilter(1) });
  expect(await project.onPush()).toMatchObject({ exitCode: 0, commands: [] });
  const pull = botPull(project);
  expect(pull.title).toMatch(/^Update the BPF fusions/);
  expect(offeredFiles(project)).toEqual(expect.arrayContaining([REWRITES, CHAIN, POLICY]));
  expect(project.origin.git('ls-tree', '-r', '--name-only', pull.branch)).not.toContain('policy.1.bpf');
  for (const file of [CHAIN, POLICY]) fs.rmSync(file);
  const printed = followInstructions(project);
  expect(printed).toContain('fused holds filter, other');
  expect(unlistedAssumptions(project, printed)).toEqual([]);
  for (const file of [CHAIN, POLICY]) expect(fs.readFileSync(file)).toEqual(project.origin.read(pull.branch, file));

  project.merge(pull);
  project.origin.commit('main', { README: 'Words' });
  expect((await project.onPush()).outputs['pull-request-url']).toBe('');

  project.origin.commit('main', { 'bpftrim.yml': 'version: 1\n' });
  await project.onPush();
  expect(project.origin.read(botPull(project).branch, REWRITES).toString()).not.toContain('chain.bpf.o');
});

test('a fusion that cannot be made fails the step with its line, unless the step does not fuse', async () => {
  project.origin.commit('main', { 'bpftrim.yml': CONFIG.replace('xdp', 'tc') });
  const { exitCode, summary } = await project.onPush();
  expect(exitCode).toBe(1);
  expect(summary).toContain('bpftrim.yml:3');
  expect((await project.onPush({ fuse: 'false' })).exitCode).toBe(0);
  expect(fs.existsSync(POLICY)).toBe(false);
});
