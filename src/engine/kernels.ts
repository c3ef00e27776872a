// Gets the kernels that the image lacks, before the engine runs without a network. The engine decides which those are.

import fs from 'node:fs';
import path from 'node:path';

import { restore, save } from '../github/storage';
import { digestOf } from '../support/digest';
import { succeeds } from '../support/errors';
import { asOperand, filesBelow } from '../support/files';
import { capture, exitError, runLogged } from '../support/process';
import { DEFAULT_CONFIGURATIONS, type Inputs } from '../workflow/inputs';
import { loadOptions } from './command-line';
import { containerCommand, MIRROR_VARIABLES, type Mounts, type Runtime } from './container';

/** Fills `mounts.kernels`. Throws unless every kernel of the run is then at hand. */
export async function provideKernels(
  runtime: Runtime,
  image: string,
  mounts: Mounts,
  inputs: Inputs,
  objects: string[],
): Promise<void> {
  if (inputs.kernels.includes('none')) return;
  const readable = [...mounts.readable, process.env.BPFTRIM_DEBIAN_KEYRING ?? ''];
  const request = (role: 'unpack' | 'fetch'): string[] => [
    ...containerCommand(runtime, image, { ...mounts, readable, writable: [] }, role).slice(1),
    ...['kernels', 'fetch', ...objects.map(asOperand), ...loadOptions(inputs)],
  ];
  if (await succeeds(capture(runtime, request('unpack')))) return;

  const key = cacheKey(image, inputs);
  await restore(mounts.kernels, key);
  const before = stateOf(mounts.kernels);
  const exit = await runLogged('The fetch of kernels', runtime, request('fetch'));
  if (exit.code !== 0) throw exitError('The kernels cannot be fetched, so nothing was measured', exit);
  if (stateOf(mounts.kernels) !== before) await save(mounts.kernels, key);
}

/** An entry only ever grows, so whatever may name other kernels starts a new one. */
function cacheKey(image: string, { kernels, patterns, config }: Inputs): string {
  const files = config ? [config] : DEFAULT_CONFIGURATIONS;
  const configurations = files.filter((file) => fs.existsSync(file)).map((file) => fs.readFileSync(file, 'utf8'));
  const mirrors = MIRROR_VARIABLES.map((name) => process.env[name]);
  return `bpftrim-kernels-1-${digestOf(image, process.arch, kernels, patterns, configurations, mirrors)}`;
}

function stateOf(folder: string): string {
  const images = filesBelow(folder).filter((file) => path.basename(file) === 'vmlinuz');
  return digestOf(images.map((file) => [file, fs.statSync(file).mtimeMs]));
}
