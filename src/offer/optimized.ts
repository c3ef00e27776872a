// What the optimized objects add to the bot's pull request.

import fs from 'node:fs';
import path from 'node:path';

import { isForVerifier, type LoadPair, loadPairs, rescues } from '../model/gains';
import type { Comparison, OfferedFile, OfferedObject } from '../model/offer';
import { isChanged, type Timing } from '../model/report';
import { isForLatency } from '../model/speed';
import type { Search } from '../stages/search';
import type { Step } from '../stages/step';
import { sha256 } from '../support/digest';
import { type Applied, applyCommitted, loadsSinceCommit, timingsSinceCommit, timeOnWorkloads } from './committed';
import { isNew, offeredFile, type Target } from './target';

export interface OptimizedPart {
  files: OfferedFile[];
  objects: OfferedObject[];
  /** Of all objects as compiled, changed or not. */
  hashes: string[];
  /** The size of all objects with what the commit already has. */
  committedSlots: number;
  /** From what the commit already has to the result, as far as they can decide about the pull request. */
  loads: LoadPair[];
  /** The same, under the goal of latency. */
  timings: Timing[];
  /** Measures the rest. */
  compare: () => Promise<Comparison>;
}

export async function optimizedPart(step: Step, target: Target, search: Search): Promise<OptimizedPart> {
  const { checkout, tracked, rewritePath, holdsObjects } = target;
  const applied = tracked.has(rewritePath) ? await applyCommitted(step, search) : new Map<string, Applied>();
  const committedResults = new Map<string, string>();
  const part: Omit<OptimizedPart, 'loads' | 'timings' | 'compare'> = {
    files: [],
    objects: [],
    hashes: [],
    committedSlots: 0,
  };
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
    part.committedSlots += committed?.slots_after ?? object.slots_before;
    if (committed?.steps) committedResults.set(object.input, committed.output);
  }
  const { report } = search;
  const rescued = new Set(rescues(loadPairs(report)).map(({ object }) => object));
  const decisive = new Map([...committedResults].filter(([object]) => isForVerifier(report) || rescued.has(object)));
  const loads = await loadsSinceCommit(step, search, decisive);
  const timings = await timingsSinceCommit(step, search, committedResults);
  const compare = async (): Promise<Comparison> => ({
    loads: decisive.size === committedResults.size ? loads : await loadsSinceCommit(step, search, committedResults),
    timings: isForLatency(report) ? timings : await timeOnWorkloads(step, search, committedResults),
    slots: { before: part.committedSlots, after: report.totals.slots_after },
    isAddition: committedResults.size > 0,
  });
  return { ...part, loads, timings, compare };
}
