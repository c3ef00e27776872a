// The source lines of changed programs: those that grew, and those that the optimizer's steps show could be cheaper.

import path from 'node:path';

import type { CheckReport } from '../model/report';
import { firstOfEach } from '../support/lists';
import { counted, signed } from '../support/text';
import { blocks, code, type Column, list, table } from './markdown';
import { lineLabel, programLabel } from './parts';
import type { Row } from './review-table';

/** Less is not worth an edit. On an old line it is often a neighbour's, whose instructions the compiler has moved. */
const LEAST_SLOTS = { grown: 2, old: 5 };

/** The kinds of step whose gain an author can have in the source. The others mend choices of the compiler. */
const ADVICE = [
  {
    causes: ['merge-loads', 'merge-stores', 'merge-zeroing'],
    text: 'Memory is accessed in small pieces. Use wider types where the alignment allows.',
  },
  {
    causes: ['merge-tails', 'share-code', 'merge-guards'],
    text: 'Several paths have a copy of the same code. Let them share one.',
  },
  {
    causes: ['reuse', 'reuse-address', 'reuse-setting', 'repeated-load', 'call-reuse'],
    text: 'A value is read or computed again. Keep it in a variable.',
  },
  { causes: ['fold-branch'], text: 'The outcome of a test is known already. Leave it out.' },
  {
    causes: ['spill', 'coalesce-spill', 'remake-pointer'],
    text: 'Values go to the stack and back. Compute them nearer to their use.',
  },
  { causes: ['zero-extend'], text: 'Widening a 32-bit value takes several instructions. Try a 64-bit variable.' },
  { causes: ['swap-bytes'], text: 'Bytes are swapped one by one. Use `bpf_ntohl` and its kin.' },
];

interface SourceLine {
  file: string;
  line: number;
  text: string;
}

type GrownLine = SourceLine & { row: Row; added: number };

/** The most added slots first. */
export function grownLines(rows: Row[]): GrownLine[] {
  return rows
    .flatMap((row) => {
      const { head, baseSlots = Infinity } = row;
      const lines = head && head.slots > baseSlots ? head.growth : [];
      return lines.map((line) => ({ ...line, row, added: line.slots - line.base_slots }));
    })
    .sort((a, b) => b.added - a.added);
}

export function growthTable(check: CheckReport, lines: GrownLine[], maxBytes: number): string {
  const columns: Column<GrownLine>[] = [
    { title: 'Program', cell: ({ row }) => programLabel(check, row) },
    { title: 'Slots', numeric: true, cell: ({ added }) => signed(added) },
    { title: 'Line', cell: lineLabel },
    { title: 'Source', cell: ({ text }) => code(text) },
  ];
  return table(columns, lines, maxBytes);
}

/** The compiler spells the path of one file in several ways. */
function lineKey({ file, line, text }: SourceLine): string {
  return JSON.stringify([path.posix.basename(file), line, text.trim()]);
}

type CheaperLine = SourceLine & { row: Row; slots: number; advice: string; hasGrown: boolean };

/**
 * Each line once, with the advice and the program for which it saves most. Programs share subprograms, so their
 * savings cannot be added. The lines that this change made larger come first.
 */
export function cheaperLines(rows: Row[]): CheaperLine[] {
  const all = rows
    .filter(({ head }) => head?.change === 'changed' || head?.change === 'new')
    .flatMap((row) => ADVICE.flatMap((advice) => linesWith(advice, row)))
    .filter(({ slots, hasGrown }) => slots >= LEAST_SLOTS[hasGrown ? 'grown' : 'old'])
    .sort((a, b) => Number(b.hasGrown) - Number(a.hasGrown) || b.slots - a.slots);
  return firstOfEach(all, lineKey);
}

function linesWith({ causes, text: advice }: (typeof ADVICE)[number], row: Row): CheaperLine[] {
  const grown = new Set(row.head?.growth.map(lineKey));
  const lines = new Map<string, CheaperLine>();
  for (const { file, line, text, cause, slots } of row.optimized?.gains ?? []) {
    if (!file || !line || !causes.includes(cause ?? '')) continue;
    const source = { file, line, text: text ?? '' };
    const key = lineKey(source);
    lines.set(key, { ...source, row, advice, slots: slots + (lines.get(key)?.slots ?? 0), hasGrown: grown.has(key) });
  }
  return [...lines.values()];
}

/** Each piece of advice once, with its lines below it. */
export function adviceSection(check: CheckReport, lines: CheaperLine[], maxBytes: number): string {
  const lineText = (each: CheaperLine): string => {
    const source = lineLabel(each) + (each.text ? `: ${code(each.text)}` : '');
    return `**${counted(each.slots, 'slot')}** of ${programLabel(check, each.row)} at ${source}`;
  };
  const items = [...new Set(lines.map(({ advice }) => advice))].map((advice) =>
    [advice, ...lines.filter((each) => each.advice === advice).map(lineText)].join('\n  - '),
  );
  const title = '**Lines that could be cheaper**, with what the optimizer saves on each:';
  return items.length > 0 ? blocks(title, list(items, maxBytes)) : '';
}
