// What a review says about its baseline.

import type { Baseline } from '../model/review';
import { alert, prose } from './markdown';

export function abbreviated(commit: string): string {
  return commit.slice(0, 7);
}

export function baseName(baseline: Baseline | undefined): string {
  return baseline?.commit ? abbreviated(baseline.commit) : 'the base';
}

export function baselineNote(baseline: Baseline | undefined): string {
  if (baseline?.inPlaceOf && baseline.commit) {
    const [base, used] = [abbreviated(baseline.inPlaceOf), abbreviated(baseline.commit)];
    return alert(
      'NOTE',
      `No run has saved figures for the base, ${base}, so the baseline is its ancestor ${used}. ` +
        'What changed between the two counts towards this change. ' +
        (baseline.problem ? `${prose(baseline.problem)}.` : '`base-command` avoids that.'),
    );
  }
  if (baseline?.source !== 'none') return '';
  const cause = baseline.problem
    ? `${prose(baseline.problem)}.`
    : `No run has saved figures for ${baseName(baseline)}. ` +
      'That takes a run on a push with the same `objects`, `kernels` and `config`. `base-command` does without.';
  return alert(
    'NOTE',
    `**There is no baseline**, so growth is not judged, and no refusal is known to be old. ${cause}`,
  );
}
