// What the comment and the job summary of a review both say, besides the verdict, the findings and the table.

import { goalTotals, goalUnit } from '../model/gains';
import { programsOf } from '../model/report';
import type { Review } from '../model/review';
import { isForLatency } from '../model/speed';
import { counted, fromTo, grouped, percentage, relativeChange, signed } from '../support/text';
import { ASSEMBLY_FILE } from './assembly';
import { abbreviated, baseName } from './baseline';
import { coverageSentence } from './coverage';
import { code, fenced, folded, paragraph } from './markdown';
import { rescuedText } from './optimize';
import { footer, runLink } from './parts';
import type { Row } from './review-table';
import { speedText } from './speed';

const LOG_LINES = 15;
const SHOWN_KERNELS = 8;
/** It must stay true in a comment that is never updated, because the job was cancelled. */
const SEARCHING = 'The gate is done. The optimizer was still searching when this was written.';

export interface ReviewOrigin {
  /** The head of the pull request. */
  commit?: string;
  runUrl: string;
  /** Whether another workflow posts what the pull request's own run reported. */
  isRelayed?: boolean;
  /** Whether it comes from a GitLab pipeline, which has neither the Action's inputs nor a job summary. */
  isGitLab?: boolean;
}

export function overview(review: Review): string {
  return paragraph(
    totals(review),
    coverageSentence(review.check),
    repairs(review),
    savings(review),
    review.isSearching ? SEARCHING : '',
  );
}

function totals({ check, baseline }: Review): string {
  const programs = programsOf(check.objects);
  const { slots } = check.totals;
  if (!check.base) return `**${counted(slots, 'slot')}** in ${counted(programs.length, 'program')}.`;
  const against = baseline?.source === 'objects' ? '`base-objects`' : baseName(baseline);
  const changed = programs.filter(({ change }) => change !== 'unchanged').length + check.base.removed.length;
  if (changed === 0) return `No program changed against ${against}.`;
  const change = slots - check.base.slots;
  const share = change === 0 ? '' : relativeChange(check.base.slots, slots);
  const size = `${signed(change)} ${Math.abs(change) === 1 ? 'slot' : 'slots'}${share && ` (${share})`}`;
  const all = programs.length + check.base.removed.length;
  return `**${size}** against ${against}, in ${grouped(changed)} of ${counted(all, 'program')}.`;
}

function repairs({ optimize }: Review): string {
  const rescued = optimize && rescuedText(optimize);
  return rescued ? `**Optimizing would repair** ${rescued}.` : '';
}

function savings({ optimize }: Review): string {
  if (!optimize) return '';
  if (isForLatency(optimize)) {
    const gain = speedText(optimize);
    const size = fromTo(optimize.totals.slots_before, optimize.totals.slots_after, 'slot');
    return gain && `Optimizing would make the programs **${gain}**, at ${size}.`;
  }
  const { before, after } = goalTotals(optimize);
  if (after >= before) return '';
  const saved = counted(before - after, goalUnit(optimize));
  return `Optimizing would save **${saved} (${percentage(before - after, before)})** in all.`;
}

export function logSection(rows: Row[], maxBytes: number): string {
  return folded("The verifier's log", fenced('text', rows.flatMap(verifierLog), maxBytes));
}

function verifierLog({ object, name, head }: Row): string[] {
  const refusal = head && [...head.kernels, ...head.rodata_loads].find(({ loaded, log }) => !loaded && log);
  if (!refusal?.log) return [];
  const setting = refusal.kernel + (refusal.rodata ? ` with .rodata ${refusal.rodata}` : '');
  return [`=== ${object}: ${name} on ${setting}`, ...refusal.log.trimEnd().split('\n').slice(-LOG_LINES)];
}

export function reviewFooter({ check, label, isSearching, diffs }: Review, origin: ReviewOrigin): string {
  const releases = check.kernels
    .slice(0, SHOWN_KERNELS)
    .map(({ release, emulated }) => code(release) + (emulated ? ' (emulated)' : ''));
  const assembly = diffs.length > 0 ? `the assembly in ${code(ASSEMBLY_FILE)}` : '';
  const details = paragraph(
    releases.length > 0
      ? `Verifier cost is in verified instructions, on Linux ${releases.join(', ')}.`
      : 'No kernel loaded these programs.',
    `Job ${code(label)}${origin.commit ? ` at ${abbreviated(origin.commit)}` : ''}.`,
    origin.isRelayed ? "The figures are as the pull request's own run reported them." : '',
    origin.isGitLab
      ? origin.runUrl && `[The job](${origin.runUrl}) has \`summary.md\`${assembly && ` and ${assembly}`}.`
      : runLink(
          origin.runUrl,
          isSearching ? '' : `the reports${assembly && `, the optimized objects and ${assembly}`}`,
        ),
  );
  return footer(check, details);
}
