// How far programs are from the verifier's limit on its own work.

import type { Load } from './report';

/** The most instructions that a verifier walks in one program. */
export const VERIFIER_LIMIT = 1_000_000;

/** The percentage of the limit that is left. It is rounded down to a tenth, so it never promises room that is not there. */
export function headroom(verified: number): number {
  return Math.max(0, Math.floor((1000 * (VERIFIER_LIMIT - verified)) / VERIFIER_LIMIT) / 10);
}

/** The entry whose load comes closest to the limit. A refusal does not count, since its figure is that of half a run. */
export function tightest<Entry>(
  entries: Entry[],
  loadOf: (entry: Entry) => Load,
): { entry: Entry; verified: number } | undefined {
  let found: { entry: Entry; verified: number } | undefined;
  for (const entry of entries) {
    const { loaded, verified_instructions: verified } = loadOf(entry);
    if (loaded && verified && verified > (found?.verified ?? 0)) found = { entry, verified };
  }
  return found;
}
