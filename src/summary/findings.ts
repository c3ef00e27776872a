// The gate's findings as the items of a list, and the label that accepts growth.

import { programKey } from '../model/program-key';
import { type Finding, isFailing, isOnGrowth, programsOf } from '../model/report';
import type { Review } from '../model/review';
import { firstOfEach } from '../support/lists';
import { BUDGET_INPUTS } from '../workflow/inputs';
import { code, prose } from './markdown';
import { programLabel } from './parts';
import type { ReviewOrigin } from './review-parts';

/** More than these would push the table off the screen, so the rest is folded. */
export const OPEN_FINDINGS = 5;

export function isAcceptedGrowth({ kind }: Finding): boolean {
  return kind === 'accepted-growth';
}

/** Such a warning says that the verdict means less than it seems to, so it is not folded away. */
export function qualifiesVerdict({ kind, rodata }: Finding): boolean {
  return Boolean(rodata) || kind === 'unverified' || kind === 'ambiguous' || kind === 'unmeasured';
}

/** One of each kind and rule comes first, and then one for each program, so that many alike hide no other. */
export function mostTelling(findings: Finding[]): Finding[] {
  const kindKey = ({ kind, origin, rodata }: Finding): string => JSON.stringify([kind, origin, Boolean(rodata)]);
  const keys = [({ kind }: Finding) => kind, kindKey, programKey];
  return [...new Set([...keys.flatMap((key) => firstOfEach(findings, key)), ...findings])];
}

export function findingItems({ check }: Review, { isGitLab }: ReviewOrigin, findings: Finding[]): string[] {
  return findings.map(({ object, program, message, origin }) => {
    const [, metric] = /^--budget (?:.*:)?([\w-]+)=[^=]*$/.exec(origin ?? '') ?? [];
    const rule = BUDGET_INPUTS.find((each) => !isGitLab && each.metric === metric)?.input ?? origin;
    const subject = program ? `${programLabel(check, { object: object ?? '', name: program })}: ` : '';
    return `${subject}${prose(message)}${rule ? ` (${code(rule)})` : ''}`;
  });
}

/** How to accept the growth that fails the gate. Nothing if no label would help. */
export function labelHint({ check, growthLabel, isEnforced }: Review, { isGitLab }: ReviewOrigin): string {
  if (!growthLabel || growthLabel.isSet || !isEnforced) return '';
  const failing = programsOf(check.objects).flatMap(({ budgets }) => budgets.filter(isFailing));
  if (!failing.some(isOnGrowth)) return '';
  const rerun = isGitLab ? ' and run a new pipeline' : '';
  const rest = failing.every(isOnGrowth) ? '' : ' It does not lift fixed limits.';
  return `If the growth is intended, add the label ${code(growthLabel.name)}${rerun} to accept it.${rest}`;
}

/** What introduces the list of accepted growth. */
export function acceptance({ growthLabel }: Review): string {
  return `**The label${growthLabel ? ` ${code(growthLabel.name)}` : ''} accepted this growth:**`;
}
