// The first line of a review.

import { programCount } from '../model/program-key';
import {
  type CheckReport,
  type Finding,
  isBlocking,
  isFailing,
  isMinimum,
  isTimeout,
  programsOf,
} from '../model/report';
import type { Review } from '../model/review';
import { isUndecided, NOTABLE_PERCENT, notableGrowth } from '../model/verifier';
import { counted, percentage } from '../support/text';
import { isAcceptedGrowth } from './findings';
import { code } from './markdown';
import { programLabel } from './parts';

export function headline(review: Review): string {
  return `### ${reviewVerdict(review, growthClause(review.check))}`;
}

/** Names the program whose verifier work grew most, if any did so notably. It is Markdown. */
function growthClause(check: CheckReport): string {
  const [worst, ...others] = notableGrowth(check);
  if (!worst) return '';
  const { program, load, before, after } = worst;
  const more =
    others.length > 0 ? `, and by over ${NOTABLE_PERCENT}% for ${counted(others.length, 'other program')}` : '';
  return `verifier work grew by ${percentage(after - before, before)} for ${programLabel(check, program)} on ${code(load.kernel)}${more}`;
}

/** The outcome in one line. Apart from `growth`, it holds nothing from the objects but numbers. */
export function reviewVerdict({ check, isEnforced }: Review, growth = ''): string {
  const programs = programsOf(check.objects);
  const undecided = saidOf(programs.filter(isUndecided).length, 'is undecided', 'are undecided');
  const failures = check.findings.filter(isBlocking);
  const programsWith = (isMeant: (finding: Finding) => boolean): number => programCount(failures.filter(isMeant));
  const accepted = programCount(check.findings.filter(isAcceptedGrowth));
  const acceptance = accepted > 0 ? `growth accepted for ${counted(accepted, 'program')}` : '';
  const unloaded = programsWith(({ kind, rodata }) => !rodata && ['refused', 'unloadable'].includes(kind));
  const switchedOff = programsWith((finding) => Boolean(finding.rodata) && !isTimeout(finding));
  const onlyLacksCoverage = ({ object, program }: Finding): boolean => {
    const { budgets = [] } = programs.find((each) => each.object === object && each.name === program) ?? {};
    const broken = budgets.filter(isFailing);
    return broken.length > 0 && broken.every(isMinimum);
  };
  const overBudget = programsWith((finding) => finding.kind === 'over-budget' && !onlyLacksCoverage(finding));
  const underMinimum = programsWith((finding) => finding.kind === 'over-budget' && onlyLacksCoverage(finding));
  const overLimit = programsWith(({ kind }) => kind === 'over-limit');
  if (failures.length > 0) {
    const faults = [
      saidOf(unloaded, 'does not load', 'do not load'),
      saidOf(switchedOff, 'is refused behind a .rodata switch', 'are refused behind .rodata switches'),
      saidOf(overLimit, "is over the verifier's limit", "are over the verifier's limit"),
      saidOf(overBudget, 'is over budget', 'are over budget'),
      saidOf(underMinimum, 'is under the minimum coverage', 'are under the minimum coverage'),
      undecided,
    ];
    const text = faults.filter(Boolean).join(', ') || 'the budgets cannot be judged';
    return clauses(isEnforced ? `❌ bpftrim: ${text}` : `⚠️ bpftrim: ${text} (the gate is off)`, acceptance, growth);
  }

  const { unjudged, rodata } = check.gaps;
  const unverified =
    check.gaps.unverified - programs.filter(({ kernels }) => kernels.some((load) => load.undecided)).length;
  const loads = programs.every(({ kernels }) => kernels.length > 0 && kernels.every(({ loaded }) => loaded));
  const merits = [
    loads && rodata === 0 ? 'every program loads' : '',
    unjudged === 0 && accepted === 0 && programs.some(({ budgets }) => budgets.length > 0) ? 'within budget' : '',
  ];
  const warnings = check.findings.filter(({ level, kind }) => level === 'warning' && kind !== 'no-base').length;
  const caveat = warnings > 0 ? `, with ${counted(warnings, 'warning')}` : '';
  const gaps = [
    unverified > 0 ? `no verifier saw ${counted(unverified, 'program')}` : '',
    rodata > 0 ? `code behind .rodata switches did not pass in ${counted(rodata, 'program')}` : '',
    unjudged > 0 ? `a budget was not judged for ${counted(unjudged, 'program')}` : '',
  ];
  const passed = `${merits.filter(Boolean).join(', ') || 'passed'}${caveat}`;
  if (undecided) return `⚠️ bpftrim: ${clauses(undecided + caveat, acceptance, growth, ...gaps)}`;
  return `${growth ? '⚠️' : '✅'} bpftrim: ${clauses(growth, passed, acceptance, ...gaps)}`;
}

function clauses(...parts: string[]): string {
  return parts.filter(Boolean).join('; ');
}

function saidOf(programs: number, singular: string, plural: string): string {
  return programs > 0 ? `${counted(programs, 'program')} ${programs === 1 ? singular : plural}` : '';
}
