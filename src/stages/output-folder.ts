import fs from 'node:fs/promises';
import path from 'node:path';

import { messageOf } from '../support/errors';
import { InputError } from '../workflow/input-error';

/** Where a run leaves its files. The paths are absolute. */
export interface OutputFolder {
  path: string;
  reportFile: string;
  /** The reports on the declared fusions and specializations, if there are any. */
  fusionFile: string;
  specializationFile: string;
  rewriteFile: string;
}

/** Creates the folder. An earlier rewrite file stays, since the engine resumes from it; an earlier report goes. */
export async function prepareOutputFolder(outputDir: string): Promise<OutputFolder> {
  const folder = {
    path: path.resolve(outputDir),
    reportFile: path.resolve(outputDir, 'bpftrim-report.json'),
    fusionFile: path.resolve(outputDir, 'bpftrim-fusions.json'),
    specializationFile: path.resolve(outputDir, 'bpftrim-specializations.json'),
    rewriteFile: path.resolve(outputDir, 'bpftrim.rewrites'),
  };
  try {
    await fs.mkdir(folder.path, { recursive: true });
    await fs.access(folder.path, fs.constants.W_OK);
    for (const report of [folder.reportFile, folder.fusionFile, folder.specializationFile])
      await fs.rm(report, { force: true });
  } catch (error) {
    throw new InputError('output-dir', `"${outputDir}" is not a folder that can be written (${messageOf(error)})`);
  }
  return folder;
}
