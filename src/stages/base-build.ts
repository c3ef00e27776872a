// The base's objects from a checkout of it.

import fs from 'node:fs';
import path from 'node:path';

import * as core from '@actions/core';

import { blobId } from '../support/git';
import { exitError, runLogged } from '../support/process';
import { findObjects } from './objects';
import type { Step } from './step';

/** Objects that are committed, as those of bpf2go often are, need no command. Beside a rewrite file, they may be optimized. */
export async function canBuildBase({ inputs, checkout, objects }: Step): Promise<boolean> {
  if (inputs.baseCommand) return true;
  const tracked = await checkout?.files();
  if ([...(tracked?.keys() ?? [])].some((file) => file.endsWith('.rewrites'))) return false;
  const committedBlob = (file: string): string | undefined => tracked?.get(checkout?.pathOf(file) ?? '')?.blob;
  return objects.every((file) => committedBlob(file) && committedBlob(file) === blobId(fs.readFileSync(file)));
}

export async function buildBase(
  { inputs, checkout, scratch }: Step,
  cloneUrl: string,
  commit: string,
): Promise<string[]> {
  if (!checkout) throw new Error('base-command needs git and a checkout of the repository');
  // The repository may lie in a folder of the workspace, and the patterns start at the workspace.
  const workspace = path.join(scratch, 'base-build');
  const root = path.join(workspace, checkout.pathOf('.') === undefined ? path.relative('.', checkout.root) : '');
  await checkout.export(commit, root, cloneUrl, inputs.token);

  if (inputs.baseCommand) {
    core.info(`Building the base, ${commit}`);
    const options = { cwd: workspace, env: { GITHUB_WORKSPACE: workspace, GITHUB_SHA: commit } };
    const exit = await runLogged('base-command', 'bash', ['-eo', 'pipefail', '-c', inputs.baseCommand], options);
    if (exit.code !== 0) throw exitError('base-command failed', exit);
  }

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
  if (built.length === 0)
    throw new Error(`${inputs.baseCommand ? 'base-command left' : 'The base has'} no file that "objects" matches`);
  return built;
}
