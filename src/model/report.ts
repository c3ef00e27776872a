// The engine's JSON reports, as far as the Action reads them. Fields that are not listed are ignored.

import fs from 'node:fs/promises';

import * as v from 'valibot';

import { messageOf } from '../support/errors';
import { parseDocument } from './document';

const FORMAT_VERSION = 1;

export const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const reason = v.nullish(v.string());
const sizes = { slots_before: count, slots_after: count };
const skippedFunctions = v.optional(v.array(v.object({ name: v.string(), reason })), []);

const header = {
  format: v.literal('bpftrim-report'),
  version: v.literal(FORMAT_VERSION),
  engine: v.string(),
  kernels: v.array(v.object({ name: v.string(), release: v.string(), emulated: v.optional(v.boolean()) })),
};

const load = v.object({
  loaded: v.boolean(),
  outcome: v.optional(v.picklist(['loaded', 'refused', 'unloadable', 'unverified'])),
  /** The kernel gave no verdict in time, or lacks a feature. The outcome is then `unverified`. */
  undecided: v.optional(v.boolean()),
  verified_instructions: v.nullish(count),
  jit_bytes: v.nullish(count),
  reason,
});

const loadPairs = v.array(v.object({ kernel: v.string(), before: load, after: load }));

/** The slots that one kind of step saved on one source line. All but `slots` is null for code without a line. */
const gain = v.object({ file: reason, line: v.nullish(count), text: reason, cause: reason, slots: v.number() });

const optimizedProgram = v.object({
  name: v.string(),
  ...sizes,
  status: v.picklist(['optimized', 'unchanged', 'rescued', 'unchecked', 'excluded']),
  reason,
  kernels: loadPairs,
  gains: v.optional(v.array(gain)),
  configurations: v.optional(v.array(v.object({ name: v.string(), unknown_rodata: v.boolean(), kernels: loadPairs }))),
  /** What it does wrong on some input, so that no repair may make it load. */
  unsafe: v.optional(v.object({ fault: v.string() })),
  held_back: v.optional(v.array(v.object({ program: v.string(), functions: v.array(v.string()) }))),
});

/** Calls or nanoseconds per run. */
const mean = v.pipe(v.number(), v.finite());

export const timing = v.object({
  name: v.string(),
  /** The name of a declared one. */
  workload: reason,
  /** Whether the packets are the user's. */
  captured: v.optional(v.boolean()),
  verdict: v.string(),
  nanoseconds_before: v.nullable(v.number()),
  nanoseconds_after: v.nullable(v.number()),
  estimate_before: v.nullish(mean),
  estimate_after: v.nullish(mean),
  calls_before: v.nullish(v.object({ total: mean })),
  calls_after: v.nullish(v.object({ total: mean })),
});

export const optimizeReport = v.object({
  ...header,
  command: v.literal('optimize'),
  goal: v.optional(v.string()),
  interrupted: v.boolean(),
  assumptions: v.array(v.string()),
  seconds: v.object({ search: v.number(), kernels: v.number() }),
  totals: v.object(sizes),
  objects: v.array(
    v.object({
      input: v.string(),
      output: v.string(),
      ...sizes,
      programs: v.array(optimizedProgram),
      latency: v.optional(v.array(timing)),
      skipped_functions: skippedFunctions,
    }),
  ),
});

const strings = v.array(v.string());
const fusionFields = { name: v.string(), inputs: strings, files: strings, assumptions: strings };

const fusedPrograms = v.object({
  runs: v.array(v.object({ name: v.string(), members: strings, ...sizes })),
  fixed_slots: v.array(v.object({ map: v.string(), first: count, last: count, program: v.nullable(v.string()) })),
  kept_calls: v.array(v.object({ caller: v.string(), slot: v.string(), reason: v.string() })),
  cuts: v.array(v.object({ run: v.string(), before: v.string(), reason: v.string() })),
  notes: strings,
});

const fusion = v.variant('kind', [
  v.object({
    ...fusionFields,
    kind: v.picklist(['tail-calls', 'chain']),
    hook: v.nullable(v.string()),
    ...fusedPrograms.entries,
  }),
  v.object({
    ...fusionFields,
    kind: v.literal('seccomp'),
    before: v.object({ instructions: count }),
    after: v.object({ instructions: count }),
    outputs: v.array(v.object({ output: v.string(), cut: reason })),
    warnings: strings,
  }),
]);

export const fuseReport = v.object({ ...optimizeReport.entries, command: v.literal('fuse'), fusions: v.array(fusion) });

const percent = v.pipe(v.number(), v.minValue(0), v.maxValue(100));
/** The share that some verifier walked, and what hides the rest, the most first. Dead code has no cause. */
const coverage = v.object({ percent, hidden: v.array(v.object({ kind: v.string(), cause: reason })) });

const measuredProgram = v.object({
  name: v.string(),
  slots: count,
  coverage: v.optional(coverage),
  stack_bytes: v.nullish(count),
  maps: v.nullish(count),
  kernels: v.array(v.object({ kernel: v.string(), configuration: reason, ...load.entries })),
});

const statsReport = v.object({
  ...header,
  command: v.literal('stats'),
  totals: v.object({ slots: count }),
  objects: v.array(
    v.object({ input: v.string(), programs: v.array(measuredProgram), skipped_functions: skippedFunctions }),
  ),
});

const sourceLine = { file: v.string(), line: count, text: v.string() };
const place = v.object({
  file: reason,
  line: v.nullish(count),
  function: reason,
  slot: v.nullish(count),
  text: reason,
});
const hotSpot = v.object({
  ...place.entries,
  kind: v.string(),
  instructions: count,
  base_instructions: v.nullish(count),
});
const explanation = v.object({
  cause: reason,
  refused_at: v.nullish(place),
  lost_at: v.nullish(place),
  advice: reason,
  lacks_source: v.optional(v.boolean()),
  /** By kind, and the weightiest of each kind first. */
  hot_spots: v.optional(v.array(hotSpot)),
});

const checkedLoad = v.object({
  ...load.entries,
  kernel: v.string(),
  configuration: v.string(),
  rodata: reason,
  log: reason,
  explanation: v.nullish(explanation),
});
const configuredLoads = v.array(checkedLoad);

const runFigure = v.object({
  value: v.optional(mean),
  base: v.optional(mean),
  growth: v.optional(mean),
  /** Whether the growth is beyond the noise. */
  changed: v.optional(v.boolean()),
  reason,
});
const workloadRun = v.object({ workload: v.string(), kernel: v.string(), calls: runFigure, time: runFigure });

/** What a program and its base both have. */
const figures = {
  slots: count,
  stack_bytes: v.nullish(count),
  maps: v.nullish(count),
  kernels: configuredLoads,
};

const checkedProgram = v.object({
  name: v.string(),
  ...figures,
  rodata_loads: v.optional(configuredLoads, []),
  coverage: v.optional(coverage),
  /** The programs that are of no use while this one does not load. */
  holds_back: v.optional(v.object({ struct_ops: strings, tail_calls: strings })),
  runs: v.optional(v.array(workloadRun)),
  former: v.optional(v.object({ object: v.string(), name: v.string() })),
  unjudged_budgets: v.optional(v.array(v.object({ metric: v.string(), limit: v.string() })), []),
  source: v.optional(v.object(sourceLine)),
  change: v.optional(v.picklist(['unchanged', 'changed', 'new'])),
  base: v.optional(v.object({ ...figures, coverage: v.optional(v.object({ percent })) })),
  growth: v.optional(v.array(v.object({ ...sourceLine, slots: count, base_slots: count })), []),
  budgets: v.optional(
    v.array(
      v.object({
        metric: v.string(),
        limit: v.string(),
        level: v.string(),
        value: mean,
        allowed: mean,
        /** A time that is over by no more than the noise holds too. */
        holds: v.optional(v.boolean()),
        /** It is one on growth and does not hold, and the run was told to accept that. */
        accepted: v.optional(v.boolean()),
        kernel: reason,
      }),
    ),
    [],
  ),
});

const finding = v.object({
  level: v.picklist(['note', 'warning', 'undecided', 'failure']),
  kind: v.string(),
  message: v.string(),
  /** The base has the same fault. */
  inherited: v.optional(v.boolean()),
  object: reason,
  program: reason,
  origin: reason,
  kernel: reason,
  configuration: reason,
  rodata: reason,
});

export const checkReport = v.object({
  ...header,
  command: v.literal('check'),
  config: v.optional(v.string()),
  findings: v.array(finding),
  /** How many programs even a pass does not vouch for. */
  gaps: v.optional(v.object({ unjudged: count, unverified: count, rodata: count }), {
    unjudged: 0,
    unverified: 0,
    rodata: 0,
  }),
  declared_fusions: v.optional(v.array(v.object({ name: v.string(), kind: v.string() }))),
  declared_specializations: v.optional(v.array(v.object({ name: v.string() }))),
  totals: v.object({ slots: count, coverage_percent: v.optional(percent) }),
  base: v.optional(
    v.object({
      slots: count,
      removed: v.array(v.object({ object: v.string(), name: v.string(), slots: count })),
    }),
  ),
  objects: v.array(v.object({ input: v.string(), programs: v.array(checkedProgram) })),
});

const specialization = v.object({
  name: v.string(),
  input: v.string(),
  output: v.string(),
  slots_compiled: count,
  slots_optimized: count,
  fusion: v.nullish(fusedPrograms),
  maps: v.array(v.object({ name: v.string(), cover: v.nullable(v.string()), reason })),
  lookups: v.array(
    v.object({
      function: v.string(),
      slot: count,
      source: v.nullable(v.string()),
      map: v.string(),
      passes: strings,
      reason,
      answered: v.number(),
    }),
  ),
  guarded_maps: strings,
  gain: v.object({
    kernel: v.nullable(v.object({ release: v.string() })),
    packets: count,
    reason,
    programs: v.array(v.object({ ...timing.entries, measured: v.boolean(), reason })),
  }),
  assumptions: strings,
  warnings: strings,
});

export const specializeReport = v.object({
  ...optimizeReport.entries,
  command: v.literal('specialize'),
  specializations: v.array(specialization),
});

const REPORTS = {
  optimize: optimizeReport,
  fuse: fuseReport,
  specialize: specializeReport,
  stats: statsReport,
  check: checkReport,
  bench: v.object({ programs: v.array(timing) }),
  apply: v.object({ objects: v.array(v.object({ input: v.string(), output: v.string(), steps: count, ...sizes })) }),
};

export type Load = v.InferOutput<typeof load>;
export type OptimizedProgram = v.InferOutput<typeof optimizedProgram>;
export type OptimizeReport = v.InferOutput<typeof optimizeReport>;
export type Fusion = v.InferOutput<typeof fusion>;
export type FusedPrograms = v.InferOutput<typeof fusedPrograms>;
export type FuseReport = v.InferOutput<typeof fuseReport>;
export type Specialization = v.InferOutput<typeof specialization>;
export type SpecializeReport = v.InferOutput<typeof specializeReport>;
export type MeasuredProgram = v.InferOutput<typeof measuredProgram>;
export type StatsReport = v.InferOutput<typeof statsReport>;
export type Report = OptimizeReport | StatsReport;
export type CheckReport = v.InferOutput<typeof checkReport>;
export type CheckedProgram = v.InferOutput<typeof checkedProgram>;
export type CheckedLoad = v.InferOutput<typeof checkedLoad>;
export type Coverage = v.InferOutput<typeof coverage>;
export type Explanation = v.InferOutput<typeof explanation>;
export type Place = v.InferOutput<typeof place>;
export type HotSpot = v.InferOutput<typeof hotSpot>;
export type Budget = CheckedProgram['budgets'][number];
export type WorkloadRun = v.InferOutput<typeof workloadRun>;
export type Finding = v.InferOutput<typeof finding>;
export type Timing = v.InferOutput<typeof timing>;

/** Each is absent if none is declared. */
export interface DeclaredReports {
  fusions?: FuseReport;
  specializations?: SpecializeReport;
}

export async function readReport<Command extends keyof typeof REPORTS>(
  command: Command,
  file: string,
): Promise<v.InferOutput<(typeof REPORTS)[Command]>> {
  try {
    return parseDocument(REPORTS[command], FORMAT_VERSION, await fs.readFile(file, 'utf8'));
  } catch (error) {
    throw new Error(`The engine's report ${file} cannot be used: ${messageOf(error)}`, { cause: error });
  }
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

export function hasBudget({ budgets, unjudged_budgets }: CheckedProgram): boolean {
  return budgets.length + unjudged_budgets.length > 0;
}

/** Whether its limit is the least that is allowed. Every other is the most. */
export function isMinimum({ metric }: Budget): boolean {
  return metric === 'coverage';
}

export function isBroken(budget: Budget): boolean {
  const { holds, value, allowed } = budget;
  return !holds && (isMinimum(budget) ? value < allowed : value > allowed);
}

export function isOnGrowth({ limit }: Budget): boolean {
  return limit.startsWith('+');
}

/** Whether it fails the gate. */
export function isFailing(budget: Budget): boolean {
  return budget.level === 'fail' && isBroken(budget) && !budget.accepted;
}

export function isChanged({ status }: OptimizedProgram): boolean {
  return status === 'optimized' || status === 'rescued';
}

/** Whether a kernel was asked about the program, and turned it down. */
export function isRejected({ loaded, outcome, undecided }: Load): boolean {
  return !loaded && !undecided && outcome !== 'unverified';
}

export function isBlocking({ level }: Finding): boolean {
  return level === 'failure' || level === 'undecided';
}

/** Whether it passes the gate and is no news: the base has it too, or the configuration expects it. */
export function isKnown(finding: Finding): boolean {
  return !isBlocking(finding) && (finding.inherited === true || finding.kind === 'expected-failure');
}

/** Whether it is about a load that failed or went over the verifier's limit. */
export function isRefusal({ kind }: Finding): boolean {
  return ['refused', 'unloadable', 'over-limit', 'expected-failure'].includes(kind);
}

/** Whether it is about a load on which the kernel gave no verdict, for want of time or of a feature. */
export function isTimeout({ kind, level }: Finding): boolean {
  return kind === 'unverified' && level === 'undecided';
}

export function hasFailed({ findings }: CheckReport): boolean {
  return findings.some(isBlocking);
}
