// A push is not held to the budgets on growth, so it has no base. But it must not fail for a refusal that an earlier
// commit has brought, and this asks about those alone.

import path from 'node:path';

import { type CheckReport, type Finding, isBlocking, readReport } from '../model/report';
import { nearestAncestor } from './baseline';
import type { Figures } from './figures';
import { runCheck } from './gate';
import type { Step } from './step';

function isRefusal(finding: Finding): boolean {
  return isBlocking(finding) && ['refused', 'unloadable', 'over-limit'].includes(finding.kind);
}

function loadOf({ object, program, kernel, configuration, rodata }: Finding): string {
  return JSON.stringify([object, program, kernel, configuration, rodata]);
}

export async function excuseOldRefusals(step: Step, figures: Figures, check: CheckReport): Promise<CheckReport> {
  const refusals = check.findings.filter(isRefusal);
  if (step.job.event.name !== 'push' || check.base || refusals.length === 0) return check;
  const earlier = await nearestAncestor(step, figures, step.job.sha);
  if (!earlier?.kept && step.inputs.gate === 'strict') return check;

  let old = new Set(refusals.map(loadOf));
  if (earlier?.kept) {
    const file = path.join(step.scratch, 'refusals.json');
    const programs = new Set(refusals.map(({ program }) => `--program=${program ?? '*'}`));
    await runCheck(step, file, [...programs, '--base', earlier.kept.path]);
    old = new Set(
      (await readReport('check', file)).findings
        .filter(({ inherited, kind }) => inherited && kind !== 'over-budget')
        .map(loadOf),
    );
  }
  const remark = earlier?.commit
    ? `as at ${earlier.commit.slice(0, 7)}`
    : 'and no earlier run tells whether that is new';
  const excused = (finding: Finding): Finding =>
    isRefusal(finding) && old.has(loadOf(finding))
      ? {
          ...finding,
          level: 'warning',
          inherited: earlier !== undefined,
          message: finding.message.replace(': ', `, ${remark}: `),
        }
      : finding;
  return { ...check, findings: check.findings.map(excused) };
}
