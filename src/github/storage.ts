// The runner's cache and artifacts. They need no permission, and the step does without them where they are absent.

import path from 'node:path';

import artifacts from '@actions/artifact';
import * as cache from '@actions/cache';
import * as core from '@actions/core';

import { orWarn } from '../support/log';
import { hasArtifacts, isEnterpriseServer } from '../workflow/server';

export function hasCache(): boolean {
  return cache.isFeatureAvailable() && Boolean(process.env.ACTIONS_RUNTIME_TOKEN);
}

/** Restores a file or folder from the newest entry whose key starts with `key`, else with one of `fallbacks`. */
export async function restore(target: string, key: string, ...fallbacks: string[]): Promise<boolean> {
  const found = await useCache(target, 'The cache cannot be read', (name) =>
    cache.restoreCache([name], key, [key, ...fallbacks]),
  );
  return found !== undefined;
}

/** An entry cannot be replaced, so each run's has a key of its own. */
export async function save(target: string, key: string): Promise<void> {
  const { GITHUB_RUN_ID: run = '', GITHUB_RUN_ATTEMPT: attempt = '' } = process.env;
  await useCache(target, 'The cache cannot be written', (name) => cache.saveCache([name], `${key}-${run}-${attempt}`));
}

/**
 * An entry is found only under the path that it was saved with, and is unpacked relative to the workspace. So the
 * target's own folder poses as the workspace, and an entry serves every runner wherever it keeps its files.
 */
async function useCache<Result>(
  target: string,
  loss: string,
  work: (name: string) => Promise<Result>,
): Promise<Result | undefined> {
  if (!hasCache()) return undefined;
  const [cwd, workspace] = [process.cwd(), process.env.GITHUB_WORKSPACE];
  process.chdir(path.dirname(target));
  process.env.GITHUB_WORKSPACE = process.cwd();
  try {
    return await orWarn(loss, () => work(path.basename(target)));
  } finally {
    process.chdir(cwd);
    process.env.GITHUB_WORKSPACE = workspace ?? cwd;
  }
}

const WITHOUT_ARTIFACTS =
  'bpftrim cannot upload artifacts on GitHub Enterprise Server. So the reports, the optimized objects and the assembly ' +
  'page cannot be downloaded from the run, a pull request from a fork gets no comment, and a shard does not hand on its ' +
  'rewrite file. To keep the results, upload the output "output-dir" with actions/upload-artifact@v3.';

let hasNamedLoss = false;

/** Uploads files under their paths below `root`. */
export async function upload(name: string, root: string, files: string[]): Promise<void> {
  if (hasArtifacts()) {
    await orWarn(`The artifact ${name} was not uploaded`, () => artifacts.uploadArtifact(name, files, root));
  } else if (isEnterpriseServer() && !hasNamedLoss) {
    hasNamedLoss = true;
    core.notice(WITHOUT_ARTIFACTS);
  }
}
