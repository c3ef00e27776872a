import path from 'node:path';

import { which } from '@actions/io';

import { exitError, runLogged } from '../support/process';
import { InputError } from '../workflow/input-error';
import type { Inputs } from '../workflow/inputs';
import { containerCommand, findRuntime, type Mounts } from './container';
import { provideImage } from './image';
import { provideKernels } from './kernels';

const EXIT_MEANINGS = new Map([
  [1, 'A check failed'],
  [2, 'The engine refused its input'],
  [3, 'The engine could not finish on this machine'],
]);

/** Runs the engine with its output in the job's log. Throws, with its last words, unless it exits with 0 or `accepts`. */
export type Engine = (args: string[], accepts?: (exitCode: number) => boolean) => Promise<void>;

/** The binary that `engine` names, else the container of `image`, else bpftrim on PATH, else a container built here. */
export async function findEngine(inputs: Inputs, objects: string[], scratch: string, mounts: Mounts): Promise<Engine> {
  const [program = '', ...prefix] = await engineCommand(inputs, objects, scratch, mounts);
  return async (args, accepts) => {
    const exit = await runLogged('The engine', program, [...prefix, ...args]);
    if (exit.code !== 0 && !accepts?.(exit.code)) {
      throw exitError(EXIT_MEANINGS.get(exit.code) ?? 'The engine failed', exit);
    }
  };
}

async function engineCommand(inputs: Inputs, objects: string[], scratch: string, mounts: Mounts): Promise<string[]> {
  if (inputs.engine) {
    const named = (await which(path.resolve(inputs.engine))) || (await which(inputs.engine));
    if (!named) throw new InputError('engine', `"${inputs.engine}" is not an executable file`);
    return [path.resolve(named)];
  }
  const onPath = inputs.image ? '' : await which('bpftrim');
  if (onPath) return [path.resolve(onPath)];

  const runtime = await findRuntime(inputs.container);
  if (inputs.kernels.includes('host')) {
    throw new InputError('kernels', 'the container may not load programs into "host"; that takes "engine"', '6.12');
  }
  const image = await provideImage(runtime, inputs, scratch);
  await provideKernels(runtime, image, mounts, inputs, objects);
  return containerCommand(runtime, image, mounts);
}
