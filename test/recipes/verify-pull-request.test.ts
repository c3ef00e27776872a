// The steps of examples/workflows/verify-pull-request.yml, in a shallow clone of a pull request's merge commit.

import fs from 'node:fs';
import path from 'node:path';

import { expect, test } from '@jest/globals';
import YAML from 'yaml';

import { ENGINE, REPOSITORY, writeFile } from '../action/support/files';
import { refusingFilter } from '../action/support/fusions';
import { portsDump, PORTS_SOURCE } from '../action/support/specializations';
import { useWorkspace } from '../action/support/workspace';
import { attempt, type Environment, type Outcome, PATH_WITH_ENGINE, run } from './support/tools';

interface Workflow {
  env: Environment;
  permissions: unknown;
  jobs: { verify: { steps: { name?: string; run?: string; with?: { 'fetch-depth': number } }[] } };
}

const workflow = YAML.parse(
  fs.readFileSync(path.join(REPOSITORY, 'examples/workflows/verify-pull-request.yml'), 'utf8'),
) as Workflow;
const REWRITES = 'bpftrim-out/bpftrim.rewrites';
const TRACKED = 'build/counter.bpf.o';
const UNTRACKED = 'bpftrim-out/counter.bpf.o';

// Without -fdebug-compilation-dir, so that the object depends on the folder that it is built in.
const MAKEFILE = `${TRACKED}: counter.bpf.c
\tmkdir -p build
\tclang-19 -target bpf -O2 -g -idirafter /usr/include/$$(uname -m)-linux-gnu -c $< -o $@
`;

// Runs the engine in place of the image, and refuses a path that the container would not see.
const DOCKER = `#!/bin/bash
mounts=()
while [[ $1 != bpftrim ]]; do
  [[ $1 != --volume ]] || mounts+=("\${2%%:*}")
  shift || exit 125
done
shift
for argument; do
  [[ $argument == */* ]] || continue
  for mount in "\${mounts[@]}"; do [[ $(realpath -m "$argument") != "$mount"/* ]] || continue 2; done
  echo "not mounted: $argument" >&2 && exit 125
done
exec '${ENGINE}' "$@"
`;

useWorkspace();

// Of the first search, which spares the later ones.
let foundSteps: string | undefined;

/** Commits a project to main, and leaves in the working directory what the bot would commit, with `object` as result. */
async function propose(object: string): Promise<void> {
  fs.copyFileSync(path.join(REPOSITORY, 'examples/builds/counter.bpf.c'), 'counter.bpf.c');
  writeFile('Makefile', MAKEFILE);
  writeFile('.gitignore', object === TRACKED ? '' : '/build/\n');
  await run(`make && git init --quiet --initial-branch main && git add . && git commit --quiet -m Start
    git checkout --quiet -b bpftrim/optimize && mkdir bpftrim-out`);
  if (foundSteps) writeFile(REWRITES, foundSteps);
  await run(`bpftrim optimize ${TRACKED} -o ${object} --rewrites ${REWRITES} --time 3 --kernel none`);
  foundSteps = fs.readFileSync(REWRITES, 'utf8');
  expect(foundSteps).toContain('\nstep ');
}

/** Commits the working directory as the pull request, and runs the job on it. `onMain` changes the base meanwhile. */
async function verify(onMain = 'true', settings: Environment = {}): Promise<Outcome> {
  const [checkout, ...steps] = workflow.jobs.verify.steps;
  await run(`git add . && git commit --quiet -m Optimize
    git checkout --quiet main && ${onMain} && git commit --quiet --all --allow-empty -m Later
    git checkout --quiet -b merge && git merge --quiet --no-ff -m Merge bpftrim/optimize
    mv .git ../origin.git && find . -mindepth 1 -delete
    git clone --quiet --no-local --depth ${checkout?.with?.['fetch-depth'] ?? 1} --branch merge ../origin.git .
    mkdir ../temp`);
  writeFile('../bin/docker', DOCKER, 0o755);
  const environment = {
    ...workflow.env,
    ...settings,
    RUNNER_TEMP: path.resolve('../temp'),
    PATH: `${path.resolve('../bin')}:${PATH_WITH_ENGINE}`,
  };
  let outcome: Outcome = { status: null, log: '' };
  for (const step of steps.filter(({ name }) => !name?.startsWith('Install'))) {
    outcome = await attempt(step.run ?? '', environment);
    if (outcome.status !== 0) break;
  }
  return outcome;
}

/** Turns the XDP_PASS that the program returns into XDP_DROP. */
function tamper(object: string): void {
  const bytes = fs.readFileSync(object);
  const at = bytes.indexOf(Buffer.from('b700000002000000', 'hex'));
  expect(at).toBeGreaterThan(0);
  bytes[at + 4] = 1;
  fs.writeFileSync(object, bytes);
}

function expectRefusal({ status, log }: Outcome, reason: string): void {
  expect(log).toContain(reason);
  expect(status).not.toBe(0);
}

test('the token can only read', () => {
  expect(workflow.permissions).toEqual({ contents: 'read' });
});

test.each([TRACKED, UNTRACKED])('an honest %s is proved', async (object) => {
  await propose(object);
  const { status, log } = await verify();
  expect(log).toContain(`/proposed/${object}`);
  expect(log).not.toContain('::error::');
  expect(status).toBe(0);
});

test.each([TRACKED, UNTRACKED])('a tampered %s is refused', async (object) => {
  await propose(object);
  tamper(object);
  expectRefusal(await verify(), `::error::${object} is not proved`);
});

test('an object is refused once its source has changed on the base', async () => {
  await propose(UNTRACKED);
  expectRefusal(await verify("sed -i 's/frames++/frames += 2/' counter.bpf.c"), `::error::${UNTRACKED} is not proved`);
});

test('a wrong step is refused where only the rewrite file is proposed', async () => {
  await propose(UNTRACKED);
  fs.rmSync(UNTRACKED);
  await run(`sed -i -E 's/^( *\\+ .*) = 1$/\\1 = 2/' ${REWRITES}`);
  expectRefusal(await verify(), `${REWRITES}:`);
});

const POLICY = 'bpftrim-out/policy.bpf';
const FILTERS = { FUSION_INPUTS: '*.bpf' };

async function proposeFusions(): Promise<void> {
  writeFile('a.bpf', refusingFilter(39));
  writeFile('b.bpf', refusingFilter(110));
  const chain = `{ output: twice.bpf.o, hook: xdp, chain: [${TRACKED}, ${TRACKED}] }`;
  writeFile('bpftrim.yml', `version: 1\nfuse:\n  - ${chain}\n  - { output: policy.bpf, seccomp: [a.bpf, b.bpf] }\n`);
  await propose(UNTRACKED);
  await run(`bpftrim fuse -o bpftrim-out --rewrites ${REWRITES} --time 0.5 --kernel none`);
}

test('honest fusions are proved', async () => {
  await proposeFusions();
  const { status, log } = await verify('true', FILTERS);
  expect(log).toMatch(/applied\/policy.bpf, fused.*applied\/twice.bpf.o, fused/s);
  expect(status).toBe(0);
});

test('a tampered fusion is refused', async () => {
  await proposeFusions();
  writeFile(POLICY, refusingFilter(39));
  expectRefusal(await verify('true', FILTERS), `::error::${POLICY} is not proved`);
});

test('a proved fusion that the base does not declare is refused', async () => {
  await proposeFusions();
  await run(`bpftrim fuse seccomp b.bpf a.bpf -o ${POLICY} --rewrites ${REWRITES}`);
  expectRefusal(await verify('true', FILTERS), 'policy.bpf has other inputs or options');
});

test.each([
  ['the declared dump is proved', 'ports.json', /ports holds 1 entry/, 0],
  ['another dump is refused', '../other.json', /fast.bpf.o has another input, other dumps/, 2],
])('a specialization to %s', async (_, dump, message, exitCode) => {
  writeFile('ports.c', PORTS_SOURCE);
  await run('clang-19 -target bpf -O2 -g -c ports.c -o ports.o');
  writeFile('ports.json', portsDump(1));
  writeFile('../other.json', portsDump(3));
  writeFile(
    'bpftrim.yml',
    'version: 1\nspecialize: { output: fast.bpf.o, object: ports.o, maps: { ports: ports.json } }',
  );
  await propose(UNTRACKED);
  await run(
    `bpftrim specialize ports.o --map ports=${dump} -o bpftrim-out/fast.bpf.o --rewrites ${REWRITES} --time 0 --kernel none`,
  );
  const { status, log } = await verify('true', { FUSION_INPUTS: 'ports.o' });
  expect(log).toMatch(message);
  expect(status).toBe(exitCode);
});

test('any other change is refused, is not run, and stays text', async () => {
  await propose(UNTRACKED);
  writeFile('Makefile', 'all:\n\ttouch ../ran\n');
  writeFile('name\n::notice::injected');
  const outcome = await verify();
  expectRefusal(outcome, '::error::Makefile is changed');
  expect(outcome.log).not.toMatch(/^::notice/m);
  expect(fs.existsSync('../ran')).toBe(false);
});
