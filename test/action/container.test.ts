import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';

import { beforeEach, describe, expect, test } from '@jest/globals';

import { containerArguments } from '../../src/engine/container';
import { sha256 } from '../../src/support/digest';
import { runJob, runStep, type ToolRun, TOOLS, writeFakeDocker } from './support/fake-docker';
import { ENGINE, REPOSITORY, writeFile } from './support/files';
import { hasImage, IMAGE, podmanEnvironment } from './support/podman';
import { BUILD_COMMAND, source } from './support/programs';
import type { Project } from './support/project';
import { tables } from './support/rendering';
import type { StepInputs } from './support/runner';
import { useProject } from './support/workspace';

let project: Project;
useProject((created) => {
  project = created;
  Object.assign(project.inputs, { engine: '', deliver: 'artifact' });
});

const isImageAtHand = hasImage(IMAGE);
if (!isImageAtHand)
  process.stderr.write(`Skipped: the real container, since podman lacks ${IMAGE}: run "make image"\n`);

(isImageAtHand ? test : test.skip)(
  'the real container gates and optimizes, on a guest kernel',
  async () => {
    // As Bazel has it: the objects lie behind a link that leads out of the workspace.
    const build = (): void => {
      fs.mkdirSync('../out, elsewhere');
      fs.symlinkSync(path.resolve('../out, elsewhere'), 'build');
      execFileSync('bash', ['-ec', BUILD_COMMAND]);
    };
    const inputs = {
      image: IMAGE,
      container: 'podman',
      kernels: '6.12',
      'time-budget': '2',
      'base-command': BUILD_COMMAND,
    };
    const env = { ...podmanEnvironment(), BPFTRIM_ACCEL: 'tcg' };
    const result = await project.onPullRequest(
      project.propose(),
      { ...inputs, 'max-instructions': '+1' },
      { env, build },
    );

    expect(result).toMatchObject({ exitCode: 1, outputs: { verdict: 'fail' } });
    const [titles, row] = tables(project.github.comments[0]?.body ?? '')[0] ?? [];
    expect(titles).toEqual(['Program', 'Base', 'Head', 'Optimized', 'Verifier 6.12', 'Budget']);
    expect(row?.[4]).toMatch(/^\d+\s\(\+[\d.]+%\)$/);
    expect(Number(result.outputs['slots-after'])).toBeLessThan(Number(result.outputs['slots-before']));
    expect(fs.statSync('bpftrim-out/filter.bpf.o').uid).toBe(process.getuid?.());
  },
  300_000,
);

/** The registers in its BTF say that it was compiled for arm64. */
const ARM64_PROBE = `struct user_pt_regs { unsigned long regs[31], sp, pc, pstate; };
SEC("kprobe/f") int probe(struct user_pt_regs *context) { return context->pc > 0; }
`;

(isImageAtHand ? test : test.skip)(
  'the real container gets a kernel from a URL, and one from Debian for an arm64 object',
  async () => {
    const env = { ...podmanEnvironment(), BPFTRIM_ACCEL: 'tcg' };
    const copy = ['run', '--rm', '--network=none', '--entrypoint=cat', IMAGE, '/usr/share/bpftrim/kernels/6.1/vmlinuz'];
    const kernel = execFileSync('podman', copy, { env: { ...process.env, ...env }, maxBuffer: Infinity });
    const server = http.createServer((_, response) => response.end(kernel)).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/vmlinuz#sha256=${sha256(kernel)}`;
    project.origin.commit('main', {
      'bpf/arm.bpf.c': source(ARM64_PROBE),
      'bpftrim.yml': `version: 1\nkernels: ["5.10", "own=${url}"]`,
    });
    const result = await project
      .onPush({ image: IMAGE, container: 'podman', kernels: '' }, { env })
      .finally(() => server.close());

    expect(result).toMatchObject({ exitCode: 0, commands: [], outputs: { verdict: 'pass', unverified: '0' } });
    expect(result.summary).toMatch(
      /Checked on `5.10` .*, `5.10\/arm64` \(Linux `5.10.*-arm64`, emulated\), `own` \(Linux `6.1/,
    );
  },
  300_000,
);

test('every .git folder in what is mounted is hidden', () => {
  const folders = ['.git', 'base/.git', '.bpftrim/.git', 'a/b/c/.git', '../out/.git'].map((each) => path.resolve(each));
  for (const folder of folders) writeFile(`${folder}/config`);
  writeFile('submodule/.git', 'gitdir: ../.git/modules/submodule');
  fs.symlinkSync('.', 'loop');
  const mounts = { readable: [], writable: [path.resolve('../out')], kernels: '/cache/kernels', cover: '/empty' };
  const command = containerArguments(
    { program: 'podman', isPodman: true, users: 'host' },
    IMAGE,
    mounts,
    'measure',
    {},
  );
  const hidden = command.flatMap((word) => /source=\/empty,target=(.*),readonly$/.exec(word)?.[1] ?? []);
  expect(hidden.sort()).toEqual(folders.sort());
});

describe('with a stand-in for docker', () => {
  beforeEach(writeFakeDocker);
  const PUBLISHED = { image: 'localhost/published' };
  const run = (inputs: StepInputs, env = {}): Promise<ToolRun> => runJob(project, inputs, env);
  const lastRun = ({ calls }: ToolRun): string => calls.filter((call) => call.startsWith('run ')).pop() ?? '';

  test('a published image is pulled, and gets neither the network nor a token', async () => {
    const result = await run(PUBLISHED);
    expect(result).toMatchObject({ exitCode: 0, verbs: ['pull', 'run'] });
    expect(result.log).toContain('::group::bpftrim check\n');
    expect(lastRun(result)).toContain('--network=none');
    expect(lastRun(result)).toContain(`target=${path.resolve('.git')},readonly`);
    expect(lastRun(result).includes('--device=/dev/kvm')).toBe(fs.existsSync('/dev/kvm'));
    expect(fs.readFileSync(`${TOOLS}/environment`, 'utf8') + result.calls.join()).not.toMatch(
      /stand-in-token|RUNTIME_TOKEN/,
    );
  });

  test('one that cannot be pulled is built once, without kernels or buildx, and then comes from the cache', async () => {
    const first = await run({ image: 'localhost/absent', 'image-from': 'localhost/debian' }, { DOCKER_BUILDKIT: '1' });
    expect(first.verbs).toEqual(['pull', 'build', 'save', 'run']);
    expect(first.calls.find((call) => call.startsWith('build '))).toContain('--target=slim');
    expect(fs.readFileSync(`${REPOSITORY}/docker/Dockerfile`, 'utf8')).not.toMatch(
      /^\w+ --(mount|platform|link|chmod)/m,
    );
    expect(first.commands).toEqual([
      expect.stringMatching(/^::warning::.*localhost\/absent cannot be pulled.*manifest unknown/),
      expect.stringMatching(/^::notice::This run is slow because it builds.*is no release/),
    ]);
    const second = await run({ 'image-from': 'localhost/debian' });
    expect(second).toMatchObject({ exitCode: 0, commands: [], verbs: ['load', 'run'] });
  });

  test('bpftrim on PATH is used, unless an image is named', async () => {
    fs.symlinkSync(ENGINE, `${TOOLS}/bpftrim`);
    expect(await run({})).toMatchObject({ exitCode: 0, calls: [] });
    expect((await run(PUBLISHED)).verbs).toContain('run');
  });

  test.each([
    ['"name=seccomp,profile=builtin"', ` --security-opt=label=disable --user=${process.getuid?.() ?? 0}:`],
    ['"name=rootless"', ' --security-opt=label=disable --user=0:0 '],
    ['"name=userns"', ' --userns=host --user='],
  ])("with Docker's option %s, the engine is the job's user", async (option, expected) => {
    writeFile(`${TOOLS}/info.sh`, `echo '[${option}]'`);
    const command = lastRun(await run(PUBLISHED));
    expect(command).toContain(expected);
    // A rootless container can have none of the runner's groups.
    expect(command.includes('--group-add')).toBe(fs.existsSync('/dev/kvm') && !option.includes('rootless'));
  });

  const BUILDKIT_FAILURE = `#7 3.120 E: Failed to fetch cmake.deb  404  Not Found
#7 ERROR: process did not complete successfully: exit code: 100
------
3.120 E: Failed to fetch cmake.deb  404  Not Found
------
ERROR: failed to solve: exit code: 100`;

  test.each([
    [
      'version',
      1,
      'permission denied on\nthe socket',
      /docker does not work: permission denied on the socket; podman is not installed/,
    ],
    [
      'run',
      125,
      "docker: invalid mount config.\n\nRun 'docker run --help' for more information",
      /docker could not start the engine's container \(exit code 125\): docker: invalid mount config.$/,
    ],
    ['build', 1, BUILDKIT_FAILURE, /cannot be built \(exit code 1\): E: Failed to fetch cmake.deb.*failed to solve/],
  ])('a failure of docker %s keeps its cause', async (verb, code, output, expected) => {
    writeFile(`${TOOLS}/${verb}.sh`, `echo "${output}" >&2; exit ${code}`);
    const { exitCode, commands } = await run({});
    expect(exitCode).toBe(1);
    expect(commands.at(-1)).toMatch(expected);
  });

  test('KVM is probed once a job', async () => {
    const probes = ({ calls }: ToolRun): number => calls.filter((call) => call === 'probe').length;
    const first = await run({ ...PUBLISHED, 'time-budget': '0.1' });
    expect(first.calls).toContain('engine optimize');
    expect(lastRun(first)).toContain(`target=${path.resolve('../temp/bpftrim-job')} `);
    expect([first, await runStep(project, PUBLISHED), await run(PUBLISHED)].map(probes)).toEqual([1, 0, 1]);
  });

  const DEFAULT_KERNEL = { ...PUBLISHED, kernels: '' };
  const runsIn = (calls: string[]): string[] =>
    calls.flatMap((call) => /--network=(\w+).* localhost\/published (\w+)/.exec(call)?.slice(1).join(' ') ?? []);

  test('kernels that the image has need no network', async () => {
    const { exitCode, calls } = await run(DEFAULT_KERNEL, { HELD: '6.12' });
    expect({ exitCode, runs: runsIn(calls) }).toEqual({ exitCode: 0, runs: ['none kernels', 'none check'] });
    expect(project.github.storage.caches.map(({ key }) => key).join()).not.toContain('kernels');
  });

  test('any other is fetched once, by a container that gets the mirrors and alone may write the cache', async () => {
    const keyring = path.resolve('../mirror.gpg');
    writeFile(keyring);
    const servers = { BPFTRIM_DEBIAN_MIRROR: 'file:/mirror', BPFTRIM_DEBIAN_ARCHIVE: 'file:/archive' };
    const env = { ...servers, BPFTRIM_DEBIAN_KEYRING: keyring };
    const { exitCode, calls, downloads } = await run(DEFAULT_KERNEL, env);
    expect({ exitCode, downloads }).toEqual({ exitCode: 0, downloads: ['6.12'] });
    expect(runsIn(calls)).toEqual(['none kernels', 'host kernels', 'none check']);
    const [, fetching, measuring] = calls.filter((call) => call.startsWith('run '));
    expect(fetching).toContain('--env=BPFTRIM_DEBIAN_MIRROR --env=BPFTRIM_DEBIAN_ARCHIVE --env=BPFTRIM_DEBIAN_KEYRING');
    expect(fetching).toContain(`target=${keyring},readonly`);
    expect(fetching).toMatch(/ kernels fetch build\/filter.bpf.o$/);
    expect(fetching?.match(/target=[^,]*?(?= --)/g)).toEqual([expect.stringMatching(/\/kernels$/)]);
    expect(measuring).toMatch(/\/kernels,readonly /);
    expect(measuring).not.toContain('DEBIAN');

    expect(await run(DEFAULT_KERNEL, env)).toMatchObject({ exitCode: 0, downloads: [] });
    expect(project.github.storage.caches.filter(({ key }) => key.includes('kernels'))).toHaveLength(1);
  });

  test('the oldest guest is fetched after the gate, and the search goes on without it', async () => {
    const searching = { ...DEFAULT_KERNEL, 'time-budget': '0.1' };
    writeFile(`${TOOLS}/lost-5.10`);
    expect(await run(searching)).toMatchObject({
      exitCode: 0,
      commands: [expect.stringMatching(/^::warning::Linux 5.10 cannot check the optimized objects.*no answer/)],
    });
    fs.rmSync(`${TOOLS}/lost-5.10`);
    const { calls } = await run(searching);
    expect(calls.filter((call) => /^(engine|download)/.test(call))).toEqual([
      'engine check',
      'download 5.10',
      'engine optimize',
    ]);
  });

  test('a kernel that the mirror has lost comes from an entry of the cache for another configuration', async () => {
    project.origin.commit('main', { 'bpftrim.yml': 'version: 1' });
    expect((await run(DEFAULT_KERNEL)).downloads).toEqual(['far']);
    writeFile(`${TOOLS}/lost-far`);
    project.origin.commit('main', { 'bpftrim.yml': 'version: 1 # changed' });
    expect(await run(DEFAULT_KERNEL)).toMatchObject({
      exitCode: 0,
      commands: [expect.stringMatching(/^::warning::A kernel cannot be fetched, so an earlier run's copy.*no answer/)],
    });
    expect(await run(DEFAULT_KERNEL)).toMatchObject({ exitCode: 0, commands: [] });
  });

  test('a failed fetch fails the step with its cause, even without the gate', async () => {
    writeFile(`${TOOLS}/lost-6.12`);
    const result = await run({ ...DEFAULT_KERNEL, gate: 'false' });
    expect(result).toMatchObject({
      exitCode: 1,
      commands: ['::error::The kernels cannot be fetched, so nothing was measured (exit code 3): no answer'],
    });
    expect(result.outputs).toEqual({});
    expect(runsIn(result.calls)).toEqual(['none kernels', 'host kernels']);
  });

  test("the host's kernel is refused by name", async () => {
    const { commands } = await run({ ...PUBLISHED, kernels: 'host' });
    expect(commands).toEqual([expect.stringMatching(/^::error::Input "kernels": .* Example: kernels: 6.12$/)]);
  });
});
