// The engine's JSON report, as far as the Action reads it. Fields that are not listed are ignored.

import fs from 'node:fs/promises';

import * as v from 'valibot';

import { messageOf } from './errors';

const FORMAT_VERSION = 1;

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const reason = v.nullish(v.string());
const sizes = { slots_before: count, slots_after: count };
const skippedFunctions = v.optional(v.array(v.object({ name: v.string(), reason })), []);

const header = {
  format: v.literal('bpftrim-report'),
  version: v.literal(FORMAT_VERSION),
  engine: v.string(),
  kernels: v.array(v.object({ name: v.string(), release: v.string() })),
};

const load = v.object({
  loaded: v.boolean(),
  verified_instructions: v.nullish(count),
  jit_bytes: v.nullish(count),
  reason,
});

const optimizedProgram = v.object({
  name: v.string(),
  ...sizes,
  status: v.picklist(['optimized', 'unchanged', 'rescued', 'unchecked', 'excluded']),
  reason,
  kernels: v.array(v.object({ kernel: v.string(), before: load, after: load })),
});

const optimizeReport = v.object({
  ...header,
  command: v.literal('optimize'),
  interrupted: v.boolean(),
  assumptions: v.array(v.string()),
  seconds: v.object({ search: v.number(), kernels: v.number() }),
  totals: v.object(sizes),
  objects: v.array(
    v.object({ input: v.string(), programs: v.array(optimizedProgram), skipped_functions: skippedFunctions }),
  ),
});

const measuredProgram = v.object({
  name: v.string(),
  slots: count,
  stack_bytes: v.nullish(count),
  maps: v.nullish(count),
  kernels: v.array(v.object({ kernel: v.string(), ...load.entries })),
});

const statsReport = v.object({
  ...header,
  command: v.literal('stats'),
  totals: v.object({ slots: count }),
  objects: v.array(
    v.object({ input: v.string(), programs: v.array(measuredProgram), skipped_functions: skippedFunctions }),
  ),
});

const anyReport = v.variant('command', [optimizeReport, statsReport]);

export type Load = v.InferOutput<typeof load>;
export type OptimizedProgram = v.InferOutput<typeof optimizedProgram>;
export type OptimizeReport = v.InferOutput<typeof optimizeReport>;
export type MeasuredProgram = v.InferOutput<typeof measuredProgram>;
export type StatsReport = v.InferOutput<typeof statsReport>;
export type Report = OptimizeReport | StatsReport;

export async function readReport(file: string): Promise<Report> {
  try {
    return parseReport(JSON.parse(await fs.readFile(file, 'utf8')));
  } catch (error) {
    throw new Error(`The engine's report ${file} cannot be used: ${messageOf(error)}`, { cause: error });
  }
}

function parseReport(json: unknown): Report {
  if (v.is(v.object({ format: header.format, version: v.number() }), json) && json.version !== FORMAT_VERSION) {
    throw new Error(
      `it has version ${json.version} and this Action reads ${FORMAT_VERSION}; use the two from the same release`,
    );
  }
  const result = v.safeParse(anyReport, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new Error(`at ${v.getDotPath(issue) ?? 'the top'}: ${issue.message}`);
}

/** The size of all objects in slots. Measuring changes nothing. */
export function totalSlots(report: Report): { before: number; after: number } {
  if (report.command === 'stats') return { before: report.totals.slots, after: report.totals.slots };
  return { before: report.totals.slots_before, after: report.totals.slots_after };
}

/** The programs of all objects, each with the path of its object. */
export function programsOf<Program>(
  objects: { input: string; programs: Program[] }[],
): (Program & { object: string })[] {
  return objects.flatMap(({ input, programs }) => programs.map((program) => ({ ...program, object: input })));
}
