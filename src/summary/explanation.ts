// The top of the engine's explanations: why a kernel refuses a program, and where the verifier's work goes.

import path from 'node:path';

import { type CheckReport, type HotSpot, isBlocking, type Place } from '../model/report';
import { type ExplainedLoad, explainedLoads, notableGrowth, originOf, workChange } from '../model/verifier';
import { counted, fromTo, grouped, relativeChange, signed } from '../support/text';
import { blocks, code, folded, list, paragraph, prose, proseWithCode } from './markdown';
import { names } from './parts';

/** More than these would push the rest of the page off the screen. */
const OPEN_EXPLANATIONS = 3;
const UNIT = 'verified instruction';

/** What fails the gate comes first, then what the headline warns of. The others are folded. */
export function explanationSection(check: CheckReport, maxBytes: number): string {
  const keyOf = (object?: string | null, name?: string | null): string => JSON.stringify([object, name]);
  const failing = new Set(check.findings.filter(isBlocking).map(({ object, program }) => keyOf(object, program)));
  const grown = new Set(notableGrowth(check).map(({ program }) => keyOf(program.object, program.name)));
  const urgency = ({ program: { object, name, change }, load }: ExplainedLoad): number => {
    if (failing.has(keyOf(object, name))) return 2;
    return Number(
      grown.has(keyOf(object, name)) || load.undecided === true || (!load.loaded && change !== 'unchanged'),
    );
  };
  const all = explainedLoads(check).sort((a, b) => urgency(b) - urgency(a));
  const open = all.filter(urgency).slice(0, OPEN_EXPLANATIONS);
  const rest = all.slice(open.length);
  const shown = list(open.map(explanationItem), rest.length > 0 ? (maxBytes * 2) / 3 : maxBytes);
  const title = counted(rest.length, open.length > 0 ? 'more explanation' : 'explanation');
  return blocks(shown, folded(title, list(rest.map(explanationItem), maxBytes - Buffer.byteLength(shown))));
}

function explanationItem(explained: ExplainedLoad): string {
  const { cause, refused_at, advice, lacks_source, hot_spots = [] } = explained.explanation;
  const origin = originOf(explained.explanation);
  const topOfEachKind = hot_spots
    .filter((spot) => spot.kind !== 'function' || spot.function !== explained.program.name)
    .filter((spot, at, spots) => spots.findIndex(({ kind }) => kind === spot.kind) === at);
  const details = [
    cause && `**Cause:** ${proseWithCode(cause)}`,
    refused_at && `**Refused at** ${placeText(refused_at)}`,
    origin && `**Goes back to** ${placeText(origin)}`,
    advice && `**Change:** ${proseWithCode(advice)}`,
    ...topOfEachKind.map(hotSpotText),
    lacks_source && 'Compile with `-g` to get source lines.',
  ];
  return [heading(explained), ...details.filter(Boolean)].join('\n  - ');
}

function heading({ program, load, kernels }: ExplainedLoad): string {
  const subject = `**${code(program.name)}**`;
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
  const place = file && line ? code(`${path.posix.basename(file)}:${line}`) : `instruction ${slot ?? '?'}`;
  return `${place}${within ? ` in ${code(within)}` : ''}${text ? `: ${code(text)}` : ''}`;
}

function hotSpotText(spot: HotSpot): string {
  const { kind, instructions, base_instructions: before } = spot;
  const change = typeof before === 'number' ? ` (${signed(instructions - before)})` : '';
  const subject = kind === 'function' && spot.function ? code(spot.function) : `at ${placeText(spot)}`;
  return `${grouped(instructions)}${change} for the ${prose(kind)} ${subject}`;
}
