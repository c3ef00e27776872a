import fs from 'node:fs';

import * as core from '@actions/core';

import { InputError, type InputName } from './input-error';

/** The runner fills in the defaults of action.yml, but not for an expression that comes out empty. */
export const DEFAULTS = {
  'time-budget': '60',
  gate: 'true',
  'growth-label': 'accept-growth',
  figures: 'repository',
  comment: 'true',
  fuse: 'true',
  specialize: 'true',
  deliver: 'pull-request',
  'min-gain': '1%',
  draft: 'false',
  'sign-off': 'false',
  'output-dir': 'bpftrim-out',
  'image-from': 'debian:13-slim',
  container: 'auto',
};

export const DEFAULT_CONFIGURATIONS = ['bpftrim.yml', 'bpftrim.yaml'];

const COUNT = String.raw`(?:0|[1-9]\d{0,8}|[1-9]\d{0,2}(?:[,_]\d{3}){1,2})`;
const PERCENT = String.raw`\d{1,4}(?:\.\d{1,2})?%`;
const MAXIMUM = {
  syntax: String.raw`\+?${COUNT}|\+?${PERCENT}|\+${PERCENT} or \+${COUNT}|\+${COUNT} or \+${PERCENT}`,
  examples: '400, +20, +5%, +5% or +50, or NAME:400',
};
const MINIMUM = { syntax: String.raw`100%|\d{1,2}(?:\.\d{1,2})?%`, examples: '90% or NAME:90%' };

/** The engine's metric that each of these inputs limits. */
export const BUDGET_INPUTS = [
  { input: 'max-instructions', metric: 'instructions', ...MAXIMUM },
  { input: 'max-verifier-work', metric: 'verified-instructions', ...MAXIMUM },
  { input: 'min-coverage', metric: 'coverage', ...MINIMUM },
] as const;

const OPT_INS = ['atomic-add', 'merge-shared', 'direct-reads', 'perfmon', 'inline'];

export const BOT_SIGN_OFF = 'github-actions[bot] <41898282+github-actions[bot]@users.noreply.github.com>';

export interface Reviewer {
  /** A login, or a team's slug. */
  name: string;
  isTeam: boolean;
}

/** The inputs of action.yml. A string or a list is empty where the workflow gave none. */
export interface Inputs {
  patterns: string[];
  /** In seconds. Zero only measures. */
  timeBudget: number;
  goal: '' | 'size' | 'latency' | 'verifier';
  allow: string[];
  kernels: string[];
  config: string;
  /** Whether this step makes the fusions that the configuration declares. */
  fuses: boolean;
  /** The same for specializations. */
  specializes: boolean;
  /** As the engine's `--budget` takes them. */
  budgets: string[];
  gate: 'true' | 'false' | 'strict';
  growthLabel: string;
  /** Where a push keeps its figures. */
  figures: 'repository' | 'cache';
  basePatterns: string[];
  baseCommand: string;
  packets: string;
  maps: { name: string; file: string }[];
  comment: 'true' | 'false' | 'changes';
  deliver: 'pull-request' | 'rewrite-file' | 'artifact';
  minGain: { amount: number; isPercent: boolean };
  /** Of the bot's pull request, with `{gains}` where the Action's own goes. */
  title: string;
  labels: string[];
  reviewers: Reviewer[];
  isDraft: boolean;
  /** `Name <address>`. */
  signOff: string;
  outputDir: string;
  key: string;
  shard: string;
  reusePatterns: string[];
  engine: string;
  image: string;
  imageFrom: string;
  container: 'auto' | 'docker' | 'podman';
  token: string;
}

/** Throws InputError for the first value that cannot be used. */
export function readInputs(): Inputs {
  const inputs: Inputs = {
    patterns: parsePatterns(text('objects')),
    timeBudget: parseTimeBudget(text('time-budget')),
    goal: text('goal') ? choice('goal', ['size', 'latency', 'verifier']) : '',
    allow: parseOptIns(text('allow')),
    kernels: parseKernels(text('kernels')),
    config: text('config') === 'none' ? 'none' : existingFile('config', text('config')),
    fuses: choice('fuse', ['true', 'false']) === 'true',
    specializes: choice('specialize', ['true', 'false']) === 'true',
    budgets: BUDGET_INPUTS.flatMap((each) =>
      joinedAt('or', each.input, list(each.input)).map((word) => parseBudget(each, word)),
    ),
    gate: choice('gate', ['true', 'false', 'strict']),
    growthLabel: text('growth-label') === 'none' ? '' : matching('growth-label', /^.{1,50}$/u, 'the name of a label'),
    figures: choice('figures', ['repository', 'cache']),
    basePatterns: list('base-objects'),
    baseCommand: text('base-command'),
    packets: existingFile('packets', text('packets')),
    maps: list('maps').map(parseMap),
    comment: choice('comment', ['true', 'false', 'changes']),
    deliver: choice('deliver', ['pull-request', 'rewrite-file', 'artifact']),
    minGain: parseMinGain(text('min-gain')),
    title: parseTitle(text('title')),
    labels: parseLabels(text('labels')),
    reviewers: [...new Set(wordsOf('reviewers', text('reviewers')))].map(parseReviewer),
    isDraft: choice('draft', ['true', 'false']) === 'true',
    signOff: parseSignOff(text('sign-off')),
    outputDir: text('output-dir'),
    key: matching('key', /^[\w][\w .,+=/-]{0,99}$/, 'a name of at most 100 letters, digits and plain signs'),
    shard: parseShard(text('shard')),
    reusePatterns: list('reuse'),
    engine: text('engine'),
    image: matching('image', IMAGE_NAME, 'the name of an image'),
    imageFrom: matching('image-from', IMAGE_NAME, 'the name of an image'),
    container: choice('container', ['auto', 'docker', 'podman']),
    token: text('github-token'),
  };
  if (inputs.shard && inputs.timeBudget === 0) throw new InputError('time-budget', 'a shard needs time to search');
  if (inputs.maps.length > 0 && !inputs.packets) throw new InputError('packets', 'it is empty, and "maps" needs it');
  return inputs;
}

const IMAGE_NAME = /^\w[\w.:/@-]*$/;

export function text(input: InputName): string {
  const defaults: Partial<Record<InputName, string>> = DEFAULTS;
  return core.getInput(input) || (defaults[input] ?? '');
}

function list(input: InputName): string[] {
  return splitList(input, text(input));
}

function matching(input: InputName, pattern: RegExp, meaning: string): string {
  const value = text(input);
  if (value && !pattern.test(value)) throw new InputError(input, `"${value}" is not ${meaning}`);
  return value;
}

function choice<const Choice extends string>(input: InputName, choices: Choice[]): Choice {
  const chosen = choices.find((each) => each === text(input).toLowerCase());
  if (!chosen) throw new InputError(input, `"${text(input)}" is none of ${choices.join(', ')}`);
  return chosen;
}

function existingFile(input: InputName, file: string): string {
  if (file && !(fs.existsSync(file) && fs.statSync(file).isFile())) {
    throw new InputError(input, `"${file}" is not a file in ${process.cwd()}`);
  }
  return file;
}

function parsePatterns(value: string): string[] {
  const patterns = splitList('objects', value);
  if (patterns.every((pattern) => pattern.startsWith('!'))) throw new InputError('objects', 'it names no files');
  return patterns;
}

function parseBudget({ input, metric, syntax, examples }: (typeof BUDGET_INPUTS)[number], word: string): string {
  const match = new RegExp(`^(.+:)?(${syntax})$`).exec(word);
  if (!match) throw new InputError(input, `"${word}" is not a limit such as ${examples}`);
  const [, pattern = '', limit = ''] = match;
  return `${pattern}${metric}=${limit}`;
}

function parseMap(word: string): Inputs['maps'][number] {
  const [, name, file] = /^([^=]+)=(.+)$/.exec(word) ?? [];
  if (!name || !file) throw new InputError('maps', `"${word}" is not NAME=FILE`);
  return { name, file: existingFile('maps', file) };
}

function parseMinGain(value: string): Inputs['minGain'] {
  if (!new RegExp(String.raw`^(\d{1,9}|${COUNT}|\d{1,2}(\.\d{1,3})? ?%)$`).test(value)) {
    throw new InputError(
      'min-gain',
      `"${value}" is neither a whole number in the goal's measure nor a percentage below 100`,
    );
  }
  return { amount: parseFloat(value.replace(/[,_]/g, '')), isPercent: value.endsWith('%') };
}

function parseTitle(value: string): string {
  if (!/^\P{Cc}{0,200}$/u.test(value)) throw new InputError('title', 'it is not one line of at most 200 characters');
  const unknown = /\{(?!gains\})\w+\}/.exec(value);
  if (unknown) throw new InputError('title', `"${unknown[0]}" is not {gains}, which is the only placeholder`);
  return value;
}

/** A label may hold blanks. */
function parseLabels(value: string): string[] {
  const labels = value.split(/[,\n]/).map((label) => label.trim());
  const long = labels.find((label) => Array.from(label).length > 50);
  if (long) throw new InputError('labels', `"${long}" has more than the 50 characters of a label`);
  return [...new Set(labels.filter(Boolean))];
}

function parseReviewer(word: string): Reviewer {
  const [, owner, team] = /^@?(\w[\w-]*(?:\[bot\])?)(?:\/([\w.-]+))?$/.exec(word) ?? [];
  if (!owner) throw new InputError('reviewers', `"${word}" is neither a login nor ORGANIZATION/TEAM`);
  const [own = owner] = process.env.GITHUB_REPOSITORY?.split('/') ?? [];
  // GitHub takes a team by its slug alone, and would ask this organization's team of that name.
  if (team && owner.toLowerCase() !== own.toLowerCase())
    throw new InputError('reviewers', `"${word}" is not a team of ${own}, which owns this repository`);
  return { name: team ?? owner, isTeam: team !== undefined };
}

function parseSignOff(value: string): string {
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === 'true' ? BOT_SIGN_OFF : '';
  return matching('sign-off', /^[^<>\r\n]+ <[^<>\s]+@[^<>\s]+>$/, 'true, false or NAME <ADDRESS>');
}

function parseShard(value: string): string {
  const [, index = '0', count = '0'] = /^(\d{1,4}) ?\/ ?(\d{1,4})$/.exec(value) ?? [];
  if (value && (Number(index) < 1 || Number(index) > Number(count))) {
    throw new InputError('shard', `"${value}" is not I/N with I from 1 to N`);
  }
  return value && `${Number(index)}/${Number(count)}`;
}

function parseTimeBudget(value: string): number {
  if (!/^\d{1,9}(\.\d{1,3})?$/.test(value)) {
    throw new InputError('time-budget', `"${value}" is not a number of seconds, or 0 to only measure`);
  }
  return Number(value);
}

function parseOptIns(value: string): string[] {
  const rules = [...new Set(wordsOf('allow', value))];
  const unknown = rules.find((rule) => !OPT_INS.includes(rule));
  if (unknown) throw new InputError('allow', `"${unknown}" is none of ${OPT_INS.join(', ')}`);
  return rules;
}

/** For names, which hold no comma, except in a URL before its digest. */
function wordsOf(input: InputName, value: string): string[] {
  return splitList(input, value).flatMap((word) => word.match(/(?:https?:\/\/[^#]*|[^,])+/g) ?? []);
}

/** Makes one word of those that `joint` stands between. */
function joinedAt(joint: string, input: InputName, words: string[]): string[] {
  const joined: string[] = [];
  for (const [at, word] of words.entries()) {
    if (word === joint && (at === 0 || (words[at + 1] ?? joint) === joint))
      throw new InputError(input, `"${joint}" must stand between two values`);
    joined.push(word === joint || words[at - 1] === joint ? `${joined.pop() ?? ''} ${word}` : word);
  }
  return joined;
}

/** Whatever may be a path in a kernel's "[NAME=]SOURCE". */
export function kernelFiles(kernel: string): string[] {
  const source = kernel.slice(kernel.indexOf('=') + 1);
  return [kernel, source].flatMap((text) => [text, ...text.split(' + ')]);
}

function parseKernels(value: string): string[] {
  const kernels = new Set(joinedAt('+', 'kernels', wordsOf('kernels', value)));
  for (const kernel of kernels) {
    if (kernel.startsWith('-')) throw new InputError('kernels', `"${kernel}" is not the name of a kernel`);
  }
  if (kernels.has('none') && kernels.size > 1) throw new InputError('kernels', '"none" must stand alone');
  return [...kernels];
}

/** Splits at blanks and line breaks, except within quotes. A word that starts with # opens a comment. */
function splitList(input: InputName, value: string): string[] {
  const words: string[] = [];
  for (const [word] of value.matchAll(/#.*|(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])+|["']/g)) {
    if (word === '"' || word === "'") throw new InputError(input, `a quote (${word}) is not closed`);
    if (!word.startsWith('#')) words.push(word.replace(/(["'])(.*?)\1/g, '$2'));
  }
  return words.filter(Boolean);
}
