import { spawnSync } from 'node:child_process';
import path from 'node:path';

import { writeFile } from './files';

/** What `make image` builds. */
export const IMAGE = 'localhost/bpftrim';

export function hasImage(name: string): boolean {
  return spawnSync('podman', ['image', 'exists', name]).status === 0;
}

/** The settings of docker/container.sh, for a podman that the Action starts. */
export function podmanEnvironment(): Record<string, string> {
  const file = path.resolve('../containers.conf');
  writeFile(
    file,
    '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n[engine]\nruntime = "runc"\n',
  );
  return { CONTAINERS_CONF: file };
}
