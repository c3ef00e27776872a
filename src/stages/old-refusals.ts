// A push is not held to the budgets on growth, so it has no base. But it must not fail for a refusal that an earlier
// commit has brought, and this asks about those alone.

import path from 'node:path';

import { type CheckReport, type Finding, isBlocking, isRefusal, readReport } from '../model/report';
import { abbreviated } from '../summary/baseline';
import { forkPoint } from './base-commit';
import { baselineAt } from './baseline';
import { type Figures, isOnLastingBranch } from './figures';
import { runCheck } from './gate';
import type { Step } from './step';

function failsForRefusal(finding: Finding): boolean {
  return isBlocking(finding) && isRefusal(finding);
}

function loadOf({ object, program, kernel, configuration, rodata }: Finding): string {
  return JSON.stringify([object, program, kernel, configuration, rodata]);
}

export async function excuseOldRefusals(step: Step, figures: Figures, check: CheckReport): Promise<CheckReport> {
  const refusals = check.findings.filter(failsForRefusal);
  const { event } = step.job;
  if (event.name !== 'push' || check.base || refusals.length === 0) return check;
  // A branch that is yet to be merged answers for all of its commits, as its pull request would.
  const isLasting = isOnLastingBranch(event);
  const commit = isLasting ? event.before : await forkPoint(step, event);
  const earlier =
    commit && !/^0+$/.test(commit) ? await baselineAt(step, figures, commit, event.repository.clone_url) : undefined;
  if (!earlier?.kept && (!isLasting || step.inputs.gate === 'strict')) return check;

  let old = new Set(refusals.map(loadOf));
  if (earlier?.kept) {
    const file = path.join(step.scratch, 'refusals.json');
    const programs = new Set(refusals.map(({ program }) => `--program=${program ?? '*'}`));
    await runCheck(step, file, [...programs, '--base', earlier.kept.path]);
    old = new Set(
      (await readReport('check', file)).findings
        .filter((finding) => finding.inherited && isRefusal(finding))
        .map(loadOf),
    );
  }
  const remark =
    earlier?.kept && earlier.commit
      ? `as at ${abbreviated(earlier.commit)}`
      : 'and no earlier run tells whether that is new';
  const excused = (finding: Finding): Finding =>
    failsForRefusal(finding) && old.has(loadOf(finding))
      ? {
          ...finding,
          level: 'warning',
          inherited: earlier?.kept !== undefined,
          message: finding.message.replace(': ', `, ${remark}: `),
        }
      : finding;
  return { ...check, findings: check.findings.map(excused) };
}
