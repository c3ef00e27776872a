import path from 'node:path';

import * as glob from '@actions/glob';

import { InputError, messageOf } from './errors';

/**
 * Expands the patterns in their order, to sorted paths that are relative to the working directory.
 *
 * A wide pattern must not pick up the results of an earlier run, so files in `outputDir` count only for a pattern that
 * starts inside that folder.
 */
export async function findObjects(patterns: string[], outputDir: string): Promise<string[]> {
  const found = new Set<string>();
  for (const pattern of patterns) {
    if (pattern.startsWith('!')) {
      for (const file of (await expand(pattern.slice(1))).files) found.delete(file);
      continue;
    }
    const { files, roots } = await expand(pattern);
    if (files.length === 0) throw new InputError('objects', `"${pattern}" matches no file in ${process.cwd()}`);
    const startsInside = roots.every((root) => isWithin(outputDir, root));
    const inputs = startsInside ? files : files.filter((file) => !isWithin(outputDir, file));
    if (inputs.length === 0) throw new InputError('objects', `"${pattern}" matches only files in output-dir`);
    for (const file of inputs) found.add(file);
  }
  if (found.size === 0) throw new InputError('objects', 'the patterns that start with ! take every match away');
  return [...found].map((file) => path.relative('.', file)).sort();
}

async function expand(pattern: string): Promise<{ files: string[]; roots: string[] }> {
  // The toolkit refuses "..", so it gets a resolved pattern, in which the working directory must stay literal.
  const literalCwd = process.cwd().replace(/[[*?]/g, '[$&]');
  const resolved = pattern.startsWith('~/') ? pattern : path.resolve(literalCwd, pattern);
  try {
    const globber = await glob.create(resolved, { matchDirectories: false, implicitDescendants: false });
    return { files: await globber.glob(), roots: globber.getSearchPaths() };
  } catch (error) {
    throw new InputError('objects', `"${pattern}" cannot be expanded: ${messageOf(error)}`);
  }
}

function isWithin(folder: string, file: string): boolean {
  return path.relative(folder, file).split(path.sep)[0] !== '..';
}
