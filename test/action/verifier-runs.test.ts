// The verifier's work, its refusals and their repair, with the real engine on this machine's kernel.

import { expect } from '@jest/globals';

import { assumptionsIn, botPull } from './support/offers';
import { program, source, UNSAFE_READ } from './support/programs';
import { FILTER, type Project } from './support/project';
import { testOnHostKernel, useProject } from './support/workspace';

let project: Project;
useProject((created) => {
  project = created;
  project.inputs.kernels = 'host';
});

/** The newest verifiers do not walk each pass, so it is the body that must grow. */
const loop = (more = ''): string => `_Pragma("nounroll") for (int i = 0; i < 20; i++) { count(i);\n${more} }`;

testOnHostKernel(
  "growth of the verifier's work is in the headline with its loop, and a budget fails on it",
  async () => {
    project.changeFilter('main', 1, loop());
    await project.onPush();
    const pull = project.propose(1, loop('count(i + 20); count(i + 40);'));
    const result = await project.onPullRequest(pull);
    expect(result.exitCode).toBe(0);
    const [comment] = project.github.comments;
    expect(comment?.body).toMatch(
      /### ⚠️ bpftrim: verifier work grew by [\d.]+% for `filter` on `host`; every program/,
    );
    expect(comment?.body).toMatch(/\*\*\+[\d,]+\*\* for the loop at `filter\.bpf\.c:\d+`: `/);
    expect(result.commands[0]).toMatch(
      /^::notice .*file=bpf\/filter\.bpf\.c,line=\d+::This loop adds [\d,]+ verified instructions/,
    );

    const gated = await project.onPullRequest(pull, { 'max-verifier-work': '80% +10%' });
    expect(gated).toMatchObject({ exitCode: 1, outputs: { verdict: 'fail' } });
    expect(gated.summary).toMatch(
      /^### ❌ bpftrim: 1 program is over budget\n.*`max-verifier-work`.*\*\*\+[\d,]+\*\* for the loop/s,
    );
  },
);

testOnHostKernel('a refusal is explained in the comment, and at its line', async () => {
  await project.onPush();
  const result = await project.onPullRequest(project.propose(1, UNSAFE_READ));
  const line =
    source(program('filter', 1, UNSAFE_READ))
      .split('\n')
      .findIndex((text) => text.includes(UNSAFE_READ)) + 1;
  const [comment] = project.github.comments;
  expect(comment?.body).toMatch(/does not load on `host`\n {2}- \*\*Cause:\*\* .*\*\*Change:\*\* /s);
  expect(comment?.body).toContain(`**Refused at** \`filter.bpf.c:${line}\` in \`filter\`: \`${UNSAFE_READ}\``);
  expect(result.commands).toContainEqual(
    expect.stringMatching(`^::error title=bpftrim,file=${FILTER},line=${line}::filter: refused on host.* Cause: `),
  );
});

testOnHostKernel('the comment says what was walked, and coverage and growth with a floor are gated', async () => {
  await project.onPush();
  // Loads with other values walk the code behind a switch, unless they are refused.
  const hidden = program('filter', 2, `if (debug) { ${UNSAFE_READ} count(7); }`);
  project.origin.commit('topic', { [FILTER]: source('const volatile int debug = 0;\n', hidden) });
  const pull = project.github.addPull({ branch: 'topic' });
  const result = await project.onPullRequest(pull, { 'min-coverage': '90%', 'max-instructions': '+5% or +50' });
  expect(result).toMatchObject({ exitCode: 1, outputs: { verdict: 'fail' } });
  expect(result.summary).toMatch(
    /^### ❌ bpftrim: [^\n]*, 1 program is under the minimum coverage.*\(`min-coverage`\)/s,
  );
  expect(result.summary).toMatch(/\| [\d.]+%, the rest is behind `debug` \| .*\*\*under\*\* the minimum of 90% walked/);
});

testOnHostKernel('with the goal verifier, an offer is weighed in verified instructions', async () => {
  Object.assign(project.inputs, { goal: 'verifier', 'time-budget': '2' });
  expect((await project.onPush({ 'min-gain': '500' })).summary).toMatch(
    /a gain of \d+ verified instructions? is below/,
  );
  await project.onPush();
  expect(botPull(project).title).toMatch(/^Make the BPF programs [\d.]+% cheaper to verify and [\d.]+% smaller$/);

  project.merge(botPull(project));
  project.origin.commit('main', { README: 'words' });
  expect((await project.onPush()).summary).toContain('a gain of 0 verified instructions');
  expect(project.github.pulls).toHaveLength(1);
});

/** It is safe, but the compiler builds each address from the packet's start, which no verifier then follows. */
const CHECKSUM = `SEC("xdp") int filter(unsigned *context) {
  unsigned char *start = (void *)(long)context[0], *end = (void *)(long)context[1];
  if (start + 2 > end) return 2;
  unsigned short *options = (void *)(start + 2 + start[1]), total = 0;
  if ((void *)(options + 20) > (void *)end) return 2;
  _Pragma("nounroll") for (int i = 0; i < 20; i++) total ^= options[i];
  return total ? 1 : 2;
}
`;

testOnHostKernel('a repair is offered whatever it saves, and only until it is merged', async () => {
  Object.assign(project.inputs, { 'time-budget': '3', 'min-gain': '500' });
  project.origin.commit('main', { [FILTER]: source(CHECKSUM) });
  expect((await project.onPush()).summary).toMatch(/^## bpftrim: 1 refused program now loads/);
  const pull = botPull(project);
  expect(pull.title).toMatch(/^Make filter load/);
  expect(assumptionsIn(pull.body)[0]).toMatch(/^repairs: /);
  expect(pull.body).toContain('-->\n- **Now loads:** `filter` on `host`.\n- **Verifier headroom:**');

  project.origin.commit('main', { README: 'words' });
  expect((await project.onPush()).summary).toContain('Up to date');

  project.merge(pull);
  project.origin.commit('main', { README: 'other words' });
  expect((await project.onPush()).summary).toContain('is below the 500 of `min-gain`');
  expect(project.github.pulls).toHaveLength(1);
});

testOnHostKernel('a second pull request claims only what it adds to the first', async () => {
  project.inputs['time-budget'] = '1';
  const figures = (): (string | undefined)[][] =>
    [/with (\d+) → (\d+) verified/, /Size:\*\* (\d+) → (\d+)/].map(
      (each) => each.exec(botPull(project).body)?.slice(1) ?? [],
    );
  await project.onPush();
  const reached = figures().map(([, after]) => after);
  expect(reached).not.toContain(undefined);
  project.merge(botPull(project));
  project.origin.commit('main', { README: 'words' });
  await project.onPush({ allow: 'atomic-add' });
  expect(botPull(project).body).toContain('beyond what the committed rewrite file gains');
  expect(figures().map(([before]) => before)).toEqual(reached);
});
