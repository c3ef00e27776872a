import fs from 'node:fs/promises';

import * as core from '@actions/core';

import { messageOf } from './errors';
import type { OutputFolder } from './output-folder';
import { type Report, totalSlots } from './report';
import { failureSummary, reportSummary, verdict } from './summary';
import { printable } from './text';

export async function publishReport(report: Report, folder: OutputFolder): Promise<void> {
  const { before, after } = totalSlots(report);
  core.setOutput('output-dir', folder.path);
  core.setOutput('report-file', folder.reportFile);
  core.setOutput('rewrite-file', report.command === 'optimize' ? folder.rewriteFile : '');
  core.setOutput('slots-before', before);
  core.setOutput('slots-after', after);
  await writeSummary(reportSummary(report));
  core.info(verdict(report));
}

export async function publishFailure(error: unknown): Promise<void> {
  const message = messageOf(error);
  core.setFailed(printable(message));
  await writeSummary(failureSummary(message));
}

/** The results stand without a summary, so a runner that takes none does not fail the step. */
async function writeSummary(markdown: string): Promise<void> {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  try {
    await fs.appendFile(file, `${markdown}\n`);
  } catch (error) {
    core.warning(`The job summary cannot be written: ${messageOf(error)}`);
  }
}
