import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';

import { beforeEach, describe, expect, test } from '@jest/globals';

import { containerCommand } from '../../src/engine/container';
import { sha256 } from '../../src/support/digest';
import { ENGINE, writeFile } from './support/files';
import { hasImage, IMAGE, podmanEnvironment } from './support/podman';
import { BUILD_COMMAND, source } from './support/programs';
import type { Project } from './support/project';
import { tables } from './support/rendering';
import type { StepInputs, StepResult } from './support/runner';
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
    expect(result.summary).toMatch(/Checked on `5.10` .*, `5.10\/arm64` \(Linux `5.10.*-arm64`\), `own` \(Linux `6.1/);
  },
  300_000,
);

test('every .git folder in what is mounted is hidden', () => {
  const folders = ['.git', 'base/.git', '.bpftrim/.git', 'a/b/c/.git', '../out/.git'].map((each) => path.resolve(each));
  for (const folder of folders) writeFile(`${folder}/config`);
  writeFile('submodule/.git', 'gitdir: ../.git/modules/submodule');
  fs.symlinkSync('.', 'loop');
  const command = containerCommand('podman', IMAGE, {
    readable: [],
    writable: [path.resolve('../out')],
    kernels: '/cache/kernels',
    cover: '/empty',
  });
  const hidden = command.flatMap((word) => /source=\/empty,target=(.*),readonly$/.exec(word)?.[1] ?? []);
  expect(hidden.sort()).toEqual(folders.sort());
});

describe('with a stand-in for docker', () => {
  const TOOLS = '../tools';

  /**
   * It keeps an image as a line in a file, pulls only what is called published, and runs the local engine. It fetches
   * kernels itself, and takes any configuration to name one that the image lacks.
   */
  beforeEach(() => {
    const script = `#!/bin/bash
tools=$(dirname "$0")
echo "$*" >> "$tools/calls"
case $1 in
  image) grep -qxF "$3" "$tools/images" ;;
  pull) [[ $2 == */published ]] || { echo 'manifest unknown' >&2; exit 1; } ;;
  build) [[ -f docker/Dockerfile ]] && grep -oP '(?<=--tag=)\\S+' <<< "$*" >> "$tools/images" ;;
  save) echo "$4" > "$3" ;;
  load) cat "$3" >> "$tools/images" ;;
  run)
    env > "$tools/environment"
    options=$*
    while [[ $1 != localhost/* ]]; do [[ $1 != --env=*=* ]] || export "\${1#--env=}"; shift; done
    [[ $2 == kernels ]] || BPFTRIM_DEFAULT_KERNEL=none exec "${ENGINE}" "\${@:2}"
    [[ ! -f bpftrim.yml || -f $BPFTRIM_CACHE_DIR/kernels/far/vmlinuz ]] && exit
    [[ $options == *--network=host* && $BPFTRIM_DEBIAN_MIRROR != *down ]] || { echo 'no answer' >&2; exit 3; }
    install -D /dev/null "$BPFTRIM_CACHE_DIR/kernels/far/vmlinuz" && echo download >> "$tools/calls" ;;
esac`;
    writeFile(`${TOOLS}/docker`, script, 0o755);
  });

  /** A run on a fresh runner, with the docker commands that it gave. */
  async function run(inputs: StepInputs, env = {}): Promise<StepResult & { calls: string[]; verbs: string[] }> {
    for (const file of ['calls', 'images']) writeFile(`${TOOLS}/${file}`);
    const result = await project.onPush(inputs, { env: { ...env, PATH: `${path.resolve(TOOLS)}:/usr/bin:/bin` } });
    const calls = fs.readFileSync(`${TOOLS}/calls`, 'utf8').split('\n').filter(Boolean);
    return { ...result, calls, verbs: calls.map((call) => call.replace(/ .*/, '')).filter((verb) => verb !== 'image') };
  }

  test('a published image is pulled, and gets neither the network nor a token', async () => {
    const { exitCode, verbs, calls } = await run({ image: 'localhost/published' });
    expect({ exitCode, verbs }).toEqual({ exitCode: 0, verbs: ['version', 'pull', 'run'] });
    expect(calls.at(-1)).toContain('--network=none');
    expect(calls.at(-1)).toContain(`target=${path.resolve('.git')},readonly`);
    expect(calls.at(-1)?.includes('--device=/dev/kvm')).toBe(fs.existsSync('/dev/kvm'));
    expect(fs.readFileSync(`${TOOLS}/environment`, 'utf8') + calls.join()).not.toMatch(/stand-in-token|RUNTIME_TOKEN/);
  });

  test('one that cannot be pulled is built once, and then comes from the cache', async () => {
    const first = await run({ image: 'localhost/absent', 'image-from': 'localhost/debian' });
    expect(first.verbs).toEqual(['version', 'pull', 'build', 'save', 'run']);
    expect(first.commands).toEqual([
      expect.stringMatching(/^::warning::localhost\/absent cannot be pulled.*manifest unknown/),
      expect.stringMatching(/^::notice::This run is slow because it builds/),
    ]);
    const second = await run({ 'image-from': 'localhost/debian' });
    expect(second).toMatchObject({ exitCode: 0, commands: [], verbs: ['version', 'load', 'run'] });
  });

  test('bpftrim on PATH is used, unless an image is named', async () => {
    fs.symlinkSync(ENGINE, `${TOOLS}/bpftrim`);
    expect(await run({})).toMatchObject({ exitCode: 0, verbs: [] });
    expect((await run({ image: 'localhost/published' })).verbs).toContain('run');
  });

  const DEFAULT_KERNEL = { image: 'localhost/published', kernels: '' };
  const runsIn = (calls: string[]): string[] =>
    calls.flatMap((call) => /--network=(\w+).* localhost\/published (\w+)/.exec(call)?.slice(1).join(' ') ?? []);

  test('kernels that the image has need no network', async () => {
    const { exitCode, calls } = await run(DEFAULT_KERNEL);
    expect({ exitCode, runs: runsIn(calls) }).toEqual({ exitCode: 0, runs: ['none kernels', 'none check'] });
    expect(project.github.storage.caches.map(({ key }) => key).join()).not.toContain('kernels');
  });

  test('any other is fetched once, by a container that gets the mirrors and alone may write the cache', async () => {
    project.origin.commit('main', { 'bpftrim.yml': 'version: 1' });
    const keyring = path.resolve('../mirror.gpg');
    writeFile(keyring);
    const servers = { BPFTRIM_DEBIAN_MIRROR: 'file:/mirror', BPFTRIM_DEBIAN_ARCHIVE: 'file:/archive' };
    const env = { ...servers, BPFTRIM_DEBIAN_KEYRING: keyring };
    const { exitCode, calls, verbs } = await run(DEFAULT_KERNEL, env);
    expect(exitCode).toBe(0);
    expect(runsIn(calls)).toEqual(['none kernels', 'host kernels', 'none check']);
    expect(verbs).toContain('download');
    const [, fetching, measuring] = calls.filter((call) => call.startsWith('run '));
    expect(fetching).toContain('--env=BPFTRIM_DEBIAN_MIRROR --env=BPFTRIM_DEBIAN_ARCHIVE --env=BPFTRIM_DEBIAN_KEYRING');
    expect(fetching).toContain(`target=${keyring},readonly`);
    expect(fetching).toMatch(/ kernels fetch build\/filter.bpf.o$/);
    expect(fetching?.match(/target=[^,]*?(?= --)/g)).toEqual([expect.stringMatching(/\/kernels$/)]);
    expect(measuring).toMatch(/\/kernels,readonly /);
    expect(measuring).not.toContain('DEBIAN');

    const again = await run(DEFAULT_KERNEL, env);
    expect(again.exitCode).toBe(0);
    expect(again.verbs).not.toContain('download');
    expect(project.github.storage.caches.filter(({ key }) => key.includes('kernels'))).toHaveLength(1);
  });

  test('a failed fetch fails the step with its cause, even without the gate', async () => {
    project.origin.commit('main', { 'bpftrim.yml': 'version: 1' });
    const result = await run({ ...DEFAULT_KERNEL, gate: 'false' }, { BPFTRIM_DEBIAN_MIRROR: 'file:/down' });
    expect(result).toMatchObject({
      exitCode: 1,
      commands: ['::error::The kernels cannot be fetched, so nothing was measured (exit code 3): no answer'],
    });
    expect(result.outputs).toEqual({});
    expect(runsIn(result.calls)).toEqual(['none kernels', 'host kernels']);
  });

  test("the host's kernel is refused by name", async () => {
    const { commands } = await run({ image: 'localhost/published', kernels: 'host' });
    expect(commands).toEqual([expect.stringMatching(/^::error::Input "kernels": .* Example: kernels: 6.12$/)]);
  });
});
