// The files that the patterns of `objects`, `base-objects` and `reuse` name.

import path from 'node:path';

import * as glob from '@actions/glob';

import { messageOf } from '../support/errors';
import { isFolder, isWithin } from '../support/files';
import { note, warn } from '../support/log';
import { InputError, type InputName } from '../workflow/input-error';
import { foreignTarget, isLfsPointer } from './foreign';

/**
 * Expands the patterns from `root` in their order, to sorted paths that are relative to the working directory.
 *
 * A wide pattern must not pick up the results of an earlier run, so files in `outputDir` count only for a pattern that
 * starts inside that folder.
 */
export async function findObjects(patterns: string[], outputDir: string, root = '.'): Promise<string[]> {
  const results = path.resolve(root, outputDir);
  return collect('objects', patterns, root, (pattern, { files, roots }) => {
    if (files.length === 0) throw noMatch('objects', pattern, root);
    const startsInside = roots.every((start) => isWithin(results, start));
    const inputs = startsInside ? files : files.filter((file) => !isWithin(results, file));
    if (inputs.length === 0) throw new InputError('objects', `"${pattern}" matches only files in output-dir`);
    return inputs;
  });
}

/** The files of the patterns in `base-objects`, where a folder stands for the objects below it. */
export async function findBaseObjects(patterns: string[], names: string[]): Promise<string[]> {
  const widened = patterns.map((pattern) => (isFolder(pattern) ? path.join(literal(pattern), '**') : pattern));
  return collect('base-objects', widened, '.', (pattern, { files }) => {
    const objects = files.filter((file) => file.endsWith('.o') || names.includes(path.basename(file)));
    if (objects.length === 0) throw noMatch('base-objects', pattern, '.');
    return objects;
  });
}

/** The files of the patterns in `reuse`. One that matches nothing only warns, since all shards may have been lost. */
export async function findRewriteFiles(patterns: string[]): Promise<string[]> {
  return collect('reuse', patterns, '.', (pattern, { files }) => {
    if (files.length === 0) warn(noMatch('reuse', pattern, '.').message);
    return files;
  });
}

/**
 * Leaves out the files for other targets, with a note for each, as the engine does. If none would be left, all stay,
 * for the engine to refuse.
 */
export function usableObjects(matches: string[]): string[] {
  const pointer = matches.find(isLfsPointer);
  if (pointer) throw new InputError('objects', `"${pointer}" is a Git LFS pointer; give actions/checkout "lfs: true"`);
  const files = matches.map((file) => ({ file, target: foreignTarget(file) }));
  const kept = files.filter(({ target }) => !target).map(({ file }) => file);
  if (kept.length === 0) return matches;
  for (const { file, target } of files) {
    if (target) note(`${file}: skipped, since it is ${target}`);
  }
  return kept;
}

interface Matches {
  files: string[];
  /** Where the search for them began. */
  roots: string[];
}

async function collect(
  input: InputName,
  patterns: string[],
  root: string,
  accept: (pattern: string, matches: Matches) => string[],
): Promise<string[]> {
  const found = new Set<string>();
  let wasFilled = false;
  for (const pattern of patterns) {
    if (pattern.startsWith('!')) {
      for (const file of (await expand(input, pattern.slice(1), root)).files) found.delete(file);
    } else {
      for (const file of accept(pattern, await expand(input, pattern, root))) found.add(file);
    }
    wasFilled ||= found.size > 0;
  }
  if (wasFilled && found.size === 0)
    throw new InputError(input, 'the patterns that start with ! take every match away');
  return [...found].map((file) => path.relative('.', file)).sort();
}

async function expand(input: InputName, pattern: string, root: string): Promise<Matches> {
  // The toolkit refuses "..", so it gets a resolved pattern, in which the root must stay literal.
  const resolved = pattern.startsWith('~/') ? pattern : path.resolve(literal(path.resolve(root)), pattern);
  try {
    const globber = await glob.create(resolved, { matchDirectories: false, implicitDescendants: false });
    return { files: await globber.glob(), roots: globber.getSearchPaths() };
  } catch (error) {
    throw new InputError(input, `"${pattern}" cannot be expanded: ${messageOf(error)}`);
  }
}

function noMatch(input: InputName, pattern: string, root: string): InputError {
  return new InputError(input, `"${pattern}" matches no file in ${path.resolve(root)}`);
}

function literal(file: string): string {
  return file.replace(/[[*?]/g, '[$&]');
}
