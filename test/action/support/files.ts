import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('../../..', import.meta.url));
export const ENGINE = path.join(REPOSITORY, 'build/bpftrim');

export function writeFile(file: string, content: string | Buffer = '', mode = 0o644): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
}

/** Makes an empty folder the working directory. Its parent is for the runner's files. Returns how to undo that. */
export function enterWorkspace(): () => void {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'bpftrim-test-')));
  // No path may be taken for a pattern or split at a blank.
  const workspace = path.join(root, 'work [space]');
  fs.mkdirSync(workspace);
  process.chdir(workspace);
  return () => {
    process.chdir(REPOSITORY);
    fs.rmSync(root, { recursive: true });
  };
}

export function mayLoadPrograms(): boolean {
  const CAP_SYS_ADMIN = 1n << 21n;
  const effective = /^CapEff:\s*(\w+)/m.exec(fs.readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '0';
  return (BigInt(`0x${effective}`) & CAP_SYS_ADMIN) !== 0n;
}
