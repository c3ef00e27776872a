// The engine in a container: no network, no capabilities, none of the job's variables, and a workspace that it can
// only read. Files have the same paths inside as outside, so arguments and reports need no translation. Only
// the container that fetches kernels has a network, and it boots none.

import fs from 'node:fs';
import path from 'node:path';

import { isFolder, isWithin } from '../support/files';
import type { Runtime } from './runtime';

const KVM = '/dev/kvm';

export const MIRROR_VARIABLES = ['BPFTRIM_DEBIAN_MIRROR', 'BPFTRIM_DEBIAN_ARCHIVE', 'BPFTRIM_DEBIAN_KEYRING'];
const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]);

/** `unpack` may write the cache of kernels, and `fetch` has the runner's network as well. */
export type Role = 'measure' | 'unpack' | 'fetch';

export interface Mounts {
  /** The files that the engine reads. The working directory is visible anyway. */
  readable: string[];
  writable: string[];
  /** The folder "kernels" of the engine's cache. */
  kernels: string;
  /** An empty folder to hide each .git with, since actions/checkout leaves the token there. */
  cover: string;
}

/** The arguments of the runtime, to which the engine's are added. */
export function containerArguments(
  runtime: Runtime,
  image: string,
  mounts: Mounts,
  role: Role,
  variables: Record<string, string>,
): string[] {
  return [
    ...['run', '--rm', '--pull=never', `--network=${role === 'fetch' ? 'host' : 'none'}`, '--cap-drop=all'],
    ...['--security-opt=no-new-privileges', '--security-opt=label=disable'],
    ...userOptions(runtime),
    ...(role === 'measure' ? [...kvmOptions(runtime), ...passedOn(['BPFTRIM_ACCEL', 'BPFTRIM_VM_TIMEOUT'])] : []),
    // Podman would make the workspace the home, where curl and skopeo look for their settings.
    ...(role === 'fetch' ? ['--env=HOME=/tmp', ...passedOn([...MIRROR_VARIABLES, ...PROXY_VARIABLES])] : []),
    ...mountOptions(mounts),
    bind(mounts.kernels, mounts.kernels, role === 'measure'),
    ...Object.entries(variables).map(([name, value]) => `--env=${name}=${value}`),
    `--workdir=${process.cwd()}`,
    image,
  ];
}

function passedOn(variables: string[]): string[] {
  return variables.filter((name) => process.env[name]).map((name) => `--env=${name}`);
}

/** The engine must be the job's user on the runner, to read its files and write results that are its own. */
function userOptions({ users }: Runtime): string[] {
  const user = `--user=${process.getuid?.() ?? 0}:${process.getgid?.() ?? 0}`;
  return {
    host: [user],
    remapped: ['--userns=host', user],
    // It maps the container's root to the user who runs it, and every other to one who owns nothing.
    'rootless-docker': ['--user=0:0'],
    'rootless-podman': ['--userns=keep-id'],
  }[users];
}

/** On hosted runners only the device's group may open it. A runtime that is root can put the engine into that group. */
function kvmOptions({ users }: Runtime): string[] {
  try {
    if (!users.startsWith('rootless')) return [`--device=${KVM}`, `--group-add=${fs.statSync(KVM).gid}`];
    fs.accessSync(KVM, fs.constants.R_OK | fs.constants.W_OK);
    return [`--device=${KVM}`, ...(users === 'rootless-podman' ? ['--group-add=keep-groups'] : [])];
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
