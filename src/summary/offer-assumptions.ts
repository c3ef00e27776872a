// All that the result in the bot's pull request rests on.

import type { Offer } from '../model/offer';
import type { Fusion } from '../model/report';
import { alert, blocks, code, list, prose } from './markdown';

/** The engine opens the sentence of an opt-in rule or a repair with its name. */
const NAMED = /^[a-z-]+(, for \w+)?: /;

/**
 * Those of this result alone come first, and then those of every result. Each search proves a reused step again under its
 * own options, so its report covers the steps from a cache, a shard or the commit too.
 */
export function assumptionsSection({ report, reports }: Offer, maxBytes: number): string {
  const general = [
    ...new Set([report, reports.fusions, reports.specializations].flatMap((each) => each?.assumptions ?? [])),
  ];
  const fusions = reports.fusions?.fusions ?? [];
  const results = new Map<string, string[]>();
  for (const { name, assumptions } of [...fusions, ...(reports.specializations?.specializations ?? [])]) {
    for (const sentence of assumptions) results.set(sentence, [...(results.get(sentence) ?? []), code(name)]);
  }
  const items = [
    ...general.filter((sentence) => NAMED.test(sentence)).map(whole),
    ...[...results].map(([sentence, names]) => `${names.join(', ')}: ${whole(sentence)}`),
    ...fusions.flatMap(fixedSlots),
    ...general.filter((sentence) => !NAMED.test(sentence)).map(whole),
  ];
  const shown = list(items, maxBytes - 500);
  const isComplete = shown.split('\n').filter((line) => line.startsWith('- ')).length === items.length;
  return blocks(
    '### What the proofs assume',
    'For every input, each changed program returns the same value and has the same effects as the original, provided that:',
    shown,
    isComplete
      ? ''
      : alert('CAUTION', 'GitHub has no room for the rest. Read them all from `bpftrim verify` before you merge.'),
  );
}

/** `prose` would cut a long sentence, such as one that names many maps. */
function whole(sentence: string): string {
  return sentence.split(' ').map(prose).filter(Boolean).join(' ');
}

function fixedSlots(fusion: Fusion): string[] {
  if (fusion.kind === 'seccomp' || fusion.fixed_slots.length === 0) return [];
  const slots = fusion.fixed_slots.map(
    ({ map, first, last, program }) =>
      `${code(`${map}:${first}${last > first ? `-${last}` : ''}`)} ${program ? `holds ${code(program)}` : 'is empty'}`,
  );
  return [`${code(fusion.name)}: Of the fixed slots, ${slots.join(', ')}.`];
}
