import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { beforeEach, describe, expect, test } from '@jest/globals';

import { containerCommand } from '../../src/engine/container';
import { ENGINE, writeFile } from './support/files';
import { hasImage, IMAGE, podmanEnvironment } from './support/podman';
import { BUILD_COMMAND } from './support/programs';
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

test('every .git folder in what is mounted is hidden', () => {
  const folders = ['.git', 'base/.git', '.bpftrim/.git', 'a/b/c/.git', '../out/.git'].map((each) => path.resolve(each));
  for (const folder of folders) writeFile(`${folder}/config`);
  writeFile('submodule/.git', 'gitdir: ../.git/modules/submodule');
  fs.symlinkSync('.', 'loop');
  const command = containerCommand('podman', IMAGE, {
    readable: [],
    writable: [path.resolve('../out')],
    cover: '/empty',
  });
  const hidden = command.flatMap((word) => /source=\/empty,target=(.*),readonly$/.exec(word)?.[1] ?? []);
  expect(hidden.sort()).toEqual(folders.sort());
});

describe('with a stand-in for docker', () => {
  const TOOLS = '../tools';

  /** It keeps an image as a line in a file, pulls only what is called published, and runs the local engine. */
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
  run) env > "$tools/environment"; while [[ $1 != localhost/* ]]; do shift; done; exec "${ENGINE}" "\${@:2}" ;;
esac`;
    writeFile(`${TOOLS}/docker`, script, 0o755);
  });

  /** A run on a fresh runner, with the docker commands that it gave. */
  async function run(inputs: StepInputs): Promise<StepResult & { calls: string[]; verbs: string[] }> {
    for (const file of ['calls', 'images']) writeFile(`${TOOLS}/${file}`);
    const result = await project.onPush(inputs, { env: { PATH: `${path.resolve(TOOLS)}:/usr/bin:/bin` } });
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

  test("the host's kernel is refused by name", async () => {
    const { commands } = await run({ image: 'localhost/published', kernels: 'host' });
    expect(commands).toEqual([expect.stringMatching(/^::error::Input "kernels": .* Example: kernels: 6.12$/)]);
  });
});
