// Findings and growth, at the source lines that they are about.

import path from 'node:path';

import * as core from '@actions/core';

import { type CheckReport, type Finding, isBlocking, programsOf } from '../model/report';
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
  const noteOn = ({ object, program, message, origin }: Finding): Note => {
    const found = programs.find((each) => each.object === object && each.name === program);
    const [, file, line] = /^(.+):(\d+)$/.exec(origin ?? '') ?? [];
    return {
      message: [program, message].filter(Boolean).join(': ') + (origin ? ` (${origin})` : ''),
      source: found?.growth[0] ?? found?.source ?? (file ? { file, line: Number(line) } : undefined),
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
  if (errors.length + warnings.length + growth.length === 0) return;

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
  emit(core.notice, growth.slice(0, PER_LEVEL));
}

/** The compiler names a file from its own working directory, which may be any folder and on any machine. */
function trackedPath(file: string, tracked: string[]): string | undefined {
  const name = path.posix.normalize(file).replace(/^(\.\.\/)+/, '');
  const above = tracked.filter((each) => `/${name}`.endsWith(`/${each}`)).sort((a, b) => b.length - a.length);
  const below = tracked.filter((each) => each.endsWith(`/${name}`));
  return above[0] ?? (below.length === 1 ? below[0] : undefined);
}
