// What `bpftrim init` writes, in the hands of an editor and of the Action.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

import { expect } from '@jest/globals';
import { parse } from 'yaml';

import { ENGINE } from './support/files';
import { manifest } from './support/manifest';
import { BUILD_COMMAND, program, source, UNSAFE_READ } from './support/programs';
import type { Project } from './support/project';
import type { StepInputs } from './support/runner';
import { schemaErrors } from './support/schema';
import { testOnHostKernel, useProject } from './support/workspace';

interface Workflow {
  jobs: { bpftrim: { steps: { uses?: string; with?: StepInputs }[] } };
}

const ACTION = 'someone/bpftrim@v1';

/** Each of these programs needs another part of the configuration. */
const AWKWARD = source(
  'const volatile int debug = 0;\nextern int appended(void);\n',
  program('switched', 1, 'if (debug) count(7);'),
  program('incomplete', 1, 'if (appended()) return 1;'),
  program('refused', 1, UNSAFE_READ),
  'SEC("from-wire") int untyped(void *context) { return 0; }\n',
);

let project: Project;
useProject((created) => (project = created));

testOnHostKernel('its configuration fits the schema, and its workflow passes until a program outgrows it', async () => {
  project.origin.commit('main', { 'bpf/awkward.bpf.c': AWKWARD });
  await project.onPush({ deliver: 'artifact' });
  const objects = fs.readdirSync('build').map((name) => `build/${name}`);
  execFileSync(ENGINE, ['init', ...objects, '--kernel', 'host', '--build', BUILD_COMMAND, '--action', ACTION]);

  const config = fs.readFileSync('bpftrim.yml', 'utf8');
  expect(schemaErrors(config)).toEqual([]);
  expect(Object.keys(parse(config) as object)).toEqual(
    expect.arrayContaining(['program-types', 'stubs', 'configurations', 'expected-failures', 'budgets']),
  );

  const workflow = parse(fs.readFileSync('.github/workflows/bpftrim.yml', 'utf8')) as Workflow;
  const inputs = workflow.jobs.bpftrim.steps.find(({ uses }) => uses === ACTION)?.with ?? {};
  expect(Object.keys(manifest.inputs)).toEqual(expect.arrayContaining(Object.keys(inputs)));

  project.origin.commit('main', { 'bpftrim.yml': config });
  Object.assign(project.inputs, { objects: '', kernels: '' }, inputs);
  project.origin.commit('notes', { 'README.md': 'No program changes.' });
  const harmless = await project.onPullRequest(project.github.addPull({ branch: 'notes' }));
  expect(harmless).toMatchObject({ exitCode: 0, outputs: { verdict: 'pass' } });

  const grown = await project.onPullRequest(project.propose(20));
  expect(grown).toMatchObject({ exitCode: 1, outputs: { verdict: 'fail' } });
  expect(grown.summary).toContain('(`max-instructions`)');
});
