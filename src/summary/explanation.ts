// The top of the engine's explanations: why a kernel refuses a program, and where the verifier's work goes.

import { programKey } from '../model/program-key';
import {
  type CheckReport,
  type Finding,
  type HotSpot,
  isBlocking,
  isKnown,
  isRefusal,
  type Place,
} from '../model/report';
import { addedWork, type ExplainedLoad, explainedLoads, notableGrowth, originOf, workChange } from '../model/verifier';
import { firstOfEach } from '../support/lists';
import { counted, fromTo, grouped, relativeChange, signed } from '../support/text';
import { blocks, code, folded, list, paragraph, prose, proseWithCode } from './markdown';
import { lineLabel, names, programLabel } from './parts';

/** More than these would push the rest of the page off the screen. */
export const OPEN_EXPLANATIONS = 3;
const UNIT = 'verified instruction';
const SHOWN_HOT_SPOTS = 3;

/** What fails the gate comes first, then what the headline warns of, then by the work that was added. */
function ranked(check: CheckReport): (ExplainedLoad & { urgency: number })[] {
  const failing = new Set(check.findings.filter(isBlocking).map(programKey));
  const grown = new Set(notableGrowth(check).map(({ program }) => programKey(program)));
  const urgencyOf = ({ program, load }: ExplainedLoad): number => {
    if (failing.has(programKey(program))) return load.loaded ? 2 : 3;
    return Number(
      grown.has(programKey(program)) || load.undecided === true || (!load.loaded && program.change !== 'unchanged'),
    );
  };
  const added = (each: ExplainedLoad): number => (each.load.loaded ? addedWork(each) : Number.MAX_SAFE_INTEGER);
  return explainedLoads(check)
    .map((each) => ({ ...each, urgency: urgencyOf(each) }))
    .sort((a, b) => b.urgency - a.urgency || added(b) - added(a));
}

/** All explanations. Those that are not urgent are folded. */
export function explanationSection(check: CheckReport, maxBytes: number): string {
  const all = ranked(check);
  const items = all.map((each) => explanationItem(check, each));
  const open = items.splice(0, Math.min(all.filter(({ urgency }) => urgency > 0).length, OPEN_EXPLANATIONS));
  const shown = list(open, items.length > 0 ? (maxBytes * 2) / 3 : maxBytes);
  const title = counted(items.length, open.length > 0 ? 'more explanation' : 'explanation');
  return blocks(shown, folded(title, list(items, maxBytes - Buffer.byteLength(shown))));
}

/** With how many other programs fail for the same cause on the same line, as through a shared header. */
type SharedExplanation = ExplainedLoad & { others?: number };

/** The explanations of these programs, the most urgent first, without those of refusals that are no news. */
export function newExplanations(
  check: CheckReport,
  programs: { object: string; name: string; findings: Finding[] }[],
): SharedExplanation[] {
  const findings = new Map(programs.map((each) => [programKey(each), each.findings]));
  const news = ranked(check).filter(({ program, load }) => {
    const refusals = findings.get(programKey(program))?.filter(isRefusal);
    if (!refusals) return false;
    return load.loaded || load.undecided === true || refusals.length === 0 || !refusals.every(isKnown);
  });
  const distinct = new Map<unknown, SharedExplanation>();
  for (const each of news) {
    const { cause, refused_at: at } = each.explanation;
    const { configuration, rodata } = each.load;
    const key = at?.line ? JSON.stringify([cause, at.file, at.line, each.kernels, configuration, rodata]) : each;
    const first = distinct.get(key);
    if (!first) distinct.set(key, each);
    else if (first.program !== each.program) first.others = (first.others ?? 0) + 1;
  }
  return [...distinct.values()];
}

export function explanationItem(check: CheckReport, explained: SharedExplanation): string {
  const { cause, refused_at, advice, lacks_source } = explained.explanation;
  const origin = originOf(explained.explanation);
  const details = [
    cause && `**Cause:** ${proseWithCode(cause)}`,
    refused_at && `**Refused at** ${placeText(refused_at)}`,
    origin && `**Goes back to** ${placeText(origin)}`,
    advice && `**Change:** ${proseWithCode(advice)}`,
    ...topHotSpots(explained).map(hotSpotText),
    explained.others && `The same goes for ${counted(explained.others, 'other program')}.`,
    lacks_source && 'Compile with `-g` to get source lines.',
  ];
  return [heading(check, explained), ...details.filter(Boolean)].join('\n  - ');
}

/** The places that add the most work, each once. Where none adds any, or no base tells, the costliest of each kind. */
function topHotSpots({ program, explanation: { hot_spots = [] } }: ExplainedLoad): HotSpot[] {
  const added = (spot: HotSpot): number => spot.instructions - (spot.base_instructions ?? spot.instructions);
  const spots = hot_spots
    .map((spot) => (spot.function === program.name ? { ...spot, function: undefined } : spot))
    .filter((spot) => spot.kind !== 'function' || spot.function);
  const byAdded = (a: HotSpot, b: HotSpot): number => added(b) - added(a);
  const grown = firstOfEach(spots.filter((spot) => added(spot) > 0).sort(byAdded), (spot) =>
    spot.kind === 'function' ? hotSpotText(spot) : placeText(spot),
  );
  if (grown.length === 0) return firstOfEach(spots, ({ kind }) => kind);
  // Every branch before new code multiplies it, so by their figures alone those would hide the new lines.
  const newLine = grown.filter(({ kind }) => kind === 'line').slice(0, 1);
  return [...new Set([...newLine, ...grown])].slice(0, SHOWN_HOT_SPOTS).sort(byAdded);
}

function heading(check: CheckReport, { program, load, kernels }: ExplainedLoad): string {
  const subject = `**${programLabel(check, program)}**`;
  const setting = paragraph(
    `on ${names(kernels)}`,
    load.configuration === 'default' ? '' : `under ${code(load.configuration)}`,
    load.rodata ? `with ${code(`.rodata ${load.rodata}`)}` : '',
  );
  if (load.undecided) return `${subject} is undecided ${setting}`;
  if (!load.loaded) {
    const heldBack = load.rodata ? [] : [...new Set(Object.values(program.holds_back ?? {}).flat())];
    return `${subject} does not load ${setting}${heldBack.length > 0 ? `, and holds back ${names(heldBack)}` : ''}`;
  }
  const change = workChange(program, load);
  if (!change || change.before === change.after)
    return `${subject} takes ${counted(load.verified_instructions ?? 0, UNIT)} ${setting}`;
  const { before, after } = change;
  return `${subject} takes ${fromTo(before, after, UNIT)} (${relativeChange(before, after)}) ${setting}`;
}

/** An object without source lines gives the instruction. */
function placeText({ file, line, function: within, slot, text }: Place): string {
  const place = file && line ? lineLabel({ file, line }) : `instruction ${slot ?? '?'}`;
  return `${place}${within ? ` in ${code(within)}` : ''}${text ? `: ${code(text)}` : ''}`;
}

function hotSpotText(spot: HotSpot): string {
  const { kind, instructions, base_instructions: before } = spot;
  const added = instructions - (before ?? instructions);
  const subject = kind === 'function' && spot.function ? code(spot.function) : `at ${placeText(spot)}`;
  return `${added > 0 ? `**${signed(added)}**` : grouped(instructions)} for the ${prose(kind)} ${subject}`;
}
