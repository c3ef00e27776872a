// Runs clang-tidy on the compilation units that have not passed it before in just their present state.
// Usage, with a configured build/: node scripts/tidy.js JOBS [FILE...]
// With files, only the units that read one of them are checked.
//
// A pass is remembered under a hash of the tool, its configuration, the compile commands and every file that the
// compiler reads, comments included. The repository's own path is left out, so that another clone finds the same pass.

import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

const TIDY = 'clang-tidy-22';
const CONFIGURATION = '.clang-tidy';
const OPTIONS = ['-p', 'build', `--config-file=${CONFIGURATION}`, '--quiet', '--extra-arg=-fno-caret-diagnostics'];
const DATABASE = 'build/compile_commands.json';
const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'bpftrim-tidy');

const digest = (data) => createHash('sha256').update(data).digest('hex');
const fileDigest = (file) => digest(fs.readFileSync(file));

function memoized(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

function toolIdentity() {
  const { size, mtimeMs } = fs.statSync(execFileSync('sh', ['-c', `command -v ${TIDY}`], { encoding: 'utf8' }).trim());
  return [size, mtimeMs, OPTIONS, fileDigest(CONFIGURATION)];
}

function scanIncludes(jobs) {
  // A file that does not preprocess is missing from the output, and clang-tidy will say why.
  const { stdout, error } = spawnSync(
    'clang-scan-deps-22',
    ['-compilation-database', DATABASE, '-format', 'experimental-full', '-j', String(jobs)],
    { encoding: 'utf8', maxBuffer: Infinity },
  );
  if (error) throw error;
  return JSON.parse(stdout)['translation-units'].flatMap((unit) => unit.commands);
}

const [jobsArgument, ...files] = process.argv.slice(2);
const jobs = Number(jobsArgument);
if (!Number.isInteger(jobs) || jobs < 1) {
  console.error('Usage: node scripts/tidy.js JOBS [FILE...]');
  process.exit(2);
}

const tool = toolIdentity();
const database = JSON.parse(fs.readFileSync(DATABASE, 'utf8'));
const scans = scanIncludes(jobs);
const firstDigest = memoized(fileDigest);

/** The files that compiling `source` reads, and the file that records its pass. Null if they are not known. */
function stateOf(source) {
  const commands = database.filter(({ file }) => file === source);
  const scanned = scans.filter((scan) => scan['input-file'] === source);
  if (commands.length === 0 || scanned.length !== commands.length) return null;
  const inputs = [...new Set(scanned.flatMap((scan) => scan['file-deps']))].sort();
  // CMake writes a unit as a list of absolute paths, and the inputs have that list too.
  const contents = inputs.map((input) => [input, input === source && input.endsWith('.cxx') ? '' : firstDigest(input)]);
  const state = JSON.stringify([tool, commands, contents]);
  return { inputs, record: path.join(CACHE, digest(state.replaceAll(process.cwd(), '.'))) };
}

async function lint({ file, state }) {
  try {
    await promisify(execFile)(TIDY, [...OPTIONS, file], { maxBuffer: Infinity });
  } catch (error) {
    console.error(`${error.stdout ?? ''}${error.message}`);
    process.exitCode = 1;
    return;
  }
  // After an edit in the meantime, the pass is not that of the state which was hashed.
  if (state?.inputs.every((input) => fs.existsSync(input) && fileDigest(input) === firstDigest(input))) {
    fs.mkdirSync(CACHE, { recursive: true });
    fs.writeFileSync(state.record, '');
  }
}

const wanted = files.map((file) => path.resolve(file));
const units = [...new Set(database.map(({ file }) => file))]
  .map((file) => ({ file, state: stateOf(file) }))
  .filter(({ state }) => wanted.length === 0 || !state || wanted.some((file) => state.inputs.includes(file)));
const queue = units.filter(({ state }) => !state || !fs.existsSync(state.record));
console.log(`clang-tidy: ${queue.length} to check, ${units.length - queue.length} unchanged since they passed`);
await Promise.all(
  Array.from({ length: jobs }, async () => {
    while (queue.length > 0) await lint(queue.shift());
  }),
);
