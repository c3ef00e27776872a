// The runner's side of a step: inputs in the environment, outputs and the summary in files, commands in the log.

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';

import { REPOSITORY, writeFile } from './files';

export type StepInputs = Record<string, string>;

export interface StepResult {
  exitCode: number | null;
  log: string;
  /** The workflow commands in the log that a runner would obey, without debug messages, masks and groups. */
  commands: string[];
  outputs: Record<string, string>;
  summary: string;
  /** From the start of the Action's process to its end. */
  seconds: number;
}

const OUTPUT_FILE = '../outputs';
const SUMMARY_FILE = '../summary';
const TEMP_FOLDER = '../temp';
/** Where the tests themselves run in a workflow, nothing of it may reach the Action. */
const RUNNER_VARIABLE = /^(GITHUB|ACTIONS|RUNNER|INPUT)_/;

export function inputVariables(inputs: StepInputs): Record<string, string> {
  return Object.fromEntries(Object.entries(inputs).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]));
}

/** Prepares a step in the working directory, and returns what it adds to the environment. */
function beginStep(inputs: StepInputs): Record<string, string> {
  writeFile(OUTPUT_FILE);
  writeFile(SUMMARY_FILE);
  fs.mkdirSync(TEMP_FOLDER, { recursive: true });
  return {
    ...inputVariables(inputs),
    GITHUB_WORKSPACE: process.cwd(),
    RUNNER_TEMP: path.resolve(TEMP_FOLDER),
    GITHUB_OUTPUT: path.resolve(OUTPUT_FILE),
    GITHUB_STEP_SUMMARY: path.resolve(SUMMARY_FILE),
  };
}

function endStep(exitCode: number | null, log: string): Omit<StepResult, 'seconds'> {
  const outputs: Record<string, string> = {};
  for (const [, name = '', , value = ''] of fs.readFileSync(OUTPUT_FILE, 'utf8').matchAll(/^(.+)<<(.+)\n(.*)\n\2$/gm)) {
    outputs[name] = value;
  }
  return { exitCode, log, commands: obeyedCommands(log), outputs, summary: fs.readFileSync(SUMMARY_FILE, 'utf8') };
}

function obeyedCommands(log: string): string[] {
  const commands: string[] = [];
  let resume: string | undefined;
  for (const line of log.split(/\r\n|\r|\n/)) {
    if (resume !== undefined) {
      if (line === resume) resume = undefined;
    } else if (line.startsWith('::stop-commands::')) {
      resume = `::${line.slice('::stop-commands::'.length)}::`;
    } else if (/^\s*::|##\[/.test(line) && !/^::(debug|add-mask|group|endgroup)::/.test(line)) {
      commands.push(line);
    }
  }
  return commands;
}

/** Runs the committed bundle, in the copy of the Action that `env` may name. `onLog` sees the log whenever it grows. */
export async function runBundle(
  inputs: StepInputs,
  env: Record<string, string> = {},
  onLog?: (log: string, action: ChildProcess) => void,
): Promise<StepResult> {
  const inherited = Object.entries(process.env).filter(([name]) => !RUNNER_VARIABLE.test(name));
  const start = performance.now();
  const action = spawn(process.execPath, [path.join(env.GITHUB_ACTION_PATH ?? REPOSITORY, 'dist/index.cjs')], {
    env: { ...Object.fromEntries(inherited), no_proxy: '127.0.0.1', ...beginStep(inputs), ...env },
  });
  let log = '';
  for (const stream of [action.stdout, action.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      log += chunk;
      onLog?.(log, action);
    });
  }
  await once(action, 'close');
  return { ...endStep(action.exitCode, log), seconds: (performance.now() - start) / 1000 };
}
