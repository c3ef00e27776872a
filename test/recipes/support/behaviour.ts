// Fills the maps of a loaded object, test-runs its programs and reads the maps back, all through bpftool.

import fs from 'node:fs';

import type { Loaded } from './loaders';
import { run } from './tools';

/** Values by key, by the map's name. All bytes are written in hex, with any blanks. */
export type Entries = Record<string, Record<string, string>>;

export interface Scenario {
  entries?: Entries;
  /** The programs that the application puts into a program array, from slot 0 on. */
  slots?: Record<string, string[]>;
  /** Whether the guard of a specialized object is turned on, whatever its maps hold. */
  isArmed?: boolean;
  /** Each is run on all the packets. */
  programs: string[];
  packets: Buffer[];
  /** The maps to read afterwards. */
  maps: string[];
}

export interface Behaviour {
  runs: { verdict: number; packet: string }[];
  /** Without the entries that are all zeros. */
  maps: Entries;
}

interface DumpedEntry {
  key: string[];
  value?: string[];
  values?: { value: string[] }[];
}

// With all runs on one processor, per-CPU maps compare byte for byte.
const PROCESSOR = /^Cpus_allowed_list:\s*(\d+)/m.exec(fs.readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '0';

/** As bpftool reads and writes bytes. */
function listed(hex: string): string[] {
  return (hex.match(/\w\w/g) ?? []).map((byte) => `0x${byte}`);
}

export function dumpOf(entries: Record<string, string>): DumpedEntry[] {
  return Object.entries(entries).map(([key, value]) => ({ key: listed(key), value: listed(value) }));
}

function entriesOf(dump: DumpedEntry[]): Record<string, string> {
  const hex = (bytes: string[]): string => bytes.join('').replaceAll('0x', '');
  const pairs = dump.map(({ key, value, values = [] }) => {
    return [hex(key), hex(value ?? values.flatMap((each) => each.value))] as const;
  });
  return Object.fromEntries(pairs.filter(([, value]) => /[^0]/.test(value)));
}

export function idOf(ids: Map<string, string>, name: string): string {
  const id = ids.get(name);
  if (id === undefined) throw new Error(`the loader made no ${name}, only ${[...ids.keys()].join(', ')}`);
  return `id ${id}`;
}

/** What each of the commands prints. Not as a batch, which Debian 12's bpftool 6.1.176 fails after a `map dump`. */
async function bpftool<T>(commands: string[]): Promise<T[]> {
  fs.writeFileSync('commands', commands.join('\n'));
  const log = await run(`taskset --cpu-list ${PROCESSOR} xargs --no-run-if-empty -L 1 bpftool --json < commands`);
  return (log.match(/.+/g) ?? []).map((line) => JSON.parse(line) as T);
}

export async function fill({ programs, maps }: Loaded, { entries = {}, slots = {} }: Scenario): Promise<void> {
  const update = (map: string, key: string[], value: string[]): string =>
    ['map update', idOf(maps, map), 'key', ...key, 'value', ...value].join(' ');
  await bpftool([
    ...Object.entries(entries).flatMap(([map, held]) =>
      dumpOf(held).map(({ key, value = [] }) => update(map, key, value)),
    ),
    ...Object.entries(slots).flatMap(([map, names]) =>
      names.map((name, slot) => update(map, [`${slot} 0 0 0`], [idOf(programs, name)])),
    ),
  ]);
}

/** Copies the manifest's version to the guard. */
export async function arm({ maps }: Loaded): Promise<void> {
  const [tables] = await bpftool<DumpedEntry>([`map lookup ${idOf(maps, '.rodata.bpftrim')} key 0 0 0 0`]);
  const version = tables?.value?.slice(4, 8) ?? [];
  await bpftool([`map update ${idOf(maps, '.data.bpftrim')} key 0 0 0 0 value ${version.join(' ')}`]);
}

export async function observe(loaded: Loaded, { programs, packets, maps }: Scenario): Promise<Behaviour> {
  for (const [index, packet] of packets.entries()) fs.writeFileSync(`in-${index}`, packet);
  const requests = programs.flatMap((name) =>
    packets.map((_, index) => `prog run ${idOf(loaded.programs, name)} data_in in-${index}`),
  );
  const results = await bpftool<{ retval: number }>(requests.map((request, at) => `${request} data_out out-${at}`));
  const dumps = await bpftool<DumpedEntry[]>(maps.map((name) => `map dump ${idOf(loaded.maps, name)}`));
  return {
    runs: results.map(({ retval }, at) => ({ verdict: retval, packet: fs.readFileSync(`out-${at}`, 'hex') })),
    maps: Object.fromEntries(maps.map((name, at) => [name, entriesOf(dumps[at] ?? [])])),
  };
}
