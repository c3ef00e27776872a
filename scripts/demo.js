// Runs the bundled Action on the examples as a runner would, and prints its job summary for a terminal.
// Usage: node scripts/demo.js SECONDS

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

const ENGINE = 'build/bpftrim';
const FOLDER = 'build/demo';

/** Whether this user may load an example into the running kernel. */
function hostLoadsPrograms() {
  const report = `${FOLDER}/probe.json`;
  const { status } = spawnSync(ENGINE, [
    'stats',
    'build/examples/router.bpf.o',
    '--kernel',
    'host',
    '--report',
    report,
  ]);
  if (status !== 0) return false;
  const { objects } = JSON.parse(fs.readFileSync(report, 'utf8'));
  fs.rmSync(report);
  return objects[0].programs[0].kernels.some(({ loaded }) => loaded);
}

function aligned(table) {
  const [titles, alignments, ...body] = table.split('\n').map((line) => line.slice(2, -2).split(' | '));
  const rows = [titles, ...body];
  const widths = titles.map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell, column) =>
    alignments[column] === '--:' ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** The summary without its markup and its folded sections. */
function forTerminal(markdown) {
  return markdown
    .replace(/<details>.*?<\/details>\n*/gs, '')
    .replace(/^> \[!\w+\]\n> |^## |<\/?sub>|\*\*|`/gm, '')
    .replace(/^\|.*(\n\|.*)*/gm, aligned);
}

const seconds = process.argv[2];
fs.rmSync(FOLDER, { recursive: true, force: true });
fs.mkdirSync(FOLDER, { recursive: true });
fs.writeFileSync(`${FOLDER}/step-outputs.txt`, '');

const kernels = hostLoadsPrograms() ? 'host' : 'none';
if (kernels === 'none') {
  console.log('This user cannot load BPF programs here, so the demo runs without a kernel. As root it uses the host.');
}
console.log(`Running the Action on the examples, with a time-budget of ${seconds} s...\n`);

const action = spawnSync(process.execPath, ['dist/index.cjs'], {
  encoding: 'utf8',
  env: {
    ...process.env,
    INPUT_OBJECTS: 'build/examples/*.bpf.o',
    'INPUT_TIME-BUDGET': seconds,
    INPUT_KERNELS: kernels,
    'INPUT_OUTPUT-DIR': FOLDER,
    INPUT_ENGINE: ENGINE,
    // In a workflow, the demo is no part of its event.
    GITHUB_EVENT_NAME: '',
    GITHUB_OUTPUT: `${FOLDER}/step-outputs.txt`,
    GITHUB_STEP_SUMMARY: `${FOLDER}/summary.md`,
  },
});
if (action.status === 0) {
  console.log(forTerminal(fs.readFileSync(`${FOLDER}/summary.md`, 'utf8')));
  console.log(`The optimized objects, the rewrite file, the report and the whole summary are in ${FOLDER}/.`);
} else {
  console.error(action.stdout.replace(/^::(?!error).*\n/gm, '') + action.stderr);
  process.exitCode = 1;
}
