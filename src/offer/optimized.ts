// What the optimized objects add to the bot's pull request.

import fs from 'node:fs';
import path from 'node:path';

import { option } from '../engine/command-line';
import type { OfferedFile, OfferedObject } from '../model/offer';
import { isChanged, readReport } from '../model/report';
import type { Search } from '../stages/search';
import type { Step } from '../stages/step';
import { sha256 } from '../support/digest';
import { orWarn } from '../support/log';
import { isNew, offeredFile, type Target } from './target';

interface OptimizedPart {
  files: OfferedFile[];
  objects: OfferedObject[];
  /** Of all objects as compiled, changed or not. */
  hashes: string[];
  /** The size of all objects with what the commit already has. */
  committedSlots: number;
}

export async function optimizedPart(step: Step, target: Target, search: Search): Promise<OptimizedPart> {
  const { checkout, tracked, rewritePath, holdsObjects } = target;
  const applied = tracked.has(rewritePath) ? await sizesWithEarlierSteps(step, search) : new Map<string, number>();
  const part: OptimizedPart = { files: [], objects: [], hashes: [], committedSlots: 0 };
  for (const [index, object] of search.report.objects.entries()) {
    const compiledCopy = search.compiled[index] ?? object.input;
    const compiled = fs.readFileSync(compiledCopy);
    const result = fs.readFileSync(object.output);
    const compiledPath = checkout.pathOf(object.input) ?? object.input;
    const resultPath = tracked.has(compiledPath) ? compiledPath : path.relative(checkout.root, object.output);
    const isOptimized = object.programs.some(isChanged);
    const compiledHash = sha256(compiled);
    part.hashes.push(compiledHash);
    if (isOptimized) part.objects.push({ compiledPath, compiledHash, resultPath, resultHash: sha256(result) });
    // An earlier result under output-dir must not outlive the code that it was made from.
    if (holdsObjects && (isOptimized || (resultPath !== compiledPath && tracked.has(resultPath)))) {
      part.files.push(await offeredFile(target, resultPath, result));
    }
    const isCommittedAsCompiled = holdsObjects && !isNew(target, { path: compiledPath, blob: compiled });
    const committed = isCommittedAsCompiled ? undefined : applied.get(compiledCopy);
    part.committedSlots += committed ?? object.slots_before;
  }
  return part;
}

/** The size of each object with the committed rewrite file, whose gains an earlier pull request has brought. */
async function sizesWithEarlierSteps({ engine, scratch }: Step, search: Search): Promise<Map<string, number>> {
  const [report, output] = [path.join(scratch, 'apply.json'), path.join(scratch, 'applied/')];
  const applied = await orWarn('The committed rewrite file does not apply', async () => {
    await engine([
      'apply',
      ...search.compiled,
      '-o',
      output,
      '--report',
      report,
      ...option('--rewrites', search.earlierRewrites),
    ]);
    return readReport('apply', report);
  });
  return new Map(applied?.objects.map(({ input, slots_after }) => [input, slots_after]));
}
