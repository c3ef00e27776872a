// Each recipe of examples/builds, from a fresh copy to a binary that loads the optimized program.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { afterAll, describe, expect } from '@jest/globals';

import { REPOSITORY } from '../action/support/files';
import {
  attempt,
  type Environment,
  HOST_LOADS,
  KERNEL,
  PATH_WITH_ENGINE,
  RECIPE_CACHE,
  run,
  slotsOf,
  succeeds,
  testWith,
} from './support/tools';

interface Recipe {
  folder: string;
  needs: Record<string, boolean>;
  environment: Environment;
  build: string;
  /** Writes the rewrite file, as docs/builds.md says. */
  optimize: string;
  /** Leaves the object as compiled, and prints its path. */
  original: string;
  binary: string;
  /** What a build without the engine is given, and what it must say. */
  withoutEngine: Environment;
  complaint: string;
}

const CARGO_TARGET = path.join(RECIPE_CACHE, 'cargo');
const SEARCH = `--time 2 ${KERNEL}`;
const ADVICE = 'Put bpftrim on PATH, or set BPFTRIM to its path.';
const COLD_BUILD_TIMEOUT = 900_000;

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'bpftrim-builds-'));
fs.cpSync(path.join(REPOSITORY, 'examples/builds'), root, { recursive: true });
afterAll(() => {
  fs.rmSync(root, { recursive: true });
});

const pathWithoutEngine = PATH_WITH_ENGINE.split(':')
  .filter((folder) => !fs.existsSync(path.join(folder, 'bpftrim')))
  .join(':');

const RECIPES: Recipe[] = [
  {
    folder: 'make',
    needs: { bpftool: succeeds('bpftool version') },
    environment: { CLANG: 'clang-19' },
    build: 'make',
    optimize: `make optimize OPTIMIZE_FLAGS='${SEARCH}'`,
    original: 'make --silent --no-print-directory objects && echo build/counter.bpf.o',
    binary: 'build/counter',
    withoutEngine: { BPFTRIM: '/nowhere/bpftrim' },
    complaint: `cannot run /nowhere/bpftrim. ${ADVICE}`,
  },
  {
    folder: 'go',
    needs: { 'Go 1.25 or the module cilium/ebpf': succeeds(`cd '${root}/go' && GOTOOLCHAIN=local go mod download`) },
    environment: { BPF2GO_CC: 'clang-19', BPF2GO_STRIP: 'llvm-strip-19', CGO_ENABLED: '0' },
    build: 'go generate && go build',
    optimize: `go generate -skip 'bpftrim apply'
      bpftrim optimize counter_bpfel.o --rewrites bpftrim.rewrites -o counter_bpfel.o ${SEARCH}`,
    original: "go generate -skip 'bpftrim apply' && echo counter_bpfel.o",
    binary: 'counter',
    withoutEngine: { PATH: pathWithoutEngine },
    complaint: '"bpftrim": executable file not found',
  },
  {
    folder: 'rust',
    needs: { 'Rust 1.85 or the crate libbpf-cargo': succeeds(`cd '${root}/rust' && cargo fetch`) },
    environment: {
      CLANG: 'clang-19',
      CARGO_TARGET_DIR: CARGO_TARGET,
      // With these, the build script and the binary share one build of libbpf.
      CARGO_PROFILE_DEV_DEBUG: 'false',
      CARGO_INCREMENTAL: '0',
    },
    // The folder may hold the outputs of earlier copies.
    build: '[ -e cleaned ] || { cargo clean --package counter && touch cleaned; }; cargo build',
    optimize: `bpftrim optimize "$CARGO_TARGET_DIR"/debug/build/counter-*/out/counter.bpf.o \
      --rewrites bpftrim.rewrites -o searched/ ${SEARCH}`,
    original: 'ls "$CARGO_TARGET_DIR"/debug/build/counter-*/out/counter.bpf.o',
    binary: path.join(CARGO_TARGET, 'debug/counter'),
    withoutEngine: { BPFTRIM: '/nowhere/bpftrim' },
    complaint: ADVICE,
  },
];

// The tests of a recipe are the steps of one story, so each goes on from the last.
describe.each(RECIPES)('$folder', (recipe) => {
  const test = testWith(recipe.needs);
  const file = (name: string): string => path.resolve(root, recipe.folder, name);
  const inFolder = (script: string): string => `cd '${file('.')}'\n${script}`;
  const step = (script: string): Promise<string> => run(inFolder(script), recipe.environment);
  const embeds = (object: string): boolean =>
    fs.readFileSync(file(recipe.binary)).includes(fs.readFileSync(file(object)));

  test(
    `${recipe.folder} embeds the object as compiled, and warns, while the rewrite file is empty`,
    async () => {
      expect(await step(recipe.build)).toContain('left as compiled');
      await step(`cp "$(${recipe.original})" original.o`);
      expect(embeds('original.o')).toBe(true);
    },
    COLD_BUILD_TIMEOUT,
  );

  test(`${recipe.folder} embeds the optimized object once the rewrite file has steps`, async () => {
    await step(recipe.optimize);
    expect(await step(recipe.build)).not.toContain('left as compiled');
    await step('bpftrim apply original.o --rewrites bpftrim.rewrites -o expected.o');
    expect(slotsOf(file('expected.o'))).toBeLessThan(slotsOf(file('original.o')));
    expect([embeds('expected.o'), embeds('original.o')]).toEqual([true, false]);
  });

  testWith({ ...recipe.needs, 'the right to load programs': HOST_LOADS })(`${recipe.folder} loads it`, async () => {
    expect(await step(`'${file(recipe.binary)}'`)).toBe(`loaded ${slotsOf(file('expected.o'))} slots\n`);
  });

  test(`${recipe.folder} fails, and says why, without bpftrim`, async () => {
    const { status, log } = await attempt(inFolder(`touch bpftrim.rewrites\n${recipe.build}`), {
      ...recipe.environment,
      ...recipe.withoutEngine,
    });
    expect(log).toContain(recipe.complaint);
    expect(status).not.toBe(0);
  });

  test(`${recipe.folder} fails on a step that is wrong`, async () => {
    const steps = fs.readFileSync(file('bpftrim.rewrites'), 'utf8');
    const wrong = steps.replace(/^( *\+ \*\(u64 \*\)\(r10 - \d+\)) = 1$/m, '$1 = 2');
    expect(wrong).not.toBe(steps);
    fs.writeFileSync(file('bpftrim.rewrites'), wrong);
    const { status, log } = await attempt(inFolder(recipe.build), recipe.environment);
    expect(log).toMatch(/bpftrim\.rewrites:\d+/);
    expect(status).not.toBe(0);
  });

  test(`${recipe.folder} fails, and says why, without the rewrite file`, async () => {
    fs.rmSync(file('bpftrim.rewrites'));
    const { status, log } = await attempt(inFolder(recipe.build), recipe.environment);
    expect(log).toMatch(/No rule to make target 'bpftrim\.rewrites'|bpftrim\.rewrites: cannot be read/);
    expect(status).not.toBe(0);
  });
});
