// The Action's figures, against the stand-in GitHub: `make bench-action`. With --first-run it also has the Action build
// its image from nothing, on the base that `make image` made, which takes minutes.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { succeeds } from '../../src/support/errors';
import { ENGINE, enterWorkspace, REPOSITORY, writeFile } from './support/files';
import fetchDescription from './support/github/fetch-description.js';
import type { PullRequest } from './support/github/rest';
import { hasImage, IMAGE, podmanEnvironment } from './support/podman';
import { BUILD_COMMAND } from './support/programs';
import { Project } from './support/project';
import { release } from './support/released';
import type { StepInputs, StepResult } from './support/runner';

const RUNS = 5;
const TIME_BUDGET = 10;
const SLIM = `${IMAGE}-slim`;
const IN_CONTAINER = { engine: '', container: 'podman', kernels: '6.12' };
const BASES = ['localhost/bpftrim-base:trixie', 'debian:13-slim'];

function build(): void {
  fs.cpSync(path.join(REPOSITORY, 'build/examples'), 'build', { recursive: true });
}

/** Adds the program that the pull request changes. */
function buildWithFilter(): void {
  execFileSync('bash', ['-ec', BUILD_COMMAND]);
  build();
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

/** A store of podman's that starts empty, as a fresh runner's does. */
function emptyStore(): { env: Record<string, string>; reset: (...archives: string[]) => void } {
  const store = path.resolve('../store');
  writeFile(`${store}.conf`, `[storage]\ndriver = "overlay"\ngraphroot = "${store}/graph"\nrunroot = "${store}/run"\n`);
  const env = { ...podmanEnvironment(), CONTAINERS_STORAGE_CONF: `${store}.conf`, TMPDIR: path.resolve('..') };
  const podman = (...args: string[]): unknown =>
    execFileSync('podman', args, { env: { ...process.env, ...env }, stdio: 'pipe' });
  const reset = (...archives: string[]): void => {
    podman('rmi', '--all', '--force');
    for (const archive of archives) podman('load', '--input', archive);
  };
  return { env: { ...env, BPFTRIM_ACCEL: 'tcg' }, reset };
}

/** Pushes the slim image to a registry on loopback. */
async function startRegistry(): Promise<{ image: string; env: Record<string, string>; stop: () => void }> {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const host = `127.0.0.1:${(probe.address() as net.AddressInfo).port}`;
  await once(probe.close(), 'close');
  const storage = { filesystem: { rootdirectory: path.resolve('../registry') } };
  writeFile('../registry.yml', JSON.stringify({ version: '0.1', storage, http: { addr: host } }));
  writeFile('../registries.conf', `[[registry]]\nlocation = "${host}"\ninsecure = true\n`);
  const server = spawn('docker-registry', ['serve', '../registry.yml'], { stdio: 'ignore' });
  process.on('exit', () => server.kill());
  while (server.exitCode === null && !(await succeeds(fetch(`http://${host}/v2/`)))) await sleep(100);
  execFileSync('podman', ['push', '--quiet', '--tls-verify=false', '--digestfile=../digest', SLIM, `${host}/bpftrim`]);
  const image = `${host}/bpftrim@${fs.readFileSync('../digest', 'utf8')}`;
  return { image, env: { CONTAINERS_REGISTRIES_CONF: path.resolve('../registries.conf') }, stop: () => server.kill() };
}

/** From the start of the Action until the stand-in receives a comment, for a pull request that changes one program. */
async function measureComment(
  project: Project,
  pull: PullRequest,
  inputs: StepInputs,
  env: Record<string, string>,
): Promise<string> {
  const { github } = project;
  let received = NaN;
  github.comments.length = 0;
  github.fail('issues/create-comment', (perform) => ((received = performance.now()), perform()));
  const { seconds } = passed(await project.onPullRequest(pull, inputs, { build: buildWithFilter, env }));
  return `${(seconds - (performance.now() - received) / 1000).toFixed(0)} s`;
}

/** Each run has to get the engine, and the default branch has stored its figures. */
async function measureReleased(project: Project): Promise<void> {
  console.log("From the start to the gate's comment on examples/, with a released engine and an emulated 6.12:");
  if (!hasImage(SLIM)) {
    console.log('  skipped: run "make image"');
    return;
  }
  const { github } = project;
  const registry = await startRegistry();
  const store = emptyStore();
  const archive = execFileSync(path.join(REPOSITORY, 'docker/portable.sh'), [SLIM], { maxBuffer: Infinity });
  // Neither works, as in a job without a container engine.
  for (const runtime of ['docker', 'podman']) writeFile(`../broken/${runtime}`, '#!/bin/sh\nexit 1', 0o755);
  const sources = {
    'the image is pulled': registry.env,
    'the binary is downloaded': { PATH: `${path.resolve('../broken')}:${process.env.PATH ?? ''}` },
  };
  const inputs = { ...IN_CONTAINER, 'time-budget': String(TIME_BUDGET), deliver: 'artifact' };
  const pull = project.propose();
  try {
    for (const [source, variables] of Object.entries(sources)) {
      const env = { ...store.env, ...release(github, registry.image, archive), ...variables };
      const chosen = 'PATH' in variables ? { ...inputs, container: 'auto' } : inputs;
      passed(await project.onPush({ ...chosen, 'time-budget': '0' }, { build: buildWithFilter, env }));
      for (const kernel of ['in the Actions cache', 'fetched from the mirror']) {
        store.reset();
        print(`  ${source}, and the kernel is ${kernel}`, await measureComment(project, pull, chosen, env));
        github.storage.caches.length = 0;
      }
    }
  } finally {
    store.reset();
    registry.stop();
  }
}

/** A push with empty caches, so it includes the kernel's fetch and its boots. Podman has only the base image. */
async function measureFirstRun(project: Project): Promise<void> {
  const base = BASES.find(hasImage);
  if (!base) throw new Error('There is no base image: run "make image"');
  const { env, reset } = emptyStore();
  execFileSync('podman', ['save', '--quiet', '--output', '../base.tar', base]);
  const inputs = { ...IN_CONTAINER, 'time-budget': String(TIME_BUDGET), 'image-from': base, deliver: 'artifact' };
  const measure = async (title: string, objects: string): Promise<void> => {
    reset('../base.tar');
    const { seconds } = passed(await project.onPush({ ...inputs, objects }, { build, env }));
    print(`${title}, beyond a budget of ${TIME_BUDGET} s`, `${(seconds - TIME_BUDGET).toFixed(0)} s`);
  };
  try {
    await measure('The first run, which builds and caches the image', 'build/*.bpf.o');
    // With the search's result in the cache, the budget would not be used.
    await measure('A run that takes the image from the cache', 'build/*.o');
  } finally {
    reset();
  }
}

fetchDescription();
for (const measure of [
  measureWrapper,
  measureReleased,
  ...(process.argv.includes('--first-run') ? [measureFirstRun] : []),
]) {
  const leave = enterWorkspace();
  const project = await Project.create();
  // The Action's own default.
  project.inputs.figures = '';
  try {
    await measure(project);
  } finally {
    await project.github.stop();
    leave();
  }
}
