import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

import { afterEach, beforeEach } from '@jest/globals';

export const REPOSITORY = fileURLToPath(new URL('../../..', import.meta.url));

/** Runs each test of the calling file in an empty working directory, and restores the environment after it. */
export function useWorkspace(): void {
  const environment = { ...process.env };
  let root = '';
  beforeEach(() => {
    root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'bpftrim-test-')));
    // No path may be taken for a pattern or split at a blank.
    const workspace = path.join(root, 'work [space]');
    fs.mkdirSync(workspace);
    process.chdir(workspace);
  });
  afterEach(() => {
    process.chdir(REPOSITORY);
    fs.rmSync(root, { recursive: true });
    process.env = { ...environment };
  });
}

export function writeFile(file: string, content: string | Buffer = '', mode = 0o644): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
}
