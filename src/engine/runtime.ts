// Finds a container engine that works, or the reason why none does.

import { which } from '@actions/io';

import { capture, complaintOf } from '../support/process';
import { InputError } from '../workflow/input-error';
import type { Inputs } from '../workflow/inputs';

/** Where the runner mounts its work folder in a job's container. */
const JOB_CONTAINER_WORK = '/__w/';

export interface Runtime {
  program: 'docker' | 'podman';
  /** Also where podman goes by the name of docker. */
  isPodman: boolean;
  /** How a container's users relate to the runner's. `remapped` is Docker's userns-remap. */
  users: 'host' | 'remapped' | 'rootless-docker' | 'rootless-podman';
}

/** Throws if the workflow names one that does not work. */
export async function findRuntime(choice: Inputs['container']): Promise<{ runtime?: Runtime; problems: string[] }> {
  const problems: string[] = [];
  for (const program of choice === 'auto' ? (['docker', 'podman'] as const) : [choice]) {
    try {
      const runtime = await examine(program);
      if (choice !== 'auto' || runtime.isPodman || !process.env.GITHUB_WORKSPACE?.startsWith(JOB_CONTAINER_WORK))
        return { runtime, problems };
      problems.push("docker runs outside the job's container, and cannot see its files");
    } catch (error) {
      const isInstalled = Boolean(await which(program));
      problems.push(isInstalled ? `${program} does not work: ${complaintOf(error)}` : `${program} is not installed`);
    }
  }
  if (choice !== 'auto') throw new InputError('container', problems.join());
  return { problems };
}

async function examine(program: Runtime['program']): Promise<Runtime> {
  const version = await capture(program, ['version']);
  if (program === 'podman' || /^Client:\s+Podman/m.test(version))
    return { program, isPodman: true, users: process.getuid?.() ? 'rootless-podman' : 'host' };
  const options = await capture(program, ['info', '--format', '{{json .SecurityOptions}}']);
  if (options.includes('name=rootless')) return { program, isPodman: false, users: 'rootless-docker' };
  return { program, isPodman: false, users: options.includes('name=userns') ? 'remapped' : 'host' };
}
