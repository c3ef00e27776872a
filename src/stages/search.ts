// The engine's `fuse`, `specialize` and `optimize`, with the rewrite file of the last run from the cache.

import fs from 'node:fs';
import path from 'node:path';

import { loadOptions, option, trafficOptions } from '../engine/command-line';
import { restore, save } from '../github/storage';
import { type CheckReport, type DeclaredReports, type OptimizeReport, readReport } from '../model/report';
import { digestOf } from '../support/digest';
import { asOperand, copyBelow } from '../support/files';
import { divide, makeDeclared } from './declared';
import type { Step } from './step';

export interface Search extends DeclaredReports {
  report: OptimizeReport;
  /** Copies of the objects from before the search, which may have replaced them. In the report's order. */
  compiled: string[];
  /** A copy of the rewrite file that lay in the output folder, if one did. */
  earlierRewrites?: string;
}

/** It makes what `check` found declared. A shard has no such report. */
export async function search(step: Step, reuse: string[], check?: CheckReport): Promise<Search> {
  const { inputs, folder, job, scratch } = step;
  const keep = (file: string): string => copyBelow(path.join(scratch, 'before'), file);
  const division = divide(step, check);
  const { objects, fusionSeconds = 0, specializationSeconds = 0 } = division;
  const compiled = objects.map(keep);
  const earlierRewrites = fs.existsSync(folder.rewriteFile) ? keep(folder.rewriteFile) : undefined;

  // Any job's steps for these objects will do, since the engine proves them again.
  const cached = path.join(scratch, 'cached.rewrites');
  const anyJob = `bpftrim-rewrites-1-${digestOf(inputs.patterns, inputs.shard)}-`;
  const key = anyJob + job.key;
  const isCached = (await restore(cached, key, anyJob)) && fs.existsSync(cached);
  const earlier = isCached ? [...reuse, cached] : reuse;

  // These come first, since optimizing may replace their inputs.
  const declared = await makeDeclared(step, division, earlier);
  const seconds = inputs.timeBudget - fusionSeconds - specializationSeconds;
  await step.engine([
    ...['optimize', ...objects.map(asOperand), '-o', `${folder.path}/`, '--time', String(seconds)],
    ...['--rewrites', folder.rewriteFile, '--report', folder.reportFile, ...loadOptions(inputs)],
    ...option('--goal', inputs.goal),
    ...option('--allow', ...inputs.allow),
    ...(inputs.goal === 'latency' ? trafficOptions(inputs, objects) : []),
    ...option('--shard', inputs.shard),
    ...option('--reuse', ...earlier),
  ]);
  // The configuration may have set the goal. An earlier engine does not report it.
  const report = { goal: inputs.goal, ...(await readReport('optimize', folder.reportFile)) };

  if (!isCached || !fs.readFileSync(cached).equals(fs.readFileSync(folder.rewriteFile))) {
    fs.copyFileSync(folder.rewriteFile, cached);
    await save(cached, key);
  }
  return { report, ...declared, compiled, earlierRewrites };
}
