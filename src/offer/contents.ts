// What the bot's pull request would hold, and whether that is worth one.

import fs from 'node:fs';

import { isForVerifier, rescues } from '../model/gains';
import type { Comparison, Offer } from '../model/offer';
import { isForLatency } from '../model/speed';
import type { Search } from '../stages/search';
import type { Step } from '../stages/step';
import { digestOf } from '../support/digest';
import type { Checkout } from '../support/git';
import { DEFAULT_CONFIGURATIONS } from '../workflow/inputs';
import { declaredPart, outdatedParts } from './declared';
import { optimizedPart } from './optimized';
import { isNew, offeredFile } from './target';
import { weigh } from './weight';

export interface PreparedOffer extends Offer {
  /** It may load and time programs, so it is called only for a pull request that is to be written. */
  compare: () => Promise<Comparison>;
}

/** Throws if the output folder is not in the repository. */
export async function prepareOffer(step: Step, checkout: Checkout, search: Search): Promise<PreparedOffer> {
  const { inputs, folder } = step;
  const { report } = search;
  const rewritePath = checkout.pathOf(folder.rewriteFile);
  if (!rewritePath) throw new Error('output-dir lies outside the repository');
  const holdsObjects = inputs.deliver === 'pull-request';
  const target = { checkout, tracked: await checkout.files(), rewritePath, holdsObjects };
  const { tracked } = target;

  const optimized = await optimizedPart(step, target, search);
  const declared = await declaredPart(target, search, folder.rewriteFile);
  const rewrites = await offeredFile(target, rewritePath, fs.readFileSync(folder.rewriteFile));
  const { objects, hashes, loads } = optimized;
  const { fusions, specializations, changedKinds, declarations } = declared;

  const configuration = [inputs.config, ...DEFAULT_CONFIGURATIONS].find((file) => fs.existsSync(file));
  const replaced = [rewritePath, ...objects.map(({ resultPath }) => resultPath)].flatMap(
    (file) => tracked.get(file) ?? [],
  );
  return {
    files: [rewrites, ...optimized.files, ...declared.files].filter((file) => isNew(target, file)),
    removed: holdsObjects ? outdatedParts(fusions, (file) => tracked.has(file)) : [],
    ...{ objects, holdsObjects, rewritePath, report, fusions, specializations, changedKinds },
    reports: search,
    ...weigh(report, optimized, inputs.minGain),
    compare: optimized.compare,
    hasNewRescue: rescues(loads).length > 0,
    fingerprint: digestOf(
      [hashes, replaced, rewritePath, configuration && fs.readFileSync(configuration, 'utf8')],
      [report.engine, report.kernels.map(({ name }) => name), inputs.deliver, inputs.minGain, inputs.signOff],
      ...declarations,
      ...(isForVerifier(report) || isForLatency(report) ? [report.goal] : []),
      ...inputs.allow,
      ...(inputs.title ? [inputs.title] : []),
    ),
  };
}
