import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import readline from 'node:readline';

import { which } from '@actions/io';

import { InputError } from './errors';
import { withPlainLog } from './log';

const EXIT_MEANINGS = new Map([
  [1, 'A check failed'],
  [2, 'The engine refused its input'],
  [3, 'The engine could not finish on this machine'],
]);

/** The runner cancels a job with these, and sends them to the Action's process alone. */
const CANCEL_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** The absolute path of the binary that the `engine` input names. */
export async function findEngine(input: string): Promise<string> {
  if (input === '') {
    const onPath = await which('bpftrim');
    if (onPath) return path.resolve(onPath);
    throw new InputError('engine', 'it is empty and bpftrim is not on PATH; "make build" leaves one in build/');
  }
  const named = (await which(path.resolve(input))) || (await which(input));
  if (named) return path.resolve(named);
  throw new InputError('engine', `"${input}" is not an executable file`);
}

/** Runs the engine with its output in the job's log. Throws, with its last words, unless it succeeds. */
export async function runEngine(engine: string, args: string[]): Promise<void> {
  await withPlainLog(async (log) => {
    const child = spawn(engine, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    let lastError = '';
    readline.createInterface(child.stdout).on('line', log);
    readline.createInterface(child.stderr).on('line', (line) => {
      log(line);
      lastError = line.trim() || lastError;
    });

    const forward = (signal: NodeJS.Signals): boolean => child.kill(signal);
    for (const signal of CANCEL_SIGNALS) process.on(signal, forward);
    try {
      await once(child, 'close');
    } finally {
      for (const signal of CANCEL_SIGNALS) process.off(signal, forward);
    }

    if (child.exitCode === null) throw new Error(`The engine was ended by ${String(child.signalCode)}`);
    if (child.exitCode !== 0) {
      const meaning = EXIT_MEANINGS.get(child.exitCode) ?? 'The engine failed';
      throw new Error(`${meaning} (exit code ${child.exitCode})${lastError && `: ${lastError}`}`);
    }
  });
}
