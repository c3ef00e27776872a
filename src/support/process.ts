// Child processes. None of them sees a token.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import readline from 'node:readline';
import { promisify } from 'node:util';

import { Cancelled, messageOf } from './errors';
import { withPlainLog } from './log';

/** The runner cancels a job with these, and sends them to the Action's process alone. */
const CANCEL_SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const SECRET_VARIABLE = /^(INPUT_|ACTIONS_.*TOKEN|GITHUB_TOKEN$|GH_TOKEN$)/;
const TAIL_LINES = 200;
/** Docker and podman print this after the cause. */
const HELP_HINT = /^(See|Run) '.* --help'/;

export interface Options {
  cwd?: string;
  env?: Record<string, string>;
}

export interface Exit {
  code: number;
  /** The last line on standard error. */
  lastError: string;
  /** The last lines of both streams. */
  tail: string[];
}

function environment(options: Options): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !SECRET_VARIABLE.test(name));
  return { ...Object.fromEntries(inherited), ...options.env };
}

/**
 * Runs a program with its output in the job's log, and passes a cancellation on to it. `title` names its group in the
 * log, and starts its errors.
 */
export async function runLogged(title: string, program: string, args: string[], options: Options = {}): Promise<Exit> {
  return withPlainLog(title, async (log) => {
    const child = spawn(program, args, { ...options, env: environment(options), stdio: ['ignore', 'pipe', 'pipe'] });
    let lastError = '';
    const tail: string[] = [];
    const record = (line: string): void => {
      log(line);
      if (tail.push(line) > TAIL_LINES) tail.shift();
    };
    readline.createInterface(child.stdout).on('line', record);
    readline.createInterface(child.stderr).on('line', (line) => {
      record(line);
      if (line.trim() && !HELP_HINT.test(line)) lastError = line.trim();
    });

    const forward = (signal: NodeJS.Signals): boolean => child.kill(signal);
    for (const signal of CANCEL_SIGNALS) process.on(signal, forward);
    try {
      await once(child, 'close');
    } finally {
      for (const signal of CANCEL_SIGNALS) process.off(signal, forward);
    }

    if (child.killed && child.exitCode !== 0) throw new Cancelled(`${title} was cancelled`);
    if (child.exitCode === null) throw new Error(`${title} was ended by ${String(child.signalCode)}`);
    return { code: child.exitCode, lastError, tail };
  });
}

export function exitError(meaning: string, { code, lastError }: Exit): Error {
  return new Error(`${meaning} (exit code ${code})${lastError && `: ${lastError}`}`);
}

/** The standard output of a program. Throws unless it succeeds. */
export async function capture(program: string, args: string[], options: Options = {}): Promise<string> {
  const settings = { ...options, env: environment(options), maxBuffer: Infinity };
  return (await promisify(execFile)(program, args, settings)).stdout;
}

/** Why `capture` failed, on one line: what the program wrote to standard error, if anything. */
export function complaintOf(error: unknown): string {
  const stderr = error instanceof Error && 'stderr' in error ? String(error.stderr) : '';
  const lines = (stderr.trim() || messageOf(error)).split('\n').filter((line) => !HELP_HINT.test(line));
  return lines.join(' ').replace(/\s+/g, ' ').trim();
}
