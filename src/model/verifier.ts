// What the report of `check` says about the verifier: whose work has grown, and which loads it explains.

import {
  type CheckedLoad,
  type CheckedProgram,
  type CheckReport,
  type Explanation,
  type Place,
  programsOf,
} from './report';

const VERIFIER_METRIC = 'verified-instructions';

/** More growth than this is worth a reviewer's attention, though no budget says so. */
export const NOTABLE_PERCENT = 10;

export interface ProgramLoad {
  program: CheckedProgram & { object: string };
  load: CheckedLoad;
}

export interface WorkChange {
  before: number;
  after: number;
}

export function isUndecided({ kernels, rodata_loads }: CheckedProgram): boolean {
  return [...kernels, ...rodata_loads].some(({ undecided }) => undecided);
}

/** The base's load on the same kernel and under the same configuration. */
export function baseLoad({ base }: CheckedProgram, load: CheckedLoad): CheckedLoad | undefined {
  return base?.kernels.find((each) => each.kernel === load.kernel && each.configuration === load.configuration);
}

/** Nothing unless both the base and the head load there, since the figure of a refusal is that of half a run. */
export function workChange(program: CheckedProgram, load: CheckedLoad): WorkChange | undefined {
  const twin = baseLoad(program, load);
  const [before, after] = [twin?.verified_instructions, load.verified_instructions];
  return twin?.loaded && load.loaded && !load.rodata && before && after ? { before, after } : undefined;
}

/** The worst load of each program whose work grew notably where no budget rules on that. The most added comes first. */
export function notableGrowth({ objects }: CheckReport): (ProgramLoad & WorkChange)[] {
  const byAdded = (a: WorkChange, b: WorkChange): number => b.after - b.before - (a.after - a.before);
  const worstOf = (program: ProgramLoad['program']): (ProgramLoad & WorkChange)[] =>
    program.kernels
      .filter((load) => !hasRuleOnGrowth(program, load))
      .flatMap((load) => {
        const change = workChange(program, load);
        const isNotable = change && change.after * 100 > change.before * (100 + NOTABLE_PERCENT);
        return isNotable ? [{ program, load, ...change }] : [];
      })
      .sort(byAdded)
      .slice(0, 1);
  return programsOf(objects).flatMap(worstOf).sort(byAdded);
}

/** Such a budget allows the growth, or fails the gate. A fixed limit says nothing about it. */
function hasRuleOnGrowth({ budgets }: CheckedProgram, load: CheckedLoad): boolean {
  return budgets.some(
    ({ metric, limit, level, value, allowed, kernel }) =>
      metric === VERIFIER_METRIC &&
      limit.startsWith('+') &&
      kernel === load.kernel &&
      (level === 'fail' || value <= allowed),
  );
}

/** Where the base has no figure, all the work counts as added. */
export function addedWork({ program, load }: ProgramLoad): number {
  return (load.verified_instructions ?? 0) - (workChange(program, load)?.before ?? 0);
}

export interface ExplainedLoad extends ProgramLoad {
  explanation: Explanation;
  /** Those on which it fails in the same way, or else just that of the load. */
  kernels: string[];
}

/** For each program, each distinct failure, and the one load that most deserves a look among those that pass. */
export function explainedLoads({ objects }: CheckReport): ExplainedLoad[] {
  return programsOf(objects).flatMap((program) => {
    const added = (load: CheckedLoad): number => addedWork({ program, load });
    const loads = [...program.kernels, ...program.rodata_loads];
    // Of two refusals alike, the one with concrete values tells more.
    const isVague = ({ rodata }: CheckedLoad): number => Number(rodata === 'unknown');
    const failing = loads.filter(({ loaded }) => !loaded).sort((a, b) => isVague(a) - isVague(b));
    const passing = loads.filter(({ loaded }) => loaded).sort((a, b) => added(b) - added(a));
    const distinct = new Map<string, ExplainedLoad>();
    for (const load of [...failing, ...passing]) {
      const { explanation, loaded, undecided, kernel } = load;
      if (!explanation) continue;
      const key = loaded ? '' : JSON.stringify([undecided, explanation.cause, explanation.refused_at]);
      const earlier = distinct.get(key);
      if (!earlier) distinct.set(key, { program, load, explanation, kernels: [kernel] });
      else if (!loaded && !earlier.kernels.includes(kernel)) earlier.kernels.push(kernel);
    }
    return [...distinct.values()];
  });
}

/** Where a refusal goes back to, unless that is the refused line itself. */
export function originOf({ refused_at: refused, lost_at: lost }: Explanation): Place | undefined {
  return lost && !(lost.line && lost.line === refused?.line && lost.file === refused.file) ? lost : undefined;
}
