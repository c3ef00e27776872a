// The engine's `check`, and which of its findings fail the step.

import fs from 'node:fs';
import path from 'node:path';

import { loadOptions, option } from '../engine/command-line';
import { type CheckReport, type Finding, isBlocking, isTimeout, readReport, type StatsReport } from '../model/report';
import { asOperand } from '../support/files';
import { isProposal } from '../workflow/event';
import type { Inputs } from '../workflow/inputs';
import type { Step } from './step';

export function checkFile({ scratch }: Step): string {
  return path.join(scratch, 'bpftrim-check.json');
}

/** Leaves the report in `file`, whatever the verdict. */
export async function runCheck({ objects, inputs, engine }: Step, file: string, options: string[]): Promise<void> {
  const args = ['check', ...objects.map(asOperand), '--report', file, ...loadOptions(inputs), ...options];
  await engine(args, (exitCode) => (exitCode === 1 || exitCode === 3) && fs.existsSync(file));
}

export async function check(step: Step, base: string | undefined, acceptsGrowth: boolean): Promise<CheckReport> {
  const { inputs } = step;
  const file = checkFile(step);
  const needsBase = inputs.gate === 'strict' && isProposal(step.job.event);
  await runCheck(step, file, [
    ...inputs.budgets.map((budget) => `--budget=${budget}`),
    ...option('--base', base ?? (needsBase ? '' : 'none')),
    ...(acceptsGrowth ? ['--accept-growth'] : []),
  ]);

  const report = await readReport('check', file);
  // With an origin, this kind is about a rule of the configuration that needs a kernel which the run leaves out.
  const lostKernel = report.findings.find((each) => each.kind === 'no-kernel' && isBlocking(each) && !each.origin);
  if (lostKernel) throw new Error(`The engine could not finish on this machine: ${lostKernel.message}`);
  return { ...report, findings: report.findings.map((finding) => weighed(finding, report, step)) };
}

/**
 * A project that asks for a gate, as any configuration file does, gets the engine's verdict. Any other fails only on a
 * broken budget or limit, or on a load that a baseline shows to be lost.
 */
function weighed(finding: Finding, report: CheckReport, { inputs, job }: Step): Finding {
  // A branch has no base, so there is nothing to warn of.
  if (finding.kind === 'no-base' && !report.base && !isProposal(job.event)) return { ...finding, level: 'note' };
  if (finding.kind === 'unjudged' && inputs.gate === 'strict') return { ...finding, level: 'undecided' };
  const isAskedFor = inputs.gate === 'strict' || inputs.budgets.length > 0 || report.config !== undefined;
  const isLoadFault = ['refused', 'unloadable'].includes(finding.kind) || isTimeout(finding);
  const isCertain = ['over-budget', 'over-limit'].includes(finding.kind) || (isLoadFault && report.base !== undefined);
  return isBlocking(finding) && !isAskedFor && !isCertain ? { ...finding, level: 'warning' } : finding;
}

/** Whether a finding can fail the step. */
export function isEnforced({ gate }: Inputs): boolean {
  return gate !== 'false';
}

/** Leaves the report of a run that only measures. That of `stats` is that of `check` without the verdict. */
export async function writeStatsReport(step: Step): Promise<StatsReport> {
  const report = JSON.parse(fs.readFileSync(checkFile(step), 'utf8')) as object;
  fs.writeFileSync(
    step.folder.reportFile,
    JSON.stringify({ ...report, command: 'stats', verdict: undefined }, null, 2),
  );
  return readReport('stats', step.folder.reportFile);
}
