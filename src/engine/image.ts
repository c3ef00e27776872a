// Gets an image onto the runner: from a registry, or from the cache and as the last resort by building docker/.

import fs from 'node:fs';
import path from 'node:path';

import * as core from '@actions/core';

import { hasCache, restore, save } from '../github/storage';
import { digestOf } from '../support/digest';
import { succeeds } from '../support/errors';
import { orWarn } from '../support/log';
import { capture, type Exit, exitError, runLogged } from '../support/process';
import { DOCKERFILE, type Sources } from './release';
import type { Runtime } from './runtime';

function has({ program }: Runtime, image: string): Promise<boolean> {
  return succeeds(capture(program, ['image', 'inspect', image]));
}

/** Throws unless the runner then has the image. */
export async function pullImage(runtime: Runtime, image: string): Promise<void> {
  if (await has(runtime, image)) return;
  const exit = await runLogged(`${runtime.program} pull`, runtime.program, ['pull', image]);
  if (exit.code !== 0) throw exitError(`${image} cannot be pulled`, exit);
}

/** The name of an image of these sources, on the base `from`, that the runner now has. */
export async function ownImage(runtime: Runtime, sources: Sources, from: string, scratch: string): Promise<string> {
  const { program } = runtime;
  const version = digestOf(sources.digest, from, process.arch);
  const [image, key] = [`localhost/bpftrim:${version}`, `bpftrim-image-${version}`];
  if (await has(runtime, image)) return image;

  const archive = path.join(scratch, 'image.tar');
  try {
    if (await restore(archive, key)) {
      await orWarn('The cached image cannot be loaded', () => capture(program, ['load', '--input', archive]));
      if (await has(runtime, image)) return image;
    }
    await build(runtime, sources, image, from);
    fs.rmSync(archive, { force: true });
    if (hasCache()) {
      await orWarn('The image cannot be kept', async () => {
        await capture(program, ['save', '--output', archive, image]);
        await save(archive, key);
      });
    }
    return image;
  } finally {
    fs.rmSync(archive, { force: true });
  }
}

async function build(runtime: Runtime, { folder, problem }: Sources, image: string, from: string): Promise<void> {
  core.notice(
    'This run is slow because it builds the bpftrim image, which compiles the engine and takes some minutes. ' +
      'Later runs take it from the Actions cache: all of them, once the default branch has had a run.' +
      (problem ? ` A release comes with its engine, but ${problem}.` : ''),
  );
  const options = [
    ...[`--build-arg=BASE=${from}`, `--file=${DOCKERFILE}`, '--target=slim', `--tag=${image}`],
    // With the runner's network, apt reaches its mirror inside just as it does outside. Remapped users cannot have it.
    ...(runtime.users === 'remapped' ? [] : ['--network=host']),
    // Podman would copy the compiler into a layer, which no later build uses.
    ...(runtime.isPodman ? ['--layers=false', '--jobs=2'] : []),
  ];
  // Set to 1, it makes buildx a requirement. Empty, it lets Docker take the builder that it has.
  const settings = { cwd: folder, env: { DOCKER_BUILDKIT: '' } };
  const exit = await runLogged(`${runtime.program} build`, runtime.program, ['build', ...options, '.'], settings);
  if (exit.code !== 0) throw exitError('The image cannot be built', { ...exit, lastError: causeOfBuildFailure(exit) });
}

/** A builder's last line only names the step. The cause is among the errors before it, which BuildKit prints twice. */
function causeOfBuildFailure({ tail, lastError }: Exit): string {
  const lines = tail.map((line) => line.replace(/^(#\d+ )?(\d+\.\d+ )?/, '').trim());
  const errors = lines.filter((line) => /^E: |\berror\b.*:|\bERROR:|No space left/i.test(line));
  return [...new Set([...errors.slice(0, 2), lastError])].join(' … ');
}
