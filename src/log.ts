import { randomUUID } from 'node:crypto';

import * as core from '@actions/core';

import { printable } from './text';

/**
 * Hands `work` a function that logs a line as mere text. Names from objects appear in the engine's output, and the
 * runner would obey one that looks like a workflow command, so commands are off until `work` ends.
 */
export async function withPlainLog(work: (log: (line: string) => void) => Promise<void>): Promise<void> {
  const token = randomUUID();
  core.info(`::stop-commands::${token}`);
  try {
    await work((line) => {
      core.info(printable(line));
    });
  } finally {
    core.info(`::${token}::`);
  }
}
