// The loaders of ../loaders. Each loads an object, prints "program NAME ID" and "map NAME ID" for all that it made, then
// "loaded", and holds it all until its input ends. So one piece of code can run what any of them loaded.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';

import { REPOSITORY } from '../../action/support/files';
import { RECIPE_CACHE, run, succeeds } from './tools';

const SOURCES = path.join(REPOSITORY, 'test/recipes/loaders');
// Its module names the version of cilium/ebpf.
const GO_RECIPE = path.join(REPOSITORY, 'examples/builds/go');
const AYA = path.join(RECIPE_CACHE, 'aya');

export interface Loader {
  name: string;
  needs: Record<string, boolean>;
  /** Run once, in the working directory. */
  build: string;
  /** Run for each object, which is object.o in the working directory. It may replace that. */
  prepare?: string;
  binary: string;
}

export function compileCommand(fixture: string): string {
  return `clang-19 -target bpf -O2 -g -mcpu=v3 -Wall -Werror -idirafter "/usr/include/$(uname -m)-linux-gnu" \
    -c '${SOURCES}/${fixture}.bpf.c' -o ${fixture}.bpf.o`;
}

function hasAya(): boolean {
  fs.cpSync(path.join(SOURCES, 'aya'), AYA, { recursive: true });
  const minor = '$(rustc --version | cut -d . -f 2)';
  return succeeds(`((${minor} >= 87)) && cd '${AYA}' && cargo fetch`);
}

export const LIBBPF: Loader = {
  name: 'libbpf',
  needs: {},
  build: `cc '${SOURCES}/libbpf.c' -lbpf -o libbpf`,
  binary: './libbpf',
};

export const LOADERS: Loader[] = [
  LIBBPF,
  {
    name: 'a skeleton',
    needs: {},
    build: `cp '${SOURCES}/libbpf.c' skeleton.c`,
    // A skeleton leaves it to the application to declare the types of its globals, and the tracer has one of its own.
    prepare: `bpftool gen skeleton object.o > object.skel.h
      cc -DSKELETON -include '${REPOSITORY}/examples/tracer.h' -Wall -Werror skeleton.c -lbpf -o skeleton`,
    binary: './skeleton',
  },
  {
    ...LIBBPF,
    name: 'bpftool gen object',
    build: `${LIBBPF.build} && ${compileCommand('neighbour')}`,
    prepare: 'bpftool gen object linked.o neighbour.bpf.o object.o && mv linked.o object.o',
  },
  {
    name: 'cilium/ebpf',
    needs: { 'Go 1.25 or the module cilium/ebpf': succeeds(`GOTOOLCHAIN=local go -C '${GO_RECIPE}' mod download`) },
    build: `CGO_ENABLED=0 go -C '${GO_RECIPE}' build -o "$PWD/cilium" '${SOURCES}/cilium.go'`,
    binary: './cilium',
  },
  {
    name: 'Aya',
    needs: { 'Rust 1.87 or the crate aya': hasAya() },
    build: `cd '${AYA}' && cargo build --target-dir target`,
    binary: path.join(AYA, 'target/debug/load'),
  },
];

/** Ids by name. A section of globals goes by its own name, without the object's that libbpf puts in front. */
export interface Loaded {
  programs: Map<string, string>;
  maps: Map<string, string>;
}

/** Has the loader load `object`, and keeps that in the kernel for as long as `use` takes. */
export async function withLoaded<T>(loader: Loader, object: string, use: (loaded: Loaded) => Promise<T>): Promise<T> {
  fs.copyFileSync(object, 'object.o');
  if (loader.prepare) await run(loader.prepare);

  const child = spawn(loader.binary, ['object.o'], { cwd: process.cwd() });
  await once(child, 'spawn');
  const closed = once(child, 'close');
  let complaints = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => (complaints += chunk));
  const loaded: Loaded = { programs: new Map(), maps: new Map() };
  for await (const line of readline.createInterface(child.stdout)) {
    if (line === 'loaded') return use(loaded).finally(() => child.stdin.end());
    const [kind, name = '', id = ''] = line.split(' ');
    (kind === 'map' ? loaded.maps : loaded.programs).set(name.replace(/^\w+\./, '.'), id);
  }
  await closed;
  throw new Error(`${loader.name} does not load ${object}:\n${complaints}`);
}
