// Optimizes the objects that compile.sh made, and fails if bpftrim fails, if a program stops loading on Linux 6.12, or
// if bpftool no longer takes an object. It searches without a kernel first, to count what only a kernel catches.
// Usage: node trial.js BPFTRIM FOLDER SECONDS

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const engine = path.resolve(process.argv[2]);
const seconds = process.argv[4];
process.chdir(process.argv[3]);
process.env.PATH += ':/usr/sbin';
// Some programs are written to exhaust the verifier, which takes minutes under emulation.
process.env.BPFTRIM_VM_TIMEOUT ??= '1200';

function execute(command, ...words) {
  return spawnSync(command, words, { encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'], maxBuffer: Infinity });
}

function bpftrim(report, ...words) {
  const { status, signal, stderr } = execute(engine, ...words, '--report', report);
  if (status !== 0) throw new Error(`${words[0]} ended with ${signal ?? status}: ${stderr.trim().split('\n').at(-1)}`);
  return JSON.parse(fs.readFileSync(report, 'utf8'));
}

const within = (folder, names) => names.map((name) => `${folder}/${name}`);
const differing = (names, one, other) =>
  names.filter((name) => !fs.readFileSync(`${one}/${name}`).equals(fs.readFileSync(`${other}/${name}`)));

/** A run for each object, so that one failure hides no other. Returns the failures. */
function searchWithoutKernel(names) {
  return names.flatMap((name) => {
    const options = ['--kernel', 'none', '--time', seconds, '--jobs', '1', '--rewrites', `trial/steps/${name}`];
    try {
      bpftrim('trial/search.json', 'optimize', `objects/${name}`, '-o', `trial/unchecked/${name}`, ...options);
      return [];
    } catch (error) {
      fs.copyFileSync(`objects/${name}`, `trial/unchecked/${name}`);
      return [`${name}: ${error.message}`];
    }
  });
}

function programsOf({ objects }) {
  return objects.flatMap(({ input, programs }) =>
    programs.map((program) => ({
      ...program,
      object: path.basename(input),
      id: `${path.basename(input)}:${program.name}`,
    })),
  );
}

/** Loads the folder's objects of these names, and returns those of their programs that loaded before and do not now. */
function lostIn(folder, names, loadedBefore) {
  if (names.length === 0) return [];
  const report = bpftrim(`${folder}.json`, 'stats', ...within(folder, names), '--kernel', '6.12');
  const verdicts = new Map(programsOf(report).map(({ id, kernels }) => [id, kernels[0]]));
  return loadedBefore
    .filter(({ id, object }) => names.includes(object) && !verdicts.get(id)?.loaded)
    .map(({ id }) => `${id}: ${verdicts.get(id)?.reason ?? 'it is gone'}`);
}

/** The engine loads copies that it has rebuilt. Here libbpf reads the files themselves. */
function refusedByBpftool(name) {
  return [
    ['gen', 'skeleton'],
    ['gen', 'object', 'trial/linked.o'],
  ].flatMap((command) => {
    const { status, stderr } = execute('bpftool', ...command, `trial/checked/${name}`);
    const isLost = status !== 0 && execute('bpftool', ...command, `objects/${name}`).status === 0;
    return isLost ? [`${name}: ${stderr.trim()}`] : [];
  });
}

function list(title, findings) {
  console.log([`${title}: ${findings.length}`, ...findings].join('\n  '));
  return findings.length;
}

fs.rmSync('trial', { recursive: true, force: true });
for (const folder of ['steps', 'unchecked']) fs.mkdirSync(`trial/${folder}`, { recursive: true });
const names = fs.readdirSync('objects').sort();
let faults = list(`Failures of optimize in ${names.length} objects`, searchWithoutKernel(names));

const changed = differing(names, 'objects', 'trial/unchecked');
const options = [
  '-o',
  'trial/checked/',
  '--kernel',
  '6.12',
  '--time',
  '0',
  '--reuse',
  ...within('trial/steps', changed),
];
const programs = programsOf(bpftrim('trial/optimize.json', 'optimize', ...within('objects', changed), ...options));
const loaded = programs.filter(({ kernels }) => kernels[0]?.before.loaded);
const optimized = loaded.filter(({ status }) => status === 'optimized');
console.log(`The search changed ${changed.length} objects, with ${programs.length} programs`);
console.log(`Of those, ${loaded.length} load as compiled, and ${optimized.length} of these were optimized`);

const corrected = differing(changed, 'trial/unchecked', 'trial/checked');
list('Refused after --kernel none', lostIn('trial/unchecked', corrected, loaded));
const results = differing(changed, 'objects', 'trial/checked');
faults += list('Refused after --kernel 6.12', lostIn('trial/checked', results, loaded));
faults += list('Objects that bpftool no longer takes', results.flatMap(refusedByBpftool));
process.exitCode = faults > 0 ? 1 : 0;
