// What a proposed change is compared with: the figures that its base commit's own run saved, else `base-objects`, else
// a build of the base. A merge queue then makes do with the figures of an earlier commit.

import fs from 'node:fs';
import path from 'node:path';

import * as core from '@actions/core';

import { hasCache, restore, save } from '../github/storage';
import type { Baseline } from '../model/review';
import { digestOf } from '../support/digest';
import { Cancelled, messageOf } from '../support/errors';
import { copyBelow } from '../support/files';
import { orWarn, warn } from '../support/log';
import { exitError, runLogged } from '../support/process';
import { isBranchEvent, isProposal, type Proposal } from '../workflow/event';
import { findBaseObjects, findObjects } from './objects';
import { refuseOwnObjects } from './self-comparison';
import type { Step } from './step';

const MAX_ANCESTORS = 20;

export interface FoundBaseline extends Baseline {
  /** For the engine's `--base`. */
  path?: string;
  /** A folder with the base's objects, if they are at hand. */
  objects?: string;
}

function layout({ scratch }: Step): { folder: string; report: string; objects: string } {
  const folder = path.join(scratch, 'baseline');
  return { folder, report: path.join(folder, 'check.json'), objects: path.join(folder, 'objects') };
}

/** Without the job's key at its end, it also finds what another job measured in the same way. */
function keyPrefix({ inputs, job }: Step, commit: string): string {
  return `bpftrim-baseline-1-${commit}-${digestOf(inputs.patterns, inputs.kernels, inputs.config, job.matrix)}-`;
}

/** Keeps a branch's figures for the pull requests that start from this commit. The objects go along, for timing and for loads that a later configuration adds. */
export async function saveBaseline(step: Step, checkFile: string): Promise<void> {
  const { folder, report, objects } = layout(step);
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(checkFile, report);
  for (const file of step.objects) copyBelow(objects, file);
  await save(folder, keyPrefix(step, step.checkout?.head ?? step.job.sha) + step.job.key);
}

/** An event that proposes no change has a baseline only where `base-objects` gives one. */
export async function findBaseline(step: Step): Promise<FoundBaseline | undefined> {
  const { inputs, job } = step;
  const { objects } = layout(step);
  const event = isProposal(job.event) ? job.event : undefined;
  const commit = event && (await baseCommit(step, event));
  const saved = commit && (await savedAt(step, commit));
  if (saved) return saved;

  const gather = (source: Baseline['source'], files: string[]): FoundBaseline => {
    refuseOwnObjects(step, source === 'built' ? 'base-command' : 'base-objects', files);
    for (const file of files) copyBelow(objects, file);
    return { source, commit, path: objects, objects };
  };
  if (inputs.basePatterns.length > 0) {
    const names = step.objects.map((file) => path.basename(file));
    const find = (): Promise<string[]> => findBaseObjects(inputs.basePatterns, names);
    // A workflow may well make them only for pull requests.
    const files = await (isBranchEvent(job.event) ? orWarn('There is no baseline', find) : find());
    return files && gather('objects', files);
  }
  if (!event || !commit) return undefined;
  if (!inputs.baseCommand) {
    const earlier = event.name === 'merge_group' ? await savedBefore(step, commit) : undefined;
    return earlier ?? { source: 'none', commit };
  }
  let built: string[];
  try {
    built = await buildBase(step, event, commit);
  } catch (error) {
    // A base that does not build must not hold up the change that repairs it.
    if (error instanceof Cancelled) throw error;
    warn(`There is no baseline: ${messageOf(error)}`);
    return { source: 'none', commit, problem: messageOf(error) };
  }
  return gather('built', built);
}

async function savedAt(step: Step, commit: string): Promise<FoundBaseline | undefined> {
  const { folder, report, objects } = layout(step);
  const prefix = keyPrefix(step, commit);
  if (!(await restore(folder, prefix + step.job.key, prefix)) || !fs.existsSync(report)) return undefined;
  return { source: 'saved', commit, path: report, objects: fs.existsSync(objects) ? objects : undefined };
}

/** The figures of the nearest first parent that has any. The entries ahead in a merge queue have had no push yet. */
async function savedBefore(step: Step, base: string): Promise<FoundBaseline | undefined> {
  const { api } = step;
  if (!api || !hasCache()) return undefined;
  const history = await orWarn('The commits before the base cannot be listed', () =>
    api.rest.repos.listCommits({ ...api.repo, sha: base, per_page: 100 }),
  );
  const firstParents = new Map(history?.data.map(({ sha, parents }) => [sha, parents[0]?.sha]));
  let commit = firstParents.get(base);
  for (let tried = 0; commit && tried < MAX_ANCESTORS; tried++, commit = firstParents.get(commit)) {
    const saved = await savedAt(step, commit);
    if (saved) return { ...saved, inPlaceOf: base };
  }
  return undefined;
}

/** The event's own `base.sha` can lag behind the commit that the test merge really starts from. */
async function baseCommit({ checkout, api, job }: Step, event: Proposal): Promise<string> {
  if (event.name === 'merge_group') return event.merge_group.base_sha;
  const { head, base } = event.pull_request;
  const [first, second] = (await checkout?.parents()) ?? [];
  if (first && second === head.sha) return first;

  const asked = await orWarn('The base commit is taken from the event', async () => {
    if (!api) return undefined;
    if (checkout?.head === head.sha) {
      // The branch is checked out without a merge, so it holds nothing of the base beyond where the two parted.
      const range = { ...api.repo, basehead: `${base.sha}...${head.sha}`, per_page: 1 };
      return (await api.rest.repos.compareCommitsWithBasehead(range)).data.merge_base_commit.sha;
    }
    // The commit of this event is the tip of the default branch, and no merge.
    if (event.name === 'pull_request_target') return undefined;
    return (await api.rest.git.getCommit({ ...api.repo, commit_sha: job.sha })).data.parents[0]?.sha;
  });
  return asked ?? base.sha;
}

async function buildBase({ inputs, checkout, scratch }: Step, event: Proposal, commit: string): Promise<string[]> {
  if (!checkout) throw new Error('base-command needs git and a checkout of the repository');
  // The repository may lie in a folder of the workspace, and the patterns start at the workspace.
  const workspace = path.join(scratch, 'base-build');
  const root = path.join(workspace, checkout.pathOf('.') === undefined ? path.relative('.', checkout.root) : '');
  await checkout.export(commit, root, event.repository.clone_url, inputs.token);

  core.info(`Building the base, ${commit}`);
  const options = { cwd: workspace, env: { GITHUB_WORKSPACE: workspace, GITHUB_SHA: commit } };
  const exit = await runLogged('base-command', 'bash', ['-eo', 'pipefail', '-c', inputs.baseCommand], options);
  if (exit.code !== 0) throw exitError('base-command failed', exit);

  // A pattern may be for an object that the change adds, and an absolute one would find the change's own objects.
  const patterns = inputs.patterns.map((pattern) => pattern.replace(`${process.cwd()}/`, ''));
  const exclusions = patterns.filter((pattern) => pattern.startsWith('!'));
  const find = (pattern: string): Promise<string[]> =>
    findObjects([pattern, ...exclusions], inputs.outputDir, workspace).catch(() => []);
  const files: string[] = [];
  for (const pattern of patterns.filter((each) => !exclusions.includes(each))) {
    const found = await find(pattern);
    // An object that the base lacks may have had another name there: that of a file beside it which is gone now.
    const isGone = (file: string): boolean => !fs.existsSync(path.relative(workspace, file));
    files.push(...(found.length > 0 ? found : (await find(path.join(path.dirname(pattern), '*.o'))).filter(isGone)));
  }
  const built = files.filter((file) => path.resolve(file).startsWith(`${workspace}/`));
  if (built.length === 0) throw new Error('base-command left no file that "objects" matches');
  return built;
}
