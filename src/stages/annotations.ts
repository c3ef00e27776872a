// Findings and growth, at the source lines that they are about.

import path from 'node:path';

import * as core from '@actions/core';

import {
  type CheckedProgram,
  type CheckReport,
  type Explanation,
  type Finding,
  isBlocking,
  type Place,
  programsOf,
} from '../model/report';
import { type ExplainedLoad, explainedLoads, originOf } from '../model/verifier';
import { counted, printable, shortened } from '../support/text';
import { isEnforced } from './gate';
import type { Step } from './step';

/** GitHub shows ten of each level for a step, and the Action needs some for itself. */
const PER_LEVEL = 8;
const MAX_LENGTH = 1000;

interface Note {
  message: string;
  source?: { file: string; line: number };
}

export async function annotate({ inputs, checkout }: Step, report: CheckReport): Promise<void> {
  const programs = programsOf(report.objects);
  const noteOn = (finding: Finding): Note => {
    const { object, program, message, origin } = finding;
    const found = programs.find((each) => each.object === object && each.name === program);
    const [, file, line] = /^(.+):(\d+)$/.exec(origin ?? '') ?? [];
    const { cause, advice, refused_at, hot_spots } = (found && explanationOf(finding, found)) ?? {};
    const text = [program, message].filter(Boolean).join(': ') + (origin ? ` (${origin})` : '');
    return {
      message: [text, cause && `Cause: ${cause}`, advice && `Change: ${advice}`].filter(Boolean).join(' | '),
      source:
        [refused_at, ...(hot_spots ?? [])].map(sourceOf).find(Boolean) ??
        found?.growth[0] ??
        found?.source ??
        (file ? { file, line: Number(line) } : undefined),
    };
  };
  const isError = (finding: Finding): boolean => isEnforced(inputs) && isBlocking(finding);
  const errors = report.findings.filter(isError);
  const warnings = report.findings.filter((finding) => finding.level !== 'note' && !isError(finding));
  const growth = programs
    .filter(({ slots, base }) => base && slots > base.slots)
    .flatMap(({ name, growth }) => growth.map((source) => ({ name, source, gain: source.slots - source.base_slots })))
    .sort((a, b) => b.gain - a.gain)
    .map(({ name, source, gain }) => ({ message: `This line adds ${counted(gain, 'slot')} to ${name}`, source }));
  const notices = [...explainedLoads(report).flatMap(verifierNotes), ...growth];
  if (errors.length + warnings.length + notices.length === 0) return;

  const tracked = [...((await checkout?.files())?.keys() ?? [])];
  const emit = (level: typeof core.error, notes: Note[]): void => {
    for (const { message, source } of notes) {
      const file = source && trackedPath(source.file, tracked);
      level(shortened(printable(message), MAX_LENGTH), {
        title: 'bpftrim',
        ...(file && { file, startLine: source.line }),
      });
    }
  };
  emit(core.error, errors.slice(0, PER_LEVEL).map(noteOn));
  emit(core.warning, warnings.slice(0, PER_LEVEL).map(noteOn));
  emit(core.notice, notices.slice(0, PER_LEVEL));
}

function sourceOf(place: Place | null | undefined): Note['source'] {
  return place?.file && place.line ? { file: place.file, line: place.line } : undefined;
}

/** That of the load which the finding is about. */
function explanationOf(finding: Finding, { kernels, rodata_loads }: CheckedProgram): Explanation | null | undefined {
  return [...kernels, ...rodata_loads].find(
    ({ kernel, configuration, rodata }) =>
      kernel === finding.kernel && configuration === finding.configuration && rodata === finding.rodata,
  )?.explanation;
}

/** The line that a refusal goes back to, and the one that adds most to the verifier's work. */
function verifierNotes({ program: { name }, load: { kernel }, explanation }: ExplainedLoad): Note[] {
  const [grown] = (explanation.hot_spots ?? [])
    .map((spot) => ({ ...spot, added: spot.instructions - (spot.base_instructions ?? spot.instructions) }))
    .filter((spot) => spot.kind !== 'function' && spot.added > 0 && sourceOf(spot))
    .sort((a, b) => b.added - a.added);
  const notes = [
    {
      message: `The refusal of ${name} on ${kernel} goes back to this line`,
      source: sourceOf(originOf(explanation)),
    },
  ];
  if (grown) {
    const message = `This ${grown.kind} adds ${counted(grown.added, 'verified instruction')} to ${name} on ${kernel}`;
    notes.push({ message, source: sourceOf(grown) });
  }
  return notes.filter(({ source }) => source);
}

/** The compiler names a file from its own working directory, which may be any folder and on any machine. */
function trackedPath(file: string, tracked: string[]): string | undefined {
  const name = path.posix.normalize(file).replace(/^(\.\.\/)+/, '');
  const above = tracked.filter((each) => `/${name}`.endsWith(`/${each}`)).sort((a, b) => b.length - a.length);
  const below = tracked.filter((each) => each.endsWith(`/${name}`));
  return above[0] ?? (below.length === 1 ? below[0] : undefined);
}
