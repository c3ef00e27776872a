// The comment, which is also the job summary of a proposed change. Another section is another line in `reviewPage`.

import path from 'node:path';

import { goalTotals, goalUnit } from '../model/gains';
import {
  type CheckReport,
  type Finding,
  isBlocking,
  isBroken,
  isMinimum,
  isTimeout,
  programsOf,
} from '../model/report';
import type { Review } from '../model/review';
import { isForLatency } from '../model/speed';
import { isUndecided, NOTABLE_PERCENT, notableGrowth } from '../model/verifier';
import { counted, fromTo, grouped, percentage, relativeChange, signed } from '../support/text';
import { BUDGET_INPUTS } from '../workflow/inputs';
import { abbreviated, baselineNote, baseName } from './baseline';
import { coverageSentence } from './coverage';
import { explanationSection } from './explanation';
import { fusionSection } from './fusion';
import { code, type Column, fenced, folded, list, page, paragraph, prose, table } from './markdown';
import { rescuedText } from './optimize';
import { assemblySection, footer, runLink } from './parts';
import { reviewTable, type Row, rowsOf } from './review-table';
import { specializationSection } from './specialization';
import { runsOf, runsTable, speedTable, speedText } from './speed';

/** More than these would push the table off the screen, so the rest is folded. */
const OPEN_FINDINGS = 5;
const LOG_LINES = 15;

export interface ReviewOrigin {
  /** The head of the pull request. */
  commit?: string;
  runUrl: string;
  /** Whether another workflow posts what the pull request's own run reported. */
  isRelayed?: boolean;
}

export function reviewPage(review: Review, origin: ReviewOrigin, maxBytes: number): string {
  const rows = rowsOf(review);
  const { findings } = review.check;
  const failures = findings.filter(isBlocking);
  const warnings = findings.filter(({ level }) => level === 'warning');
  const open = [...failures, ...warnings.filter(qualifiesVerdict)].slice(0, OPEN_FINDINGS);
  const later = [...failures, ...warnings].filter((finding) => !open.includes(finding));
  const laterTitle =
    failures.length > OPEN_FINDINGS ? counted(later.length, 'more finding') : `⚠️ ${counted(later.length, 'warning')}`;
  const objects = new Set(rows.map(({ object }) => object));
  const diffs = review.diffs.filter(({ object }) => objects.has(object));
  return page(
    [
      [() => `### ${reviewVerdict(review, growthClause(review.check))}`],
      [(room) => list(open.map(findingItem), room), 3],
      [() => paragraph(totals(review), coverageSentence(review.check), repairs(review), savings(review))],
      [() => baselineNote(review.baseline)],
      [(room) => reviewTable(review, rows, room), 8],
      [(room) => runsTable(review, room), 3],
      [
        (room) =>
          review.optimize && runsOf(review).length === 0
            ? folded('Time and calls with optimizing', speedTable(review.optimize, room))
            : '',
        1,
      ],
      [(room) => explanationSection(review.check, room), 4],
      [(room) => fusionSection(review.fusions, room), 3],
      [(room) => specializationSection(review.specializations, room), 3],
      [(room) => folded(laterTitle, list(later.map(findingItem), room)), 2],
      [(room) => folded("The verifier's log", fenced('text', rows.flatMap(verifierLog), room)), 2],
      [(room) => folded('Source lines that grew', table(GROWTH_COLUMNS, rows.flatMap(grownLines), room)), 2],
      [(room) => assemblySection('What the optimizer would change', diffs, room), 2],
      [() => footer(review.check, footnote(review, origin))],
    ],
    maxBytes,
  );
}

/** Such a warning says that the verdict means less than it seems to, so it is not folded away. */
function qualifiesVerdict({ kind, rodata }: Finding): boolean {
  return Boolean(rodata) || kind === 'unverified' || kind === 'ambiguous' || kind === 'unmeasured';
}

/** Names the program whose verifier work grew most, if any did so notably. It is Markdown. */
function growthClause(check: CheckReport): string {
  const [worst, ...others] = notableGrowth(check);
  if (!worst) return '';
  const { program, load, before, after } = worst;
  const more =
    others.length > 0 ? `, and by over ${NOTABLE_PERCENT}% for ${counted(others.length, 'other program')}` : '';
  return `verifier work grew by ${percentage(after - before, before)} for ${code(program.name)} on ${code(load.kernel)}${more}`;
}

/** The outcome in one line. Apart from `growth`, it holds nothing from the objects but numbers. */
export function reviewVerdict({ check, isEnforced }: Review, growth = ''): string {
  const programs = programsOf(check.objects);
  const undecided = saidOf(programs.filter(isUndecided).length, 'is undecided', 'are undecided');
  const failures = check.findings.filter(isBlocking);
  const programsWith = (isMeant: (finding: Finding) => boolean): number =>
    new Set(failures.filter(isMeant).map(({ object, program }) => JSON.stringify([object, program]))).size;
  const unloaded = programsWith(({ kind, rodata }) => !rodata && ['refused', 'unloadable'].includes(kind));
  const switchedOff = programsWith((finding) => Boolean(finding.rodata) && !isTimeout(finding));
  const onlyLacksCoverage = ({ object, program }: Finding): boolean => {
    const { budgets = [] } = programs.find((each) => each.object === object && each.name === program) ?? {};
    const broken = budgets.filter((budget) => budget.level === 'fail' && isBroken(budget));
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
    return clauses(isEnforced ? `❌ bpftrim: ${text}` : `⚠️ bpftrim: ${text} (the gate is off)`, growth);
  }

  const { unjudged, rodata } = check.gaps;
  const unverified =
    check.gaps.unverified - programs.filter(({ kernels }) => kernels.some((load) => load.undecided)).length;
  const loads = programs.every(({ kernels }) => kernels.length > 0 && kernels.every(({ loaded }) => loaded));
  const merits = [
    loads && rodata === 0 ? 'every program loads' : '',
    unjudged === 0 && programs.some(({ budgets }) => budgets.length > 0) ? 'within budget' : '',
  ];
  const warnings = check.findings.filter(({ level, kind }) => level === 'warning' && kind !== 'no-base').length;
  const caveat = warnings > 0 ? `, with ${counted(warnings, 'warning')}` : '';
  const gaps = [
    unverified > 0 ? `no verifier saw ${counted(unverified, 'program')}` : '',
    rodata > 0 ? `code behind .rodata switches did not pass in ${counted(rodata, 'program')}` : '',
    unjudged > 0 ? `a budget was not judged for ${counted(unjudged, 'program')}` : '',
  ];
  const passed = `${merits.filter(Boolean).join(', ') || 'passed'}${caveat}`;
  if (undecided) return `⚠️ bpftrim: ${clauses(undecided + caveat, growth, ...gaps)}`;
  return `${growth ? '⚠️' : '✅'} bpftrim: ${clauses(growth, passed, ...gaps)}`;
}

function clauses(...parts: string[]): string {
  return parts.filter(Boolean).join('; ');
}

function saidOf(programs: number, singular: string, plural: string): string {
  return programs > 0 ? `${counted(programs, 'program')} ${programs === 1 ? singular : plural}` : '';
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

function findingItem({ program, message, origin }: Finding): string {
  const [, metric] = /^--budget (?:.*:)?([\w-]+)=[^=]*$/.exec(origin ?? '') ?? [];
  const rule = BUDGET_INPUTS.find((each) => each.metric === metric)?.input ?? origin;
  return `${program ? `${code(program)}: ` : ''}${prose(message)}${rule ? ` (${code(rule)})` : ''}`;
}

function verifierLog({ object, name, head }: Row): string[] {
  const refusal = head && [...head.kernels, ...head.rodata_loads].find(({ loaded, log }) => !loaded && log);
  if (!refusal?.log) return [];
  const setting = refusal.kernel + (refusal.rodata ? ` with .rodata ${refusal.rodata}` : '');
  return [`=== ${object}: ${name} on ${setting}`, ...refusal.log.trimEnd().split('\n').slice(-LOG_LINES)];
}

type GrownLine = NonNullable<Row['head']>['growth'][number] & { name: string };

function grownLines({ name, head, baseSlots = Infinity }: Row): GrownLine[] {
  return head && head.slots > baseSlots ? head.growth.map((line) => ({ ...line, name })) : [];
}

const GROWTH_COLUMNS: Column<GrownLine>[] = [
  { title: 'Program', cell: ({ name }) => code(name) },
  { title: 'Slots', numeric: true, cell: ({ slots, base_slots }) => signed(slots - base_slots) },
  { title: 'Line', cell: ({ file, line }) => code(`${path.posix.basename(file)}:${line}`) },
  { title: 'Source', cell: ({ text }) => code(text) },
];

function footnote({ check, label }: Review, origin: ReviewOrigin): string {
  const releases = check.kernels.slice(0, 8).map(({ release }) => code(release));
  return paragraph(
    releases.length > 0
      ? `Verifier cost is in verified instructions, on Linux ${releases.join(', ')}.`
      : 'No kernel loaded these programs.',
    `Job ${code(label)}${origin.commit ? ` at ${abbreviated(origin.commit)}` : ''}.`,
    origin.isRelayed ? "The figures are as the pull request's own run reported them." : '',
    runLink(origin.runUrl),
  );
}
