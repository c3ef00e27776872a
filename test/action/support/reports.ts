import type {
  CheckedProgram,
  CheckReport,
  Load,
  MeasuredProgram,
  OptimizedProgram,
  OptimizeReport,
  StatsReport,
} from '../../../src/model/report';

const HEADER = {
  format: 'bpftrim-report',
  version: 1,
  engine: '0.1.0',
} as const;
const HOST = { name: 'host', release: '6.12.0' };

export const REFUSED: Load = { loaded: false, reason: 'R1 invalid mem access' };

export function loaded(verified: number, jit: number): Load {
  return { loaded: true, verified_instructions: verified, jit_bytes: jit };
}

export function optimized(fields: Partial<OptimizedProgram> = {}): OptimizedProgram {
  return {
    name: 'filter',
    slots_before: 100,
    slots_after: 90,
    status: 'optimized',
    kernels: [{ kernel: 'host', before: loaded(1200, 500), after: loaded(1100, 450) }],
    ...fields,
  };
}

export function optimizeReport(programs = [optimized()], fields: Partial<OptimizeReport> = {}): OptimizeReport {
  const totals = {
    slots_before: programs.reduce((sum, program) => sum + program.slots_before, 0),
    slots_after: programs.reduce((sum, program) => sum + program.slots_after, 0),
  };
  return {
    ...HEADER,
    command: 'optimize',
    interrupted: false,
    kernels: [HOST],
    assumptions: [],
    seconds: { search: 1.25, kernels: 0.3 },
    totals,
    objects: [{ input: 'a.o', output: 'a.o', ...totals, programs, skipped_functions: [] }],
    ...fields,
  };
}

export function measured(fields: Partial<MeasuredProgram> = {}): MeasuredProgram {
  return {
    name: 'filter',
    slots: 100,
    stack_bytes: 24,
    maps: 2,
    kernels: [{ kernel: 'host', ...loaded(1200, 500) }],
    ...fields,
  };
}

export function statsReport(programs = [measured()], fields: Partial<StatsReport> = {}): StatsReport {
  return {
    ...HEADER,
    command: 'stats',
    kernels: [HOST],
    totals: { slots: programs.reduce((sum, program) => sum + program.slots, 0) },
    objects: [{ input: 'a.o', programs, skipped_functions: [] }],
    ...fields,
  };
}

export function checked(fields: Partial<CheckedProgram> = {}): CheckedProgram {
  const kernels = [{ kernel: 'host', configuration: 'default', ...loaded(1200, 500) }];
  return {
    name: 'filter',
    slots: 100,
    kernels,
    rodata_loads: [],
    growth: [],
    budgets: [],
    unjudged_budgets: [],
    ...fields,
  };
}

export function checkReport(programs = [checked()], fields: Partial<CheckReport> = {}): CheckReport {
  const { kernels, totals } = statsReport(programs);
  return {
    ...HEADER,
    command: 'check',
    kernels,
    totals,
    findings: [],
    gaps: { unjudged: 0, unverified: 0, rodata: 0 },
    objects: [{ input: 'a.o', programs }],
    ...fields,
  };
}
