// What the declared fusions and specializations add to the bot's pull request.

import fs from 'node:fs';
import path from 'node:path';

import type { DeclaredResult, Offer } from '../model/offer';
import { readRecords } from '../model/rewrite-file';
import type { Search } from '../stages/search';
import { isNew, offeredFile, type Target } from './target';

interface DeclaredPart extends Pick<Offer, 'files' | 'fusions' | 'specializations' | 'changedKinds'> {
  /** What the results were made from and what they replace, for the fingerprint. */
  declarations: unknown[];
}

export async function declaredPart(target: Target, search: Search, rewriteFile: string): Promise<DeclaredPart> {
  const { tracked, rewritePath, holdsObjects } = target;
  const fusions = (search.fusions?.fusions ?? []).map((fusion) => declaredResult(target, fusion));
  const specializations = (search.specializations?.specializations ?? []).map(({ name, input, output }) =>
    declaredResult(target, { name, inputs: [input], files: [output] }),
  );
  const part: DeclaredPart = { files: [], fusions, specializations, changedKinds: [], declarations: [] };
  for (const [kind, results] of [
    ['fusion', fusions],
    ['specialization', specializations],
  ] as const) {
    const made = results.flatMap(({ files }) => files);
    const held = await Promise.all(
      (holdsObjects ? made : []).map((file) => offeredFile(target, file.path, file.content)),
    );
    const replaced = made.map((file) => tracked.get(file.path));
    const records = readRecords(kind, rewriteFile);
    const committed = readRecords(kind, tracked.has(rewritePath) ? search.earlierRewrites : undefined);
    if (records !== committed || held.some((file) => isNew(target, file))) part.changedKinds.push(kind);
    if (records) part.declarations.push(records, replaced);
    part.files.push(...held);
  }
  return part;
}

/** From the engine's paths to the repository's. */
function declaredResult(
  { checkout, rewritePath }: Target,
  { name, inputs, files }: { name: string; inputs: string[]; files: string[] },
): DeclaredResult {
  const folder = path.dirname(rewritePath);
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
