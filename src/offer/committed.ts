// What the commit's own rewrite file makes of the objects. An earlier pull request has brought those gains.

import fs from 'node:fs';
import path from 'node:path';

import { option } from '../engine/command-line';
import { type LoadPair, loadPairs } from '../model/gains';
import { readReport, type Timing } from '../model/report';
import { isForLatency, isMeasured } from '../model/speed';
import { checkFile } from '../stages/gate';
import { bench } from '../stages/latency';
import type { Search } from '../stages/search';
import type { Step } from '../stages/step';
import { orWarn } from '../support/log';

export interface Applied {
  output: string;
  steps: number;
  slots_after: number;
}

/** By the copy of each object as compiled. */
export async function applyCommitted({ engine, scratch }: Step, search: Search): Promise<Map<string, Applied>> {
  const [report, output] = [path.join(scratch, 'apply.json'), path.join(scratch, 'applied/')];
  const applied = await orWarn('The committed rewrite file does not apply', async () => {
    await engine([
      ...['apply', ...search.compiled, '-o', output, '--report', report],
      ...option('--rewrites', search.earlierRewrites),
    ]);
    return readReport('apply', report);
  });
  return new Map(applied?.objects.map((object) => [object.input, object]));
}

/**
 * The search's loads, with the verdict on what the commit has as their `before`. `results` has the applied file of each
 * object that the commit changes.
 */
export async function loadsSinceCommit(
  { engine, scratch, inputs }: Step,
  { report }: Search,
  results: Map<string, string>,
): Promise<LoadPair[]> {
  const pairs = loadPairs(report);
  if (results.size === 0 || pairs.length === 0) return pairs;
  const file = path.join(scratch, 'committed.json');
  const args = [
    ...['stats', ...results.values(), '--report', file, ...option('--config', inputs.config)],
    // A name in the report leads back to a kernel of the configuration or a default one, but not to one of the workflow.
    ...option('--kernel', ...(inputs.kernels.length > 0 ? inputs.kernels : report.kernels.map(({ name }) => name))),
  ];
  // A committed program that is too slow for a verdict is not known to load.
  await engine(args, (exitCode) => exitCode === 3 && fs.existsSync(file));
  const { objects } = await readReport('stats', file);
  return pairs.map((pair) => {
    const committed = objects
      .find(({ input }) => input === results.get(pair.object))
      ?.programs.find(({ name }) => name === pair.name)
      ?.kernels.find(({ kernel, configuration }) => kernel === pair.kernel && configuration === pair.configuration);
    return { ...pair, before: committed ?? pair.before };
  });
}

/** The search's timings, or where the commit changes an object, those of its version against the result. */
export async function timingsSinceCommit(
  step: Step,
  { report }: Search,
  results: Map<string, string>,
): Promise<Timing[]> {
  const timings: Timing[] = [];
  for (const { input, output, latency = [] } of isForLatency(report) ? report.objects : []) {
    const committed = results.get(input);
    if (!committed) timings.push(...latency);
    else if (!fs.readFileSync(committed).equals(fs.readFileSync(output)))
      timings.push(...(await bench(step, committed, output)));
  }
  return timings;
}

/** Under another goal the search times nothing. This does, where the project has packets or workloads that tell. */
export async function timeOnWorkloads(
  step: Step,
  { report, compiled }: Search,
  results: Map<string, string>,
): Promise<Timing[]> {
  if (report.kernels.every(({ emulated }) => emulated)) return [];
  const checked = await readReport('check', checkFile(step));
  const timings: Timing[] = [];
  for (const [index, { input, output }] of report.objects.entries()) {
    const before = results.get(input) ?? compiled[index] ?? input;
    const programs = checked.objects.find((each) => each.input === input)?.programs ?? [];
    const hasWorkload = step.inputs.packets !== '' || programs.some(({ runs }) => runs?.length);
    if (!hasWorkload || fs.readFileSync(before).equals(fs.readFileSync(output))) continue;
    timings.push(...((await orWarn(`${input} was not timed`, () => bench(step, before, output))) ?? []));
  }
  return timings.filter((timing) => isMeasured(timing) && (timing.workload ?? timing.captured));
}
