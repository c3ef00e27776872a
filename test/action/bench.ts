// The Action's figures, against the stand-in GitHub: `make bench-action`. With --first-run it also has the Action build
// its image from nothing, on the base that `make image` made, which takes minutes.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { ENGINE, enterWorkspace, REPOSITORY, writeFile } from './support/files';
import fetchDescription from './support/github/fetch-description.js';
import { hasImage, IMAGE, podmanEnvironment } from './support/podman';
import { Project } from './support/project';
import type { StepResult } from './support/runner';

const RUNS = 5;
const TIME_BUDGET = 10;
const BASES = ['localhost/bpftrim-base:trixie', 'debian:13-slim'];

function build(): void {
  fs.cpSync(path.join(REPOSITORY, 'build/examples'), 'build', { recursive: true });
}

function print(title: string, figure: string): void {
  console.log(`${title.padEnd(72)}${figure}`);
}

function passed(result: StepResult): StepResult {
  if (result.exitCode !== 0) throw new Error(`The Action failed:\n${result.log}`);
  return result;
}

/** All that is not the engine, for a pull request: baseline, cache, summary, artifact and a new comment. */
async function measureWrapper(project: Project): Promise<void> {
  const clock = path.resolve('../engine-microseconds');
  const now = '${EPOCHREALTIME//[!0-9]}';
  writeFile(
    '../timed-engine',
    `#!/bin/bash\nstart=${now}\n"${ENGINE}" "$@"\necho $((${now} - start)) >> "${clock}"\n`,
    0o755,
  );
  const inputs = { engine: '../timed-engine', 'time-budget': '1', deliver: 'artifact' };
  passed(await project.onPush(inputs, { build }));

  const pull = project.propose();
  const seconds: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    writeFile(clock);
    project.github.comments.length = 0;
    const result = passed(await project.onPullRequest(pull, inputs, { build }));
    const engine = fs
      .readFileSync(clock, 'utf8')
      .split('\n')
      .reduce((sum, line) => sum + Number(line), 0);
    seconds.push(result.seconds - engine / 1e6);
  }
  const median = seconds.sort((a, b) => a - b)[RUNS >> 1] ?? NaN;
  print(`The wrapper's own time for a comment, median of ${RUNS}`, `${median.toFixed(2)} s`);
  print('API calls for that comment', String(project.github.calls.length));
}

/** A push with empty caches, so it includes the search, the kernel's boots and the bot's pull request. */
async function measureImage(project: Project, inputs: Record<string, string>, env = {}): Promise<string> {
  const all = { engine: '', container: 'podman', kernels: '6.12', 'time-budget': String(TIME_BUDGET), ...inputs };
  const options = { build, env: { ...podmanEnvironment(), BPFTRIM_ACCEL: 'tcg', ...env } };
  return `${(passed(await project.onPush(all, options)).seconds - TIME_BUDGET).toFixed(0)} s`;
}

async function measureWithImage(project: Project): Promise<void> {
  const figure = hasImage(IMAGE) ? await measureImage(project, { image: IMAGE }) : 'skipped: run "make image"';
  print(`examples/ with the image and an emulated 6.12, beyond a budget of ${TIME_BUDGET} s`, figure);
}

/** Podman gets an empty store and an empty compiler cache. */
async function measureFirstRun(project: Project): Promise<void> {
  const base = BASES.find(hasImage);
  if (!base) throw new Error('There is no base image: run "make image"');
  const store = path.resolve('../store');
  writeFile(`${store}.conf`, `[storage]\ndriver = "overlay"\ngraphroot = "${store}/graph"\nrunroot = "${store}/run"\n`);
  const env = { CONTAINERS_STORAGE_CONF: `${store}.conf`, TMPDIR: path.resolve('..') };
  const inStore = (...args: string[]): unknown =>
    execFileSync('podman', args, { env: { ...process.env, ...env }, stdio: 'pipe' });
  const refill = (): void => {
    inStore('rmi', '--all', '--force');
    inStore('load', '--input', '../base.tar');
  };
  execFileSync('podman', ['save', '--quiet', '--output', '../base.tar', base]);
  const inputs = { 'image-from': base, deliver: 'artifact' };
  try {
    refill();
    print(
      'The first run, which builds and caches the image, beyond that budget',
      await measureImage(project, inputs, env),
    );
    refill();
    // With the search's result in the cache, the budget would not be used.
    const longer = { ...inputs, objects: 'build/*.o' };
    print('A run that takes the image from the cache, beyond that budget', await measureImage(project, longer, env));
  } finally {
    inStore('rmi', '--all', '--force');
  }
}

fetchDescription();
for (const measure of [
  measureWrapper,
  measureWithImage,
  ...(process.argv.includes('--first-run') ? [measureFirstRun] : []),
]) {
  const leave = enterWorkspace();
  const project = await Project.create();
  try {
    await measure(project);
  } finally {
    await project.github.stop();
    leave();
  }
}
