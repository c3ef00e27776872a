// The engine's `fuse` and `specialize`, for the results that the configuration declares.

import fs from 'node:fs';
import path from 'node:path';

import { loadOptions, option } from '../engine/command-line';
import { type CheckReport, type DeclaredReports, readReport } from '../model/report';
import { readRecords, type RecordKind } from '../model/rewrite-file';
import { Cancelled } from '../support/errors';
import { DEFAULT_CONFIGURATIONS } from '../workflow/inputs';
import type { Step } from './step';

/** How one run divides its objects and its time between `optimize`, `fuse` and `specialize`. */
interface Division {
  /** The step's objects, less any declared result that a pattern has picked up in the output folder. */
  objects: string[];
  /** Each is absent if there is nothing to make, and no record of an earlier result to drop. */
  fusionSeconds?: number;
  specializationSeconds?: number;
}

/**
 * A fused or specialized object counts as one more object, and all of them get at most half of the time. Filters need
 * no search. The shares do not depend on what a search has used, since the engine searches again when it is given more
 * than before.
 */
export function divide({ inputs, objects: all, folder }: Step, check: CheckReport | undefined): Division {
  if (!check) return { objects: all };
  const fusions = inputs.fuses ? (check.declared_fusions ?? []) : undefined;
  const specializations = inputs.specializes ? (check.declared_specializations ?? []) : undefined;
  const kinds = new Map<string, RecordKind>([
    ...(fusions ?? []).map(({ name }) => [name, 'fusion'] as const),
    ...(specializations ?? []).map(({ name }) => [name, 'specialization'] as const),
  ]);
  const objects = all.filter(
    (file) => !kinds.has(path.basename(file)) || path.dirname(path.resolve(file)) !== folder.path,
  );
  for (const file of objects) {
    const kind = kinds.get(path.basename(file));
    if (kind) throw new Error(`The output of a ${kind} has the name of the object ${file}; give it another`);
  }

  const fused = fusions?.filter(({ kind }) => kind !== 'seccomp').length ?? 0;
  const specialized = specializations?.length ?? 0;
  const each = inputs.timeBudget / Math.max(1, 2 * (fused + specialized), fused + specialized + objects.length);
  const hasWork = (kind: RecordKind, declared: unknown[] | undefined): boolean =>
    declared !== undefined && (declared.length > 0 || /^ *declared$/m.test(readRecords(kind, folder.rewriteFile)));
  return {
    objects,
    fusionSeconds: hasWork('fusion', fusions) ? fused * each : undefined,
    specializationSeconds: hasWork('specialization', specializations) ? specialized * each : undefined,
  };
}

/** `reuse` has rewrite files to draw on. */
export async function makeDeclared(step: Step, division: Division, reuse: string[]): Promise<DeclaredReports> {
  const { inputs, folder } = step;
  const hasConfiguration = inputs.config !== '' || DEFAULT_CONFIGURATIONS.some((file) => fs.existsSync(file));
  const make = async <Command extends 'fuse' | 'specialize'>(command: Command, file: string, seconds?: number) => {
    if (seconds === undefined) return undefined;
    await step.engine([
      ...[command, '-o', `${folder.path}/`, '--time', seconds.toFixed(3), '--rewrites', folder.rewriteFile],
      ...['--report', file, ...loadOptions(inputs), ...option('--config', hasConfiguration ? '' : 'none')],
      ...option('--reuse', ...reuse),
    ]);
    const report = await readReport(command, file);
    if (report.interrupted) throw new Cancelled('The engine was cancelled');
    return report;
  };
  const fusions = await make('fuse', folder.fusionFile, division.fusionSeconds);
  const specializations = await make('specialize', folder.specializationFile, division.specializationSeconds);
  return {
    fusions: fusions?.fusions.length ? fusions : undefined,
    specializations: specializations?.specializations.length ? specializations : undefined,
  };
}
