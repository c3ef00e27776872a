// Where a released Action gets its engine.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { beforeEach, expect, test } from '@jest/globals';

import type { Release } from '../../src/engine/release';
import { sha256 } from '../../src/support/digest';
import { FAKE_GUESTS, runJob, runStep, TOOLS, writeFakeDocker } from './support/fake-docker';
import { writeFile } from './support/files';
import { privateOnes, releasesOf } from './support/github/releases';
import type { Project } from './support/project';
import { ASSET, release } from './support/released';
import { useProject } from './support/workspace';

const PUBLISHED = `localhost/published@sha256:${sha256('image')}`;
const ABSENT = `localhost/absent@sha256:${sha256('image')}`;

let project: Project;
let archive: Buffer;
useProject((created) => {
  project = created;
  Object.assign(project.inputs, { engine: '', deliver: 'artifact' });
});
beforeEach(() => {
  archive = packed('');
});

function packed(remark: string): Buffer {
  writeFile(
    '../pack/bpftrim/bin/bpftrim',
    `#!/bin/bash\n#${remark}\ntools='${path.resolve(TOOLS)}'${FAKE_GUESTS}`,
    0o755,
  );
  return execFileSync('tar', ['-C', '../pack', '-cz', 'bpftrim']);
}

function released(image = PUBLISHED, changes: Partial<Release> = {}): Record<string, string> {
  return release(project.github, image, archive, changes);
}

/** Has the Action see another system. */
function posingAs(platform: string, arch: string): Record<string, string> {
  const fields = JSON.stringify({ platform: { value: platform }, arch: { value: arch } });
  writeFile('../system.cjs', `Object.defineProperties(process, ${fields});`);
  return { NODE_OPTIONS: `--require=${path.resolve('../system.cjs')}` };
}

test("the release's image is pulled by its digest", async () => {
  writeFakeDocker();
  const result = await runJob(project, {}, released());
  expect(result).toMatchObject({ exitCode: 0, commands: [], verbs: ['pull', 'run'] });
  expect(result.calls).toContain(`pull ${PUBLISHED}`);
});

test("other sources than the release's are built", async () => {
  writeFakeDocker();
  const env = released();
  fs.unlinkSync('../action/packaging.cmake');
  writeFile('../action/packaging.cmake', '# Changed since.');
  expect(await runJob(project, {}, env)).toMatchObject({
    exitCode: 0,
    commands: [expect.stringMatching(/^::notice::This run is slow.*are not those of v1.2.3/)],
    verbs: ['build', 'save', 'run'],
  });
});

test('without a container engine, the binary runs, keeps its kernels in the cache and probes KVM once', async () => {
  writeFile(`${TOOLS}/qemu-system-x86_64`, '', 0o755);
  const first = await runJob(project, { kernels: '' }, released());
  expect(first).toMatchObject({ exitCode: 0, commands: [], calls: ['download 6.12', 'probe', 'engine check'] });
  expect(first.log).toContain('uses the binary of v1.2.3, since docker is not installed, and podman is not installed');
  expect(await runStep(project, { kernels: '' }, released())).toMatchObject({ exitCode: 0, calls: ['engine check'] });
});

test('a missing QEMU is named before any download', async () => {
  const { exitCode, commands, log } = await runJob(
    project,
    { kernels: '6.12' },
    { ...released(), ...posingAs('linux', 'arm64') },
  );
  expect(exitCode).toBe(1);
  expect(commands).toEqual([
    expect.stringMatching(/docker is not installed.*qemu-system-aarch64.*apt-get install.* qemu-system-arm"/),
  ]);
  expect(log).not.toContain('Downloading');
});

test('after a failed pull the binary runs, or without QEMU an image that is built', async () => {
  writeFakeDocker();
  expect(await runJob(project, {}, released(ABSENT))).toMatchObject({
    exitCode: 0,
    commands: [expect.stringMatching(/^::warning::.*cannot be pulled.*manifest unknown/)],
    verbs: ['pull'],
  });
  const { exitCode, verbs } = await runJob(project, { kernels: '' }, released(ABSENT));
  expect({ exitCode, verbs }).toEqual({ exitCode: 0, verbs: ['pull', 'build', 'save', 'run', 'run'] });
});

test("in a job's container, a docker that cannot see its files is passed over", async () => {
  writeFakeDocker();
  const { exitCode, verbs, log } = await runJob(
    project,
    {},
    { ...released(), GITHUB_WORKSPACE: '/__w/project/project' },
  );
  expect({ exitCode, verbs }).toEqual({ exitCode: 0, verbs: [] });
  expect(log).toContain("docker runs outside the job's container");
});

test('a download with a wrong checksum is never run', async () => {
  const env = released(ABSENT);
  const other = packed('another');
  for (const asset of releasesOf(project.github)[0]?.assets ?? []) asset.content = other;
  const refusal = `has the SHA-256 ${sha256(other)} and not the release's ${sha256(archive)}`;
  expect(await runJob(project, {}, env)).toMatchObject({
    exitCode: 1,
    calls: [],
    commands: [expect.stringContaining(refusal)],
  });

  writeFakeDocker();
  const built = await runJob(project, {}, env);
  expect(built).toMatchObject({ exitCode: 0, verbs: ['pull', 'build', 'save', 'run'] });
  expect(built.commands[1]).toContain(refusal);
});

test("an arm64 runner gets that machine's binary", async () => {
  const binaries = { amd64: { name: 'absent', sha256: sha256('') }, arm64: { name: ASSET, sha256: sha256(archive) } };
  const env = released(PUBLISHED, { binaries });
  expect((await runJob(project, {}, { ...env, ...posingAs('linux', 'arm64') })).exitCode).toBe(0);
  const { commands } = await runJob(project, {}, { ...env, ...posingAs('linux', 'x64') });
  expect(commands).toEqual([expect.stringContaining('/v1.2.3/absent cannot be downloaded: the server answered 404')]);
});

test("a private release is asked for with the token only on the job's own server", async () => {
  privateOnes.add(project.github);
  const usedApi = (): boolean => project.github.calls.some(({ operation }) => operation.includes('release'));
  expect([(await runJob(project, {}, released())).exitCode, usedApi()]).toEqual([1, false]);
  const sameServer = { ...released(), GITHUB_SERVER_URL: project.github.url };
  expect([(await runJob(project, {}, sameServer)).exitCode, usedApi()]).toEqual([0, true]);
});

test.each([
  ['darwin', 'arm64', 'macOS on arm64'],
  ['linux', 's390x', 'linux on s390x'],
])('%s on %s gets a clear word at once', async (platform, arch, name) => {
  writeFakeDocker();
  expect(await runJob(project, {}, { ...released(), ...posingAs(platform, arch) })).toMatchObject({
    exitCode: 1,
    calls: [],
    commands: [expect.stringContaining(`bpftrim runs on Linux for x86-64 and arm64, and this runner is ${name}.`)],
  });
});
