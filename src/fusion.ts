// The engine's `fuse`, for the fusions that the configuration declares.

import fs from 'node:fs';
import path from 'node:path';

import { loadOptions, option } from './engine/command-line';
import { type CheckReport, type FuseReport, readReport } from './report';
import { readFusionRecords } from './rewrite-file';
import type { Step } from './step';

/** How one run divides its objects and its time between `optimize` and `fuse`. */
export interface Division {
  /** The step's objects, less any result of a fusion that a pattern has picked up in the output folder. */
  objects: string[];
  /** Absent if there is nothing to fuse, and no record of an earlier fusion to drop. */
  fusionSeconds?: number;
}

/**
 * A fused object counts as one more object, and all of them get at most half of the time. Filters need no search. The
 * shares do not depend on what a search has used, since the engine searches again when it is given more than before.
 */
export function divide({ inputs, objects: all, folder }: Step, check: CheckReport | undefined): Division {
  if (!check || !inputs.fuses) return { objects: all };
  const declared = check.declared_fusions ?? [];
  const objects = all.filter(
    (file) => !declared.some(({ name }) => path.resolve(file) === path.join(folder.path, name)),
  );
  const clash = objects.find((file) => declared.some(({ name }) => name === path.basename(file)));
  if (clash) throw new Error(`The output of a fusion has the name of the object ${clash}; give it another`);
  if (declared.length === 0 && !/^ *declared$/m.test(readFusionRecords(folder.rewriteFile))) return { objects };
  const searched = declared.filter(({ kind }) => kind !== 'seccomp').length;
  return { objects, fusionSeconds: inputs.timeBudget * Math.min(0.5, searched / (searched + objects.length)) };
}

/** `reuse` has rewrite files to draw on. Returns nothing if no fusion is declared any more. */
export async function fuse(step: Step, seconds: number, reuse: string[]): Promise<FuseReport | undefined> {
  const { inputs, folder } = step;
  const hasConfiguration = inputs.config !== '' || DEFAULT_CONFIGURATIONS.some((file) => fs.existsSync(file));
  await step.engine([
    ...['fuse', '-o', `${folder.path}/`, '--time', seconds.toFixed(3), '--rewrites', folder.rewriteFile],
    ...['--report', folder.fusionFile, ...loadOptions(inputs), ...option('--config', hasConfiguration ? '' : 'none')],
    ...option('--reuse', ...reuse),
  ]);
  const report = await readReport('fuse', folder.fusionFile);
  return report.fusions.length > 0 ? report : undefined;
}

export const DEFAULT_CONFIGURATIONS = ['bpftrim.yml', 'bpftrim.yaml'];
