// Gets the image: from this runner, a registry or the cache, and as the last resort by building docker/.

import fs from 'node:fs';
import path from 'node:path';

import * as core from '@actions/core';

import { hasCache, restore, save } from '../github/storage';
import { digestOf, sha256 } from '../support/digest';
import { succeeds } from '../support/errors';
import { filesBelow } from '../support/files';
import { orWarn, warn } from '../support/log';
import { capture, exitError, runLogged } from '../support/process';
import type { Inputs } from '../workflow/inputs';
import type { Runtime } from './container';

const DOCKERFILE = 'docker/Dockerfile';

/** The name of an image that this runner now has. */
export async function provideImage(runtime: Runtime, inputs: Inputs, scratch: string): Promise<string> {
  const has = (image: string): Promise<boolean> => succeeds(capture(runtime, ['image', 'inspect', image]));
  if (inputs.image) {
    if (await has(inputs.image)) return inputs.image;
    const pull = await runLogged('The pull', runtime, ['pull', inputs.image]);
    if (pull.code === 0) return inputs.image;
    warn(`${inputs.image} cannot be pulled, so the Action's own image stands in: ${pull.lastError}`);
  }

  // The runner starts dist/index.cjs in its copy of the whole repository.
  const sources = path.resolve(process.argv[1] ?? '', '../..');
  const version = digestOf(sourceDigests(sources), inputs.imageFrom, process.arch);
  const [image, key] = [`localhost/bpftrim:${version}`, `bpftrim-image-${version}`];
  if (await has(image)) return image;

  const archive = path.join(scratch, 'image.tar');
  try {
    if (await restore(archive, key)) {
      await orWarn('The cached image cannot be loaded', () => capture(runtime, ['load', '--input', archive]));
      if (await has(image)) return image;
    }
    await build(runtime, sources, image, inputs.imageFrom);
    fs.rmSync(archive, { force: true });
    if (hasCache()) {
      await orWarn('The image cannot be kept', async () => {
        await capture(runtime, ['save', '--output', archive, image]);
        await save(archive, key);
      });
    }
    return image;
  } finally {
    fs.rmSync(archive, { force: true });
  }
}

async function build(runtime: Runtime, sources: string, image: string, from: string): Promise<void> {
  core.notice(
    'This run is slow because it builds the bpftrim image, which compiles the engine and takes some minutes. ' +
      'Later runs take it from the Actions cache: all of them, once the default branch has had a run. ' +
      'The input "image" names a ready one.',
  );
  // With the runner's network, apt reaches its mirror inside just as it does outside.
  const options = ['--network=host', `--build-arg=BASE=${from}`, `--file=${DOCKERFILE}`, `--tag=${image}`];
  const exit = await runLogged('The build', runtime, ['build', ...options, '.'], { cwd: sources });
  if (exit.code !== 0) throw exitError('The image cannot be built', exit);
}

/** Of the files that go into the image, which .dockerignore lists. */
function sourceDigests(sources: string): string[] {
  const listed = fs.readFileSync(path.join(sources, '.dockerignore'), 'utf8').match(/(?<=^!).+/gm) ?? [];
  return [DOCKERFILE, ...listed]
    .flatMap((entry) => filesBelow(path.join(sources, entry)))
    .map((file) => `${path.relative(sources, file)} ${sha256(fs.readFileSync(file))}`);
}
