// The committed bundle and its manifest, with a stand-in for the engine.

import { beforeEach, expect, test } from '@jest/globals';

import { DEFAULTS } from '../../src/workflow/inputs';
import { FAKE_ENGINE, writeFakeEngine } from './support/fake-engine';
import { optimizeReport } from './support/reports';
import { runBundle } from './support/runner';
import { writeFile } from './support/files';
import { manifest } from './support/manifest';
import { useWorkspace } from './support/workspace';

const INPUTS = { objects: 'a.o', engine: FAKE_ENGINE };

useWorkspace();

beforeEach(() => {
  writeFile('a.o');
});

test('action.yml names the bundle and has the same defaults', () => {
  expect(manifest.runs.main).toBe('dist/index.cjs');
  const defaults = Object.entries(manifest.inputs).flatMap(([name, input]) =>
    input.default && !input.default.startsWith('${{') ? [[name, input.default]] : [],
  );
  expect(Object.fromEntries(defaults)).toEqual(DEFAULTS);
});

test('sets exactly the outputs of action.yml', async () => {
  writeFakeEngine(optimizeReport());
  const result = await runBundle(INPUTS);
  expect(result.exitCode).toBe(0);
  expect(Object.keys(result.outputs).sort()).toEqual(Object.keys(manifest.outputs).sort());
});

test('exits with 1 on bad input', async () => {
  const result = await runBundle({});
  expect(result.exitCode).toBe(1);
  expect(result.commands).toEqual(['::error::Input "objects": it names no files. Example: objects: build/*.bpf.o']);
});

test.each(['SIGINT', 'SIGTERM'] as const)('hands %s to the engine and publishes what it kept', async (signal) => {
  writeFakeEngine(
    optimizeReport(undefined, { interrupted: true }),
    `trap 'report; exit 0' ${signal.slice(3)}; echo searching; for _ in $(seq 200); do sleep 0.05; done; exit 3`,
  );
  const result = await runBundle(INPUTS, {}, (log, action) => {
    if (log.includes('searching') && !action.killed) action.kill(signal);
  });
  expect(result.exitCode).toBe(0);
  expect(result.summary).toContain('The search was interrupted');
});
