// Where results go: the step's outputs, the job summary and the artifact.

import fs from 'node:fs';
import path from 'node:path';

import * as core from '@actions/core';

import { upload } from '../github/storage';
import { type CheckReport, hasFailed, programsOf, type Report, totalSlots } from '../model/report';
import type { Review } from '../model/review';
import { ASSEMBLY_FILE, assemblyPage } from '../summary/assembly';
import { orWarn } from '../support/log';
import { checkFile } from './gate';
import type { Step } from './step';

export function setOutputs({ folder }: Step, report: Report, review?: Review): void {
  const { before, after } = totalSlots(report);
  core.setOutput('output-dir', folder.path);
  core.setOutput('report-file', folder.reportFile);
  core.setOutput('rewrite-file', report.command === 'optimize' ? folder.rewriteFile : '');
  core.setOutput('slots-before', before);
  core.setOutput('slots-after', after);
  core.setOutput('slots-base', review?.check.base?.slots ?? '');
  core.setOutput('verdict', review ? (hasFailed(review.check) ? 'fail' : 'pass') : '');
  core.setOutput('unjudged', review?.check.gaps.unjudged ?? '');
  core.setOutput('unverified', review ? unverifiedPrograms(review.check) : '');
}

/** Those of which some code has passed no verifier: it was not loaded, or it stands behind a switch. */
function unverifiedPrograms({ objects }: CheckReport): number {
  return programsOf(objects).filter(
    ({ kernels, rodata_loads }) => kernels.length === 0 || [...kernels, ...rodata_loads].some(({ loaded }) => !loaded),
  ).length;
}

/** The results stand without a summary, so a runner that takes none does not fail the step. */
export async function writeSummary(markdown: string): Promise<void> {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (file) await orWarn('The job summary cannot be written', () => fs.promises.appendFile(file, `${markdown}\n`));
}

/** Uploads what this run wrote, and not whatever else lies in the output folder. */
export async function uploadResults(step: Step, report: Report, review: Review): Promise<void> {
  const { fusions, specializations } = review;
  const { folder, scratch, job } = step;
  const results =
    report.command === 'optimize' ? [folder.rewriteFile, ...report.objects.map(({ output }) => output)] : [];
  if (fusions) results.push(folder.fusionFile, ...fusions.fusions.flatMap(({ files }) => files));
  if (specializations)
    results.push(folder.specializationFile, ...specializations.specializations.map(({ output }) => output));
  const root = path.join(scratch, 'artifact');
  const stage = (file: string, from: string): string => {
    // An artifact may hold no name that Windows forbids.
    const copy = path.join(root, path.relative(from, file).replace(/[":<>|*?\r\n]/g, '_'));
    fs.cpSync(file, copy, { dereference: true });
    return copy;
  };
  const files = [
    ...[folder.reportFile, ...results].map((file) => stage(file, folder.path)),
    stage(checkFile(step), scratch),
  ];
  const assembly = assemblyPage(review);
  if (assembly) {
    files.push(path.join(root, ASSEMBLY_FILE));
    fs.writeFileSync(path.join(root, ASSEMBLY_FILE), assembly);
  }
  await upload(`bpftrim-results-${job.key}`, root, files);
}
