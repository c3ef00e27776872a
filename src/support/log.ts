import { randomUUID } from 'node:crypto';

import * as core from '@actions/core';

import { Cancelled, messageOf } from './errors';
import { printable } from './text';

/**
 * Hands `work` a function that logs a line as mere text, in a folded group. Names from objects appear in the engine's output, and the
 * runner would obey one that looks like a workflow command, so commands are off until `work` ends.
 */
export async function withPlainLog<Result>(
  title: string,
  work: (log: (line: string) => void) => Promise<Result>,
): Promise<Result> {
  const token = randomUUID();
  core.startGroup(printable(title));
  core.info(`::stop-commands::${token}`);
  try {
    return await work((line) => {
      core.info(printable(line));
    });
  } finally {
    core.info(`::${token}::`);
    core.endGroup();
  }
}

/** A line in the log, without an annotation. */
export function note(message: string): void {
  core.info(`Note: ${printable(message).replaceAll('##[', '##\\[')}`);
}

export function warn(message: string): void {
  core.warning(printable(message));
}

/** For what the results stand without: a failure of `work` becomes a warning that starts with `loss`. */
export async function orWarn<Result>(loss: string, work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Cancelled) throw error;
    warn(`${loss}: ${messageOf(error)}`);
    return undefined;
  }
}
