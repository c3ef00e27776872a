// Workloads and the goal of latency, with the real engine on this machine's kernel.

import { expect } from '@jest/globals';

import { botPull } from './support/offers';
import { source } from './support/programs';
import { FILTER, type Project } from './support/project';
import { testOnHostKernel, useProject } from './support/workspace';

const WORKLOAD = 'version: 1\nworkloads:\n  udp: { programs: filter }\n';

/** It reads so many words of the packet, each with a helper. */
function reader(words: number): string {
  return source(`static long (*load_bytes)(void *skb, unsigned offset, void *to, unsigned size) = (void *)26;
SEC("tc") int filter(void *skb) {
  unsigned word, total = 0;
  _Pragma("unroll") for (int i = 0; i < ${words}; i++) {
    if (load_bytes(skb, 16 + 4 * i, &word, 4)) return 2;
    total += word;
  }
  return total == 7;
}
`);
}

let project: Project;
useProject((created) => {
  project = created;
  project.inputs.kernels = 'host';
});

testOnHostKernel('one more call per run breaks a budget, and the comment shows it', async () => {
  project.origin.commit('main', { [FILTER]: reader(2), 'bpftrim.yml': `${WORKLOAD}budgets: { calls: +0 }\n` });
  await project.onPush();
  project.origin.commit('topic', { [FILTER]: reader(3) });
  const result = await project.onPullRequest(project.github.addPull({ branch: 'topic' }));
  expect(result).toMatchObject({ exitCode: 1, outputs: { verdict: 'fail' } });
  const [comment] = project.github.comments;
  expect(comment?.body).toContain('calls is 3 on host under the workload udp, over the budget of 2');
  expect(comment?.body).toMatch(/\| `udp` \| `filter` \| `host` \| 3&nbsp;\(\*\*\+1\*\*\) \| [\d.]+&nbsp;ns/);
});

testOnHostKernel(
  "with the configuration's goal of latency, a larger result is offered until it is merged",
  async () => {
    project.inputs['time-budget'] = '2';
    project.origin.commit('main', { [FILTER]: reader(2), 'bpftrim.yml': `${WORKLOAD}goal: latency\nallow: perfmon\n` });
    const { outputs } = await project.onPush();
    expect(Number(outputs['slots-after'])).toBeGreaterThan(Number(outputs['slots-before']));
    const pull = botPull(project);
    expect(pull.title).toMatch(/^Make the BPF programs .*(faster|fewer helper calls).* \(but .*larger\)$/);
    expect(pull.body).toMatch(/\*\*Run time:\*\* .* Helper calls per run: 2 → 0 /);
    expect(pull.body).toMatch(/\| `filter` \| `udp` \| .* \| 2 → \*\*0\*\* \|/);

    project.merge(pull);
    project.origin.commit('main', { README: 'words' });
    expect((await project.onPush({ 'min-gain': '20' })).summary).toMatch(/nanoseconds? is below the 20 of/);
    expect(project.github.pulls).toHaveLength(1);
  },
);

testOnHostKernel('under another goal, the pull request gives the time on a declared workload too', async () => {
  project.origin.commit('main', { 'bpftrim.yml': WORKLOAD });
  expect((await project.onPush({ 'time-budget': '1' })).commands).toEqual([]);
  expect(botPull(project).body).toMatch(
    /\*\*Run time:\*\* (no change beyond the noise|[\d.]+ → [\d.]+&nbsp;ns per run)/,
  );
});
