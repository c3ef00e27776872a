// What the declared fusions and specializations add to the bot's pull request.

import fs from 'node:fs';
import path from 'node:path';

import type { Checkout } from '../git';

export interface DeclaredResult {
  /** In the repository, as all paths here. */
  inputs: string[];
  /** What `apply` and `verify` call the result. A filter in parts has no such file. */
  path: string;
  files: { path: string; content: Buffer }[];
}

/** `folder` is the output folder in the repository. The rest is as the engine reports it. */
export function declaredResult(
  checkout: Checkout,
  folder: string,
  { name, inputs, files }: { name: string; inputs: string[]; files: string[] },
): DeclaredResult {
  return {
    inputs: [...new Set(inputs)].map((input) => checkout.pathOf(input) ?? input),
    path: path.join(folder, name),
    files: files.map((file) => ({ path: path.join(folder, path.basename(file)), content: fs.readFileSync(file) })),
  };
}

/** The tracked files of a filter that was cut otherwise before. A loader must not find them beside the new ones. */
export function outdatedParts(fusions: DeclaredResult[], isTracked: (file: string) => boolean): string[] {
  const needed = new Set(fusions.flatMap(({ inputs, files }) => [...inputs, ...files.map((file) => file.path)]));
  return fusions.flatMap((fusion) => {
    const { dir, name, ext } = path.parse(fusion.path);
    const part = (number: number): string => path.join(dir, `${name}.${number}${ext}`);
    const earlier = isTracked(fusion.path) ? [fusion.path] : [];
    for (let number = 1; isTracked(part(number)); number++) earlier.push(part(number));
    return earlier.filter((file) => !needed.has(file));
  });
}
