// Why to merge the bot's pull request: its title and first lines. Both go by what matters most to a maintainer, which is
// a program that now loads, then the verifier's headroom, then run time, and then size. Neither keeps quiet about a loss.

import { isForVerifier, type LoadPair, rescues, totalWork } from '../model/gains';
import { headroom, tightest, VERIFIER_LIMIT } from '../model/headroom';
import type { Comparison, Offer } from '../model/offer';
import { programCount } from '../model/program-key';
import { isRejected } from '../model/report';
import { type Change, speedOf } from '../model/speed';
import { counted, fromTo, grouped, percentage, relativeChange, shortened } from '../support/text';
import { code, paragraph } from './markdown';
import { loadsText } from './optimize';

/** GitHub refuses a longer one. */
const MAX_TITLE_LENGTH = 256;
/** Headroom that moves by fewer percentage points is no news for a title. */
const NOTABLE_POINTS = 1;
/** A title and a commit message have no code spans, so they take only a name in which GitHub finds no reference. */
const PLAIN_NAME = /^\w[\w.]{0,39}$/;

/** `template` is the workflow's own title, if it gives one. */
export function offerTitle(offer: Offer, comparison: Comparison, template = ''): string {
  const gains = gainsInWords(offer, comparison);
  const title = template ? template.split('{gains}').join(gains) : gains.charAt(0).toUpperCase() + gains.slice(1);
  return shortened(title, MAX_TITLE_LENGTH);
}

function gainsInWords({ report, changedKinds }: Offer, { loads, timings, slots }: Comparison): string {
  const { calls, ...speed } = speedOf(timings);
  // A title has no room to qualify an estimate.
  const time = speed.isEstimate ? { before: 0, after: 0 } : speed.time;
  const room = headroomChange(loads);
  const points = room ? room.after - room.before : 0;
  const foremost = [
    rescueClause(rescues(loads)),
    room && points >= NOTABLE_POINTS
      ? `raise the verifier headroom from ${percent(room.before)} to ${percent(room.after)}`
      : '',
  ].filter(Boolean);
  const faster = fall(time, 'faster');
  const qualities = [
    isForVerifier(report) && points < NOTABLE_POINTS ? fall(totalWork(loads), 'cheaper to verify') : '',
    faster,
    fall(slots, 'smaller'),
  ].filter(Boolean);
  const subject = foremost.length > 0 || changedKinds.length > 0 ? 'the code' : 'the BPF programs';
  const fewerCalls = faster ? '' : fall(calls, 'fewer helper calls');
  const gains = [
    ...foremost,
    changedKinds.length > 0 ? `update the BPF ${changedKinds.map((kind) => `${kind}s`).join(' and ')}` : '',
    fewerCalls && foremost.length < 2 ? `make ${subject} run with ${fewerCalls}` : '',
    qualities.length > 0 && !fewerCalls && foremost.length < 2
      ? `make ${subject} ${qualities.slice(0, 2).join(' and ')}`
      : '',
  ].filter(Boolean);
  const losses = [
    points <= -NOTABLE_POINTS ? 'less verifier headroom' : '',
    rise(time, 'slower'),
    rise(slots, 'larger'),
  ].filter(Boolean);
  const text = gains.join(', and ') || 'update the optimized BPF objects';
  return losses.length > 0 ? `${text} (but ${losses.join(', ')})` : text;
}

function rescueClause(rescued: LoadPair[]): string {
  const [first] = rescued;
  if (!first) return '';
  const programs = programCount(rescued);
  const what = programs === 1 && PLAIN_NAME.test(first.name) ? first.name : counted(programs, 'refused BPF program');
  const namesKernel = rescued.every(({ kernel }) => kernel === first.kernel) && /^\d[\d.]*$/.test(first.kernel);
  return `make ${what} load${namesKernel ? ` on Linux ${first.kernel}` : ''}`;
}

/** The items of a list. */
export function reasonLines(offer: Offer, comparison: Comparison): string[] {
  const { loads, slots } = comparison;
  const listed = (some: LoadPair[]): string => (some.length > 0 ? `${loadsText(some)}.` : '');
  const refused = loads.filter(({ after }) => isRejected(after));
  const unseen = loads.filter(({ after }) => !after.loaded && !isRejected(after));
  const size = slots.before === slots.after ? `still ${counted(slots.after, 'slot')}` : changeOf(slots, 'slot');
  const lines: [label: string, text: string][] = [
    ['Now loads', listed(rescues(loads))],
    ['Verifier headroom', headroomText(loads)],
    ['Run time', timeText(offer, comparison)],
    ['Size', `${size}.`],
    ['Worse', losses(comparison)],
    ['Does not load', listed(refused)],
    ['No verdict', listed(unseen)],
  ];
  return lines.filter(([, text]) => text).map(([label, text]) => `**${label}:** ${text}`);
}

/** Nothing if the tightest load is a new one, which has no figure to compare with. */
function headroomChange(loads: LoadPair[]): Change | undefined {
  const [before, after] = [tightest(loads, (each) => each.before), tightest(loads, (each) => each.after)];
  if (!before || !after?.entry.before.loaded) return undefined;
  return { before: headroom(before.verified), after: headroom(after.verified) };
}

function headroomText(loads: LoadPair[]): string {
  const [before, after] = [tightest(loads, (each) => each.before), tightest(loads, (each) => each.after)];
  if (!after) return '';
  const room = headroomChange(loads);
  const earlier = room && room.before !== room.after ? `${percent(room.before)} → ` : '';
  const was = room && before?.entry === after.entry ? before.verified : after.verified;
  const work = was === after.verified ? counted(was, WORK) : changeOf({ before: was, after: after.verified }, WORK);
  const total = totalWork(loads);
  return paragraph(
    `${earlier}${percent(headroom(after.verified))} of the limit of ${grouped(VERIFIER_LIMIT)} is left.`,
    `Closest to it is ${placeOf(after.entry)}, with ${work}.`,
    room && before && before.entry !== after.entry
      ? `Before, that was ${placeOf(before.entry)}, with ${grouped(before.verified)}.`
      : '',
    loads.length > 1 && total.before !== total.after ? `All loads together take ${changeOf(total)}.` : '',
  );
}

const WORK = 'verified instruction';

function timeText({ specializations }: Offer, { timings }: Comparison): string {
  const { time, isEstimate, calls } = speedOf(timings);
  const summed = timings.length > 1 ? `, summed over ${counted(timings.length, 'timing')}` : '';
  const figures = `${time.before.toFixed(1)} → ${time.after.toFixed(1)}&nbsp;ns per run (${relativeChange(time.before, time.after)})${summed}.`;
  const helpers = calls.before === calls.after ? '' : `Helper calls per run: ${changeOf(calls)}.`;
  if (!isEstimate) return paragraph(time.before === time.after ? 'no change beyond the noise.' : figures, helpers);
  if (time.before !== time.after)
    return paragraph(
      `no gain was measured. The cost profile estimates ${relativeChange(time.before, time.after)}.`,
      helpers,
    );
  // Specializations are timed in their own table.
  return paragraph(specializations.length > 0 && !helpers ? '' : 'not measured.', helpers);
}

/** What a total could hide: for each figure, how many programs lose in it, and the one that loses most. */
function losses({ loads, timings }: Comparison): string {
  const figure = (key: 'verified_instructions' | 'jit_bytes'): Loss[] =>
    loads
      .filter(({ before, after }) => before.loaded && after.loaded && before[key] && after[key])
      .map((each) => ({ ...each, place: placeOf(each), before: each.before[key] ?? 0, after: each.after[key] ?? 0 }));
  const slower = timings
    .filter(({ verdict }) => verdict === 'slower')
    .map(({ name, workload, nanoseconds_before: before, nanoseconds_after: after }) => ({
      name,
      place: workload ? `${code(name)} under ${code(workload)}` : code(name),
      before: Math.round(10 * (before ?? 0)) / 10,
      after: Math.round(10 * (after ?? 0)) / 10,
    }));
  return paragraph(
    worstLoss(figure('verified_instructions'), WORK),
    worstLoss(slower, 'nanosecond'),
    worstLoss(figure('jit_bytes'), 'JIT byte'),
  );
}

interface Loss extends Change {
  object?: string;
  name: string;
  place: string;
}

function worstLoss(changes: Loss[], unit: string): string {
  const grown = changes.filter(({ before, after }) => after > before);
  const [worst] = grown.sort((a, b) => b.after - b.before - (a.after - a.before));
  if (!worst) return '';
  const programs = programCount(grown);
  return `${worst.place} takes ${changeOf(worst, unit)}${programs > 1 ? `, the most of ${grouped(programs)} programs that take more` : ''}.`;
}

function placeOf({ name, kernel, configuration }: LoadPair): string {
  return `${code(name)} on ${code(kernel)}${configuration === 'default' ? '' : ` under ${code(configuration)}`}`;
}

/** "1,200 → 1,100 slots (−8.3%)". */
function changeOf({ before, after }: Change, unit?: string): string {
  const share = relativeChange(before, after);
  return `${unit ? fromTo(before, after, unit) : `${grouped(before)} → ${grouped(after)}`}${share && ` (${share})`}`;
}

/** Nothing for a gain that only rounding would make 0.1%. */
function fall({ before, after }: Change, word: string): string {
  return after < before * 0.999 ? `${percentage(before - after, before)} ${word}` : '';
}

function rise({ before, after }: Change, word: string): string {
  return after > before && before > 0 ? `${percentage(after - before, before)} ${word}` : '';
}

function percent(value: number): string {
  return `${value.toFixed(1)}%`;
}
