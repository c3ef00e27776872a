import * as core from '@actions/core';

import { InputError, type InputName } from './errors';

export interface Inputs {
  patterns: string[];
  /** In seconds. Zero only measures. */
  timeBudget: number;
  /** Empty leaves the choice to the engine. */
  kernels: string[];
  outputDir: string;
  /** Empty for the one on PATH. */
  engine: string;
}

/** The runner fills in the defaults of action.yml, but not for an expression that comes out empty. */
export const DEFAULTS = { 'time-budget': '60', 'output-dir': 'bpftrim-out' };

/** Throws InputError for the first value that cannot be used. */
export function readInputs(): Inputs {
  return {
    patterns: parsePatterns(core.getInput('objects')),
    timeBudget: parseTimeBudget(core.getInput('time-budget') || DEFAULTS['time-budget']),
    kernels: parseKernels(core.getInput('kernels')),
    outputDir: core.getInput('output-dir') || DEFAULTS['output-dir'],
    engine: core.getInput('engine'),
  };
}

function parsePatterns(text: string): string[] {
  const patterns = splitList('objects', text);
  if (patterns.every((pattern) => pattern.startsWith('!'))) throw new InputError('objects', 'it names no files');
  return patterns;
}

function parseTimeBudget(text: string): number {
  if (!/^\d{1,9}(\.\d{1,3})?$/.test(text)) {
    throw new InputError('time-budget', `"${text}" is not a number of seconds, or 0 to only measure`);
  }
  return Number(text);
}

function parseKernels(text: string): string[] {
  const kernels = new Set(splitList('kernels', text).flatMap((word) => word.split(',').filter(Boolean)));
  for (const kernel of kernels) {
    if (kernel.startsWith('-')) throw new InputError('kernels', `"${kernel}" is not the name of a kernel`);
  }
  if (kernels.has('none') && kernels.size > 1) throw new InputError('kernels', '"none" must stand alone');
  return [...kernels];
}

/** Splits at blanks and line breaks, except within quotes. A word that starts with # opens a comment. */
function splitList(input: InputName, text: string): string[] {
  const words: string[] = [];
  for (const [word] of text.matchAll(/#.*|(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])+|["']/g)) {
    if (word === '"' || word === "'") throw new InputError(input, `a quote (${word}) is not closed`);
    if (!word.startsWith('#')) words.push(word.replace(/(["'])(.*?)\1/g, '$2'));
  }
  return words.filter(Boolean);
}
