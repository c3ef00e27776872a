// What one search hands to the next: the cache, and shards.

import fs from 'node:fs';

import { expect, test } from '@jest/globals';

import { writeFile } from './support/files';
import type { Project } from './support/project';
import type { StepResult } from './support/runner';
import { useProject } from './support/workspace';

let project: Project;
useProject((created) => {
  project = created;
  Object.assign(project.inputs, { 'time-budget': '1', deliver: 'artifact' });
});

function candidatesTried({ outputs }: StepResult): number {
  const report = fs.readFileSync(outputs['report-file'] ?? '', 'utf8');
  return (JSON.parse(report) as { search: { enumerated_candidates: number } }).search.enumerated_candidates;
}

test('code whose search has converged is not searched again, and its rewrite file not stored again', async () => {
  project.inputs['time-budget'] = '300';
  const first = await project.onPush();
  expect(candidatesTried(first)).toBeGreaterThan(0);
  project.origin.commit('docs', { README: 'words' });
  const second = await project.onPullRequest(project.github.addPull({ branch: 'docs' }));
  expect(candidatesTried(second)).toBe(0);
  expect(second.outputs['slots-after']).toBe(first.outputs['slots-after']);
  expect(project.github.storage.caches.filter(({ key }) => key.startsWith('bpftrim-rewrites-'))).toHaveLength(1);
});

test('a shard only uploads its steps, and a lost one costs only its gains', async () => {
  const { github } = project;
  const pull = project.propose();
  const shard = await project.onPullRequest(pull, { shard: '1/2', 'max-instructions': '1' });
  expect(shard).toMatchObject({ exitCode: 0, commands: [], outputs: { verdict: '' } });
  expect(github.calls).toEqual([]);
  expect(github.storage.artifacts).toMatchObject([{ name: expect.stringMatching(/^bpftrim-shard-1-of-2-/) }]);

  writeFile('../shards/one/bpftrim.rewrites', github.storage.artifact(/shard/)['bpftrim.rewrites']);
  const merged = await project.onPullRequest(pull, { 'time-budget': '0', reuse: '../shards/*/*.rewrites' });
  expect(merged).toMatchObject({ exitCode: 0, outputs: { 'slots-after': shard.outputs['slots-after'] } });
  expect(Number(merged.outputs['slots-after'])).toBeLessThan(Number(merged.outputs['slots-before']));

  const alone = await project.onPullRequest(pull, { reuse: 'lost/*.rewrites' });
  expect(alone).toMatchObject({ exitCode: 0, commands: [expect.stringMatching(/^::warning::Input "reuse"/)] });
});
