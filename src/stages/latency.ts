// The engine's `bench` on the workflow's packets: the base against the head, and the head against its optimized form.

import path from 'node:path';

import { loadOptions, trafficOptions } from '../engine/command-line';
import { type CheckReport, isChanged, readReport, type Timing } from '../model/report';
import type { Latency } from '../model/review';
import { asOperand, filesBelow } from '../support/files';
import { orWarn } from '../support/log';
import type { Search } from './search';
import type { Step } from './step';

export async function measureLatency(
  step: Step,
  check: CheckReport,
  search: Search | undefined,
  baseObjects: string | undefined,
): Promise<Latency[]> {
  if (!step.inputs.packets) return [];
  const candidates = baseObjects ? filesBelow(baseObjects) : [];
  const results: Latency[] = [];
  for (const { input: object, programs } of check.objects) {
    // The search leaves out a declared result that a pattern has picked up, so its list can be the shorter one.
    const index = search?.report.objects.findIndex(({ input }) => input === object) ?? -1;
    const head = search?.compiled[index] ?? object;
    const compare = async (cause: Latency['cause'], before: string, after: string): Promise<void> => {
      const timings = await orWarn(`${object} was not timed`, () => bench(step, before, after));
      results.push(...(timings ?? []).map((each) => ({ ...each, object, cause })));
    };
    const base = counterpart(object, candidates);
    if (base && programs.some(({ change }) => change === 'changed')) await compare('change', base, head);

    const result = search?.report.objects[index];
    const isShown = programs.some(({ change }) => change !== 'unchanged');
    if (isShown && result?.programs.some(isChanged)) await compare('optimization', head, result.output);
  }
  return results;
}

/** On the newest kernel, and on the workflow's packets or else on the workloads that the configuration declares. */
export async function bench({ inputs, engine, scratch }: Step, before: string, after: string): Promise<Timing[]> {
  const report = path.join(scratch, 'bench.json');
  await engine([
    ...['bench', asOperand(before), asOperand(after), '--report', report, ...trafficOptions(inputs, [after])],
    ...['--newest', ...loadOptions(inputs)],
  ]);
  return (await readReport('bench', report)).programs;
}

/** The one candidate whose path ends most like the object's. */
function counterpart(object: string, candidates: string[]): string | undefined {
  let ending = '';
  for (const part of path.resolve(object).split(path.sep).reverse()) {
    ending = `/${part}${ending}`;
    const alike = candidates.filter((file) => file.endsWith(ending));
    if (alike.length <= 1) return alike[0];
  }
  return undefined;
}
