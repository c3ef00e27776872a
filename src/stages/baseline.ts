// What a run is compared with. Wherever they can be had, that is the base's objects, which the engine loads on this
// run's kernels, so it makes no difference what measured them before. The cache comes after every source that cannot be
// evicted.

import fs from 'node:fs';
import path from 'node:path';

import { hasCache } from '../github/storage';
import type { Baseline } from '../model/review';
import { Cancelled, messageOf } from '../support/errors';
import { copyBelow } from '../support/files';
import { orWarn, warn } from '../support/log';
import { isBranchEvent, isProposal } from '../workflow/event';
import { buildBase, canBuildBase } from './base-build';
import { ancestorsOf, baseCommit } from './base-commit';
import type { Figures, Kept } from './figures';
import { isEnforced } from './gate';
import { findBaseObjects } from './objects';
import { refuseOwnObjects } from './self-comparison';
import type { Step } from './step';

/** Each takes a request. */
const CACHED_ANCESTORS = 20;

export interface FoundBaseline extends Baseline {
  kept?: Kept;
}

/** An event that proposes no change has a baseline only where `base-objects` gives one. */
export async function findBaseline(step: Step, figures: Figures): Promise<FoundBaseline | undefined> {
  const { inputs, job } = step;
  if (!isProposal(job.event)) {
    if (inputs.basePatterns.length === 0) return undefined;
    // A workflow may well make them only for pull requests.
    const files = await (isBranchEvent(job.event) ? orWarn('There is no baseline', () => given(step)) : given(step));
    return files && gathered(step, 'objects', files);
  }

  return baselineAt(step, figures, await baseCommit(step, job.event), job.event.repository.clone_url);
}

/** Throws if the gate is on and GitHub fails to give what would have been the baseline. */
export async function baselineAt(
  step: Step,
  figures: Figures,
  commit: string,
  cloneUrl: string,
): Promise<FoundBaseline> {
  const { inputs, job } = step;
  let outage: unknown;
  const unlessOut = <Found>(work: Promise<Found>): Promise<Found | undefined> =>
    work.catch((error: unknown) => void (outage = error));
  const own = await unlessOut(figures.fromRepository(commit, 'own'));
  if (own?.hasObjects) return saved(commit, own);
  const elsewhere = async (): Promise<Kept | undefined> =>
    own ?? (await unlessOut(figures.fromRepository(commit, 'others'))) ?? (await figures.fromCache(commit));

  if (inputs.basePatterns.length > 0 && isProposal(job.event)) {
    let files: string[];
    try {
      files = await given(step);
    } catch (error) {
      // A workflow may get them by a step that is allowed to fail.
      const kept = await elsewhere();
      if (kept) return saved(commit, kept);
      throw error;
    }
    return { ...gathered(step, 'objects', files), commit };
  }
  const built = (await canBuildBase(step)) ? await build(step, cloneUrl, commit) : undefined;
  if (built?.kept) return built;
  const kept = await elsewhere();
  if (kept) return saved(commit, kept);

  const earlier = outage ? undefined : await unlessOut(nearestAncestor(step, figures, commit));
  if (earlier) return { ...earlier, inPlaceOf: commit, problem: built?.problem };
  if (!outage) return built ?? { source: 'none', commit };
  // To go on without them would let a change pass by chance.
  const problem = `The base's figures cannot be read, so run the job again: ${messageOf(outage)}`;
  if (isEnforced(inputs)) throw new Error(problem);
  return { source: 'none', commit, problem };
}

/** What was kept of the nearest commit before this one. Throws if GitHub fails. */
async function nearestAncestor(step: Step, figures: Figures, start: string): Promise<FoundBaseline | undefined> {
  const hasRecords = [...(await figures.stored('own')), ...(await figures.stored('others'))].length > 0;
  let lookups = hasCache() ? CACHED_ANCESTORS : 0;
  if (!hasRecords && lookups === 0) return undefined;
  for await (const commit of ancestorsOf(step, start)) {
    const kept =
      (await figures.fromRepository(commit, 'own')) ??
      (await figures.fromRepository(commit, 'others')) ??
      (lookups-- > 0 ? await figures.fromCache(commit) : undefined);
    if (kept) return saved(commit, kept);
    if (!hasRecords && lookups <= 0) break;
  }
  return undefined;
}

function saved(commit: string, kept: Kept): FoundBaseline {
  return { source: 'saved', commit, kept };
}

function given({ inputs, objects }: Step): Promise<string[]> {
  const names = objects.map((file) => path.basename(file));
  return findBaseObjects(inputs.basePatterns, names);
}

async function build(step: Step, cloneUrl: string, commit: string): Promise<FoundBaseline> {
  let files: string[];
  try {
    files = await buildBase(step, cloneUrl, commit);
  } catch (error) {
    // A base that does not build must not hold up the change that repairs it.
    if (error instanceof Cancelled) throw error;
    warn(`The base was not built: ${messageOf(error)}`);
    return { source: 'none', commit, problem: messageOf(error) };
  }
  return { ...gathered(step, 'built', files), commit };
}

function gathered(step: Step, source: 'objects' | 'built', files: string[]): FoundBaseline {
  refuseOwnObjects(step, source === 'built' ? 'base-command' : 'base-objects', files);
  const folder = fs.mkdtempSync(path.join(step.scratch, 'base-'));
  for (const file of files) copyBelow(folder, file);
  return { source, kept: { path: folder, hasObjects: true } };
}
