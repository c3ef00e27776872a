// Chooses the engine: the one that the workflow or the runner has, else the release's, else one that is built here.

import path from 'node:path';

import { which } from '@actions/io';

import { Cancelled, messageOf } from '../support/errors';
import { note, warn } from '../support/log';
import { runLogged } from '../support/process';
import { InputError } from '../workflow/input-error';
import type { Inputs } from '../workflow/inputs';
import { downloadBinary, missingQemu } from './binary';
import type { Mounts } from './container';
import { ownImage, pullImage } from './image';
import { configurationFile, isWithoutGuests, KernelStore } from './kernels';
import { binaryLauncher, containerLauncher, failureOf, type Launcher } from './launcher';
import { type Machine, readSources } from './release';
import { findRuntime } from './runtime';

const EXIT_MEANINGS = new Map([
  [1, 'A check failed'],
  [2, 'The engine refused its input'],
  [3, 'The engine could not finish on this machine'],
]);
const SEARCHES = ['optimize', 'fuse', 'specialize'];

/** Runs the engine with its output in the job's log. Throws, with its last words, unless it exits with 0 or `accepts`. */
export type Engine = (args: string[], accepts?: (exitCode: number) => boolean) => Promise<void>;

export async function findEngine(inputs: Inputs, objects: string[], scratch: string, mounts: Mounts): Promise<Engine> {
  const installed = await installedEngine(inputs);
  // It has a cache of its own, and fetches kernels into that.
  if (installed) return engineOf({ command: () => ({ program: path.resolve(installed), args: [] }) });

  const launcher = await provideEngine(inputs, scratch, mounts);
  const kernels = new KernelStore(launcher, mounts.kernels, inputs, objects);
  await kernels.provide();
  const engine = engineOf(launcher);
  // The gate does not wait for a kernel that only a search needs.
  let oldestGuest: Promise<void> | undefined;
  return async (args, accepts) => {
    if (SEARCHES.includes(args[0] ?? '')) await (oldestGuest ??= kernels.provideOldestGuest());
    await engine(args, accepts);
  };
}

function engineOf(launcher: Omit<Launcher, 'identity'>): Engine {
  const { program, args: prefix, env } = launcher.command('measure');
  return async (args, accepts) => {
    const exit = await runLogged(`bpftrim ${args[0] ?? ''}`, program, [...prefix, ...args], { env });
    if (exit.code !== 0 && !accepts?.(exit.code))
      throw failureOf(launcher, EXIT_MEANINGS.get(exit.code) ?? 'The engine failed', exit);
  };
}

async function installedEngine({ engine, image }: Inputs): Promise<string> {
  if (!engine) return image ? '' : which('bpftrim');
  const named = (await which(path.resolve(engine))) || (await which(engine));
  if (!named) throw new InputError('engine', `"${engine}" is not an executable file`);
  return named;
}

function runnerMachine(): Machine {
  const { platform, arch } = process;
  if (platform === 'linux' && (arch === 'x64' || arch === 'arm64')) return arch === 'x64' ? 'amd64' : arch;
  const system = { darwin: 'macOS', win32: 'Windows' }[platform as string] ?? platform;
  throw new Error(
    `bpftrim runs on Linux for x86-64 and arm64, and this runner is ${system} on ${arch}. ` +
      'Pass the objects as an artifact to a job with "runs-on: ubuntu-latest".',
  );
}

async function provideEngine(inputs: Inputs, scratch: string, mounts: Mounts): Promise<Launcher> {
  const machine = runnerMachine();
  const sources = readSources();
  const { release } = sources;
  const needsHost = inputs.kernels.includes('host');
  if (needsHost && (inputs.image || !release))
    throw new InputError('kernels', 'the container may not load programs into "host"; that takes "engine"', '6.12');
  const { runtime, problems } = needsHost
    ? { problems: ['a container may not load programs into "host"'] }
    : await findRuntime(inputs.container);

  for (const image of [inputs.image, release?.image]) {
    if (!runtime || !image) continue;
    try {
      await pullImage(runtime, image);
      return containerLauncher(runtime, image, mounts);
    } catch (error) {
      passOver(error);
    }
  }

  let obstacle = sources.problem;
  if (release) {
    obstacle = isWithoutGuests(inputs) ? undefined : await missingQemu(machine);
    // With nothing else to try, the engine may find that the configuration needs no guest.
    if (!obstacle || (!runtime && inputs.kernels.length === 0 && configurationFile(inputs))) {
      try {
        const program = await downloadBinary(release, machine, inputs.token, scratch);
        const unused = inputs.image && !runtime ? ` and not ${inputs.image}` : '';
        const cause = runtime ? 'no image was pulled' : problems.join(', and ');
        (unused ? warn : note)(`This run uses the binary of ${release.tag}${unused}, since ${cause}.`);
        return binaryLauncher(program, release.binaries[machine].sha256, mounts);
      } catch (error) {
        obstacle = messageOf(error);
        if (runtime) passOver(error);
      }
    }
  }

  if (runtime) return containerLauncher(runtime, await ownImage(runtime, sources, inputs.imageFrom, scratch), mounts);
  throw new Error(
    `There is no engine to run. No container can be started: ${problems.join('; ')}. ` +
      `Nor can a binary be used: ${obstacle ?? ''}. The input "engine" names one that you have installed.`,
  );
}

function passOver(error: unknown): void {
  if (error instanceof Cancelled) throw error;
  warn(`Another source of the engine stands in, since ${messageOf(error)}`);
}
