// Commands as a user's shell would run them, and tests that say what they lack when they skip.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { test } from '@jest/globals';

import { ENGINE, REPOSITORY } from '../../action/support/files';

const USER_CACHE = process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache');
/** Compiled crates are kept here between runs and clones, since they are most of the work. */
export const RECIPE_CACHE = path.join(USER_CACHE, 'bpftrim-recipes');
// What scripts/install-go.sh fetched, if the system's Go is too old.
const FETCHED_GO = path.join(USER_CACHE, 'bpftrim-go/bin');
// Where bpftool, Go and Rust are installed, which not every shell has on its PATH.
const TOOL_FOLDERS = ['/usr/sbin', '/usr/local/go/bin', path.join(os.homedir(), '.cargo/bin')];
export const PATH_WITH_ENGINE = [path.dirname(ENGINE), FETCHED_GO, process.env.PATH, ...TOOL_FOLDERS].join(':');

const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

export type Environment = Record<string, string>;

export interface Outcome {
  status: number | null;
  /** Standard output and standard error. */
  log: string;
}

/** Runs a script with bash. The engine is on PATH, unless `environment` has another. */
export async function attempt(script: string, environment: Environment = {}): Promise<Outcome> {
  const child = spawn('bash', ['-eo', 'pipefail', '-c', script], {
    cwd: process.cwd(),
    env: { ...process.env, ...GIT_IDENTITY, PATH: PATH_WITH_ENGINE, ...environment },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => (log += chunk));
  }
  await once(child, 'close');
  return { status: child.exitCode, log };
}

/** The log of a script that must succeed. */
export async function run(script: string, environment: Environment = {}): Promise<string> {
  const { status, log } = await attempt(script, environment);
  if (status !== 0) throw new Error(`${script} ended with ${String(status)}:\n${log}`);
  return log;
}

export function succeeds(script: string): boolean {
  return (
    spawnSync('bash', ['-c', script], { env: { ...process.env, PATH: PATH_WITH_ENGINE }, stdio: 'ignore' }).status === 0
  );
}

export const HOST_LOADS = succeeds(`'${ENGINE}' check '${REPOSITORY}/build/examples/router.bpf.o' --kernel host`);
/** The option that has the engine load on this machine's kernel where it may, and boot no guest. */
export const KERNEL = `--kernel ${HOST_LOADS ? 'host' : 'none'}`;

/** `test`, or else one that skips and names the first of `needs` that is not met. */
export function testWith(
  needs: Record<string, boolean>,
): (name: string, body: () => Promise<void>, timeout?: number) => void {
  const lacking = Object.keys(needs).find((need) => !needs[need]);
  if (lacking === undefined) return test;
  return (name, body) => {
    fs.writeSync(process.stderr.fd, `Skipped for lack of ${lacking}: ${name}\n`);
    test.skip(name, body);
  };
}

export function slotsOf(object: string): number {
  const { stdout } = spawnSync(ENGINE, ['stats', path.resolve(object), '--kernel', 'none', '--json'], {
    encoding: 'utf8',
  });
  return (JSON.parse(stdout) as { totals: { slots: number } }).totals.slots;
}
