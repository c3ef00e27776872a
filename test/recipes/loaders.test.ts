// Under every loader, each kind of result must do what its original does under libbpf: return the same verdicts and
// packets, and leave the same maps.

import fs from 'node:fs';
import path from 'node:path';

import { afterAll, beforeAll, describe, expect } from '@jest/globals';

import { enterWorkspace, REPOSITORY } from '../action/support/files';
import { arm, type Behaviour, dumpOf, type Entries, fill, observe, type Scenario } from './support/behaviour';
import { compileCommand, LIBBPF, type Loader, LOADERS, withLoaded } from './support/loaders';
import { BALANCER, BLOCKLIST, FIREWALL, METER, NAT, RELOCATIONS, ROUTER, STAGES, TRACER } from './support/scenarios';
import { HOST_LOADS, run, slotsOf, succeeds, testWith } from './support/tools';

const XDP_PASS = 2;
const TAIL_CALL = /call 0xc$/m;
const COLD_BUILD_TIMEOUT = 900_000;
const NEEDS = { 'the right to load programs': HOST_LOADS, bpftool: succeeds('bpftool version') };
const FIXTURE = 'relocations.bpf.o';

interface Case {
  name: string;
  /** The arguments of bpftrim. */
  command: string;
  /** The maps whose contents are given to it, each as NAME.json. */
  dumps?: Entries;
  scenario: Scenario;
  expected: () => Promise<Behaviour>;
  /** Whether the command has done its work on this file. */
  isChanged: (result: string) => Promise<boolean> | boolean;
  /** A loader that refuses the original too, or that knows no kfuncs. */
  notFor?: string;
}

function example(name: string): string {
  return path.join(REPOSITORY, `build/examples/${name}.bpf.o`);
}

function behaviour(loader: Loader, object: string, scenario: Scenario): Promise<Behaviour> {
  return withLoaded(loader, object, async (loaded) => {
    await fill(loaded, scenario);
    if (scenario.isArmed) await arm(loaded);
    return observe(loaded, scenario);
  });
}

function optimized(original: string, scenario: Scenario): Case {
  return {
    name: `optimized ${path.basename(original)}`,
    command: `optimize '${original}'`,
    scenario,
    expected: () => behaviour(LIBBPF, original, scenario),
    isChanged: (result) => slotsOf(result) < slotsOf(original),
  };
}

function fused(original: string, scenario: Scenario, options = ''): Case {
  return {
    ...optimized(original, scenario),
    name: `fused ${path.basename(original)}`,
    command: `fuse tail-calls '${original}' ${options}`,
    isChanged: async (result) => {
      const code = (object: string): Promise<string> =>
        run(`llvm-objdump-19 --disassemble-symbols=${scenario.programs.join()} '${object}'`);
      return TAIL_CALL.test(await code(original)) && !TAIL_CALL.test(await code(result));
    },
  };
}

/** Unless the guard stays off, the maps that were built in are left empty, so only the built-in copies can answer. */
function specialized(original: string, scenario: Scenario, maps: string[], mode: 'frozen' | 'armed' | 'off'): Case {
  const entries = Object.entries(scenario.entries ?? {});
  const others = Object.fromEntries(entries.filter(([map]) => !maps.includes(map)));
  const options = maps.map((map) => `--map ${map}=${map}.json ${mode === 'frozen' ? `--frozen ${map}` : ''}`);
  return {
    name: `specialized ${path.basename(original)}, ${mode},`,
    command: `specialize '${original}' ${options.join(' ')}`,
    dumps: Object.fromEntries(entries.filter(([map]) => maps.includes(map))),
    scenario: mode === 'off' ? scenario : { ...scenario, entries: others, isArmed: mode === 'armed' },
    expected: () => behaviour(LIBBPF, original, scenario),
    isChanged: (result) => fs.readFileSync(result).includes('.rodata.bpftrim'),
  };
}

/** The meter sees what the blocklist passes. It changes no packet, and passes them all. */
async function blocklistThenMeter(): Promise<Behaviour> {
  const { runs, maps } = await behaviour(LIBBPF, example('fuse/blocklist'), BLOCKLIST);
  const packets = BLOCKLIST.packets.filter((_, at) => runs[at]?.verdict === XDP_PASS);
  const metered = await behaviour(LIBBPF, example('fuse/meter'), { ...METER, packets });
  return { runs, maps: { ...maps, ...metered.maps } };
}

const CASES: Case[] = [
  optimized(example('firewall'), FIREWALL),
  optimized(example('router'), ROUTER),
  optimized(example('balancer'), BALANCER),
  optimized(example('specialize/nat'), NAT),
  optimized(example('tracer'), TRACER),
  {
    ...optimized(example('tracer'), TRACER),
    name: 'tracer with direct reads',
    command: `optimize '${example('tracer')}' --goal latency --allow direct-reads`,
    isChanged: (result) => fs.readFileSync(result).includes('bpf_rdonly_cast'),
    notFor: 'Aya',
  },
  optimized(FIXTURE, RELOCATIONS),
  {
    ...optimized(FIXTURE, RELOCATIONS),
    name: 'fixture with an inlined function',
    command: `optimize '${FIXTURE}' --goal latency --allow inline`,
    isChanged: async (result) =>
      !(await run(`llvm-objdump-19 -r --disassemble-symbols=dispatch '${result}'`)).includes('R_BPF_64_32'),
  },
  { ...optimized(example('fuse/stages'), STAGES), notFor: 'Aya' },
  { ...fused(example('fuse/stages'), STAGES), notFor: 'Aya' },
  fused(FIXTURE, RELOCATIONS, '--slot next:0=last --assume-empty-slots'),
  {
    name: 'fused chain',
    command: `fuse chain --hook xdp '${example('fuse/blocklist')}' '${example('fuse/meter')}'`,
    scenario: { ...BLOCKLIST, programs: ['fused'], maps: [...BLOCKLIST.maps, ...METER.maps] },
    expected: blocklistThenMeter,
    isChanged: (result) => fs.readFileSync(result).includes('fused'),
  },
  specialized(example('router'), ROUTER, ['routes4', 'routes6'], 'frozen'),
  specialized(example('firewall'), FIREWALL, ['blocklist', 'rules'], 'armed'),
  specialized(FIXTURE, RELOCATIONS, ['weights'], 'armed'),
  specialized(example('balancer'), BALANCER, ['services', 'settings'], 'off'),
];

let leaveWorkspace: () => void;
beforeAll(async () => {
  leaveWorkspace = enterWorkspace();
  await run(compileCommand('relocations'));
  await run(LIBBPF.build);
});
afterAll(() => {
  leaveWorkspace();
});

for (const loader of LOADERS.filter((each) => each !== LIBBPF)) {
  testWith({ ...NEEDS, ...loader.needs })(
    `the original behaves under ${loader.name} as under libbpf`,
    async () => {
      await run(loader.build);
      expect(await behaviour(loader, FIXTURE, RELOCATIONS)).toEqual(await behaviour(LIBBPF, FIXTURE, RELOCATIONS));
    },
    COLD_BUILD_TIMEOUT,
  );
}

describe.each(CASES)('$name', ({ name, command, dumps = {}, scenario, expected, isChanged, notFor }) => {
  const result = `${name}.result`;
  let reference: Behaviour;

  testWith(NEEDS)(`${name} is made, and its scenario reaches each map`, async () => {
    for (const [map, held] of Object.entries(dumps)) fs.writeFileSync(`${map}.json`, JSON.stringify(dumpOf(held)));
    const make = (seconds: number): Promise<string> =>
      run(`bpftrim ${command} -o '${result}' --time ${seconds} --jobs 1 --kernel host`);
    await make(1);
    // On a busy machine, a second may pass before the first step.
    if (!(await isChanged(result))) await make(30);
    expect(await isChanged(result)).toBe(true);
    reference = await expected();
    for (const map of scenario.maps) expect({ [map]: reference.maps[map] }).not.toEqual({ [map]: {} });
  });

  for (const loader of LOADERS.filter((each) => each.name !== notFor)) {
    testWith({ ...NEEDS, ...loader.needs })(`${name} behaves alike under ${loader.name}`, async () => {
      expect(await behaviour(loader, result, scenario)).toEqual(reference);
    });
  }
});
