// The engine in a container: no network, no capabilities, none of the job's variables, and a workspace that it can
// only read. Files have the same paths inside as outside, so arguments and reports need no translation.

import fs from 'node:fs';
import path from 'node:path';

import { succeeds } from '../support/errors';
import { isFolder, isWithin } from '../support/files';
import { capture } from '../support/process';
import { InputError } from '../workflow/input-error';
import type { Inputs } from '../workflow/inputs';

const KVM = '/dev/kvm';

export type Runtime = 'docker' | 'podman';

export interface Mounts {
  /** The files that the engine reads. The working directory is visible anyway. */
  readable: string[];
  writable: string[];
  /** An empty folder to hide each .git with, since actions/checkout leaves the token there. */
  cover: string;
}

export async function findRuntime(choice: Inputs['container']): Promise<Runtime> {
  for (const runtime of choice === 'auto' ? (['docker', 'podman'] as const) : [choice]) {
    if (await succeeds(capture(runtime, ['version']))) return runtime;
  }
  if (choice !== 'auto') throw new InputError('container', `${choice} does not work on this runner`);
  throw new InputError('engine', 'it is empty and bpftrim is not on PATH, and neither docker nor podman works here');
}

/** The command to which the engine's arguments are added. */
export function containerCommand(runtime: Runtime, image: string, mounts: Mounts): string[] {
  const [uid, gid] = [process.getuid?.() ?? 0, process.getgid?.() ?? 0];
  const isRootless = runtime === 'podman' && uid !== 0;
  return [
    ...[runtime, 'run', '--rm', '--pull=never', '--network=none', '--cap-drop=all'],
    ...['--security-opt=no-new-privileges', '--security-opt=label=disable'],
    isRootless ? '--userns=keep-id' : `--user=${uid}:${gid}`,
    ...kvmOptions(isRootless),
    ...(process.env.BPFTRIM_ACCEL ? ['--env=BPFTRIM_ACCEL'] : []),
    ...mountOptions(mounts),
    `--workdir=${process.cwd()}`,
    image,
  ];
}

/** On hosted runners only the device's group may open it. A runtime that is root can put the engine into that group. */
function kvmOptions(isRootless: boolean): string[] {
  try {
    if (isRootless) fs.accessSync(KVM, fs.constants.R_OK | fs.constants.W_OK);
    return [`--device=${KVM}`, `--group-add=${isRootless ? 'keep-groups' : fs.statSync(KVM).gid}`];
  } catch {
    return [];
  }
}

function mountOptions({ readable, writable, cover }: Mounts): string[] {
  const workspace = process.cwd();
  const isVisible = (file: string): boolean => [workspace, ...writable].some((folder) => isWithin(folder, file));
  const byTarget = new Map([[workspace, bind(workspace, workspace, true)]]);
  for (const file of readable.filter((each) => fs.existsSync(each))) {
    // A link, such as bazel-bin, may lead out of the workspace.
    const real = fs.realpathSync(file);
    const target = isVisible(file) ? real : path.resolve(file);
    if (!isVisible(target)) byTarget.set(target, bind(real, target, true));
  }
  for (const folder of writable) byTarget.set(folder, bind(folder, folder, false));
  for (const folder of [workspace, ...writable].flatMap(gitFolders)) byTarget.set(folder, bind(cover, folder, true));
  return [...byTarget.values()];
}

/** It follows no link, since what one leads to is either found anyway or not mounted. */
function gitFolders(folder: string): string[] {
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    // The engine runs as the same user, and cannot list it either.
    return [];
  }
  return entries.flatMap((entry) => {
    if (entry.name === '.git') return [path.join(folder, entry.name)].filter(isFolder);
    return entry.isDirectory() && entry.name !== 'node_modules' ? gitFolders(path.join(folder, entry.name)) : [];
  });
}

function bind(source: string, target: string, isReadOnly: boolean): string {
  // The option is one record of CSV.
  const field = (text: string): string => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return `--mount=type=bind,${field(`source=${source}`)},${field(`target=${target}`)}${isReadOnly ? ',readonly' : ''}`;
}
