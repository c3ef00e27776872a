// How to start an engine that the Action has provided, in a container or as a plain binary.

import fs from 'node:fs';
import path from 'node:path';

import { type Exit, exitError, type Options } from '../support/process';
import { containerArguments, type Mounts, type Role } from './container';
import type { Runtime } from './runtime';

/** The image's default. The released binary gets it too, so that both give one verdict. */
const DEFAULT_KERNEL = '6.12';
/** In its cache, the engine notes under this name that KVM does not work. */
const KVM_NOTE = 'kvm-failed';

/** A program, the arguments to which the engine's are added, and its variables. */
export interface Command extends Options {
  program: string;
  args: string[];
}

export interface Launcher {
  /** Changes when the engine does. */
  identity: string;
  /** Absent for a plain binary. */
  runtime?: Runtime;
  command(role: Role, defaultKernel?: string): Command;
}

export function binaryLauncher(program: string, identity: string, { kernels }: Mounts): Launcher {
  shareKvmNote(kernels);
  return {
    identity,
    command: (_, defaultKernel = DEFAULT_KERNEL) => ({ program, args: [], env: variables(kernels, defaultKernel) }),
  };
}

export function containerLauncher(runtime: Runtime, image: string, mounts: Mounts): Launcher {
  const measuring = { ...mounts, writable: [...mounts.writable, shareKvmNote(mounts.kernels)] };
  const fetching = {
    ...mounts,
    readable: [...mounts.readable, process.env.BPFTRIM_DEBIAN_KEYRING ?? ''],
    writable: [],
  };
  return {
    identity: image,
    runtime,
    command: (role, defaultKernel) => {
      const visible = role === 'measure' ? measuring : fetching;
      const args = containerArguments(runtime, image, visible, role, variables(mounts.kernels, defaultKernel));
      return { program: runtime.program, args };
    },
  };
}

function variables(kernels: string, defaultKernel: string | undefined): Record<string, string> {
  return { BPFTRIM_CACHE_DIR: path.dirname(kernels), ...(defaultKernel && { BPFTRIM_DEFAULT_KERNEL: defaultKernel }) };
}

/** The step's cache goes with the step, so its note is a link into a folder that lasts for the job. Returns that one. */
function shareKvmNote(kernels: string): string {
  const cache = path.dirname(kernels);
  const folder = path.join(fs.realpathSync(process.env.RUNNER_TEMP ?? cache), 'bpftrim-job');
  fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(path.join(folder, KVM_NOTE), path.join(cache, KVM_NOTE));
  return folder;
}

/** A runtime has exit codes of its own, for a container that did not start or was killed. */
export function failureOf({ runtime }: Pick<Launcher, 'runtime'>, meaning: string, exit: Exit): Error {
  if (runtime && exit.code >= 125 && exit.code <= 127)
    return exitError(`${runtime.program} could not start the engine's container`, exit);
  if (runtime && exit.code === 137) return exitError("The engine's container was killed, perhaps for memory", exit);
  return exitError(meaning, exit);
}
