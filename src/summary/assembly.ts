// The optimizer's steps as one page of HTML, for the artifact. It loads nothing and runs nothing.

import path from 'node:path';

import { programsOf } from '../model/report';
import type { Review } from '../model/review';
import type { AssemblyDiff } from '../model/rewrite-file';
import { counted, fromTo, printable } from '../support/text';

export const ASSEMBLY_FILE = 'bpftrim-steps.html';

const HEAD = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>bpftrim: the optimizer's steps</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
summary { cursor: pointer; padding: .4rem 0 }
table { border-collapse: collapse; margin: .5rem 0 }
th, td { padding: .1rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8884 }
td:first-child { text-align: right }
code, pre { font: 13px/1.5 ui-monospace, monospace }
pre { overflow-x: auto }
pre > * { display: block; padding: 0 .5rem; text-decoration: none }
pre > b { margin-top: .7rem; background: #58f2 }
pre > i { opacity: .75 }
del { background: #f553 }
ins { background: #2b53 }
</style>`;

/** A comment at the head of a group: the slots, the line, the kinds of step, and perhaps the line's text. */
const GAIN = /^# (-?\d+) (.+?:\d+) \((.*?)\)(?:: (.*))?$/;
const STEP = /^@@ (.*?) in (.*) @@$/;

/** Nothing if the optimizer made no step. */
export function assemblyPage(review: Review): string {
  if (review.diffs.length === 0) return '';
  const changed = programsOf(review.check.objects).filter(({ change }) => change === 'changed' || change === 'new');
  const touched = review.diffs.filter((diff) => changed.some((program) => isIn(diff, program)));
  const others = review.diffs.filter((diff) => !touched.includes(diff));
  const part = (title: string, diffs: AssemblyDiff[], isOpen: boolean): string[] =>
    diffs.length > 0 ? [`<h2>${title}</h2>`, ...diffs.map((diff) => groupSection(review, diff, isOpen))] : [];
  return [
    HEAD,
    "<h1>The optimizer's steps</h1>",
    '<p>Each step is proved to keep the behaviour. Programs that share functions are listed together. A slot is 8 bytes of code.</p>',
    ...part('Programs that this change touches', touched, touched.length === 1),
    ...part(touched.length > 0 ? 'Other programs' : 'Programs', others, review.diffs.length === 1),
    '',
  ].join('\n');
}

function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function element(name: string, text: string): string {
  return `<${name}>${escaped(text)}</${name}>`;
}

/** A group has the name of its first program. The others show in the steps. */
function isIn(diff: AssemblyDiff, { object, name }: { object: string; name: string }): boolean {
  return diff.object === object && (diff.group === name || diff.lines.some((line) => line.endsWith(` in ${name} @@`)));
}

function groupSection({ optimize }: Review, diff: AssemblyDiff, isOpen: boolean): string {
  const programs = programsOf(optimize?.objects ?? []).filter((program) => isIn(diff, program));
  const sizes = programs.map(
    (each) => `<b>${element('code', each.name)}</b> (${fromTo(each.slots_before, each.slots_after, 'slot')})`,
  );
  const gains = diff.lines.flatMap((line) => {
    const [, slots, place = '', causes = '', text] = GAIN.exec(line) ?? [];
    return slots ? [{ slots, place, causes, text }] : [];
  });
  const reported = new Map(
    programs
      .flatMap((program) => program.gains ?? [])
      .map(({ file, line, text }) => [`${path.posix.basename(file ?? '')}:${line ?? 0}`, text?.trim() ?? '']),
  );
  // The file quotes only some lines. It keeps its old line numbers while the steps stay, and then the report's do not fit.
  const isCurrent = gains.every(({ place }) => reported.has(place));
  const texts = new Map(isCurrent ? reported : []);
  for (const { place, text } of gains) if (text) texts.set(place, text);

  const rows = gains.map(({ slots, place, causes }) => {
    const cells = [escaped(slots), element('code', place), element('code', texts.get(place) ?? ''), escaped(causes)];
    return `<tr><td>${cells.join('<td>')}`;
  });
  const lines = diff.lines.filter((line) => !GAIN.test(line));
  const steps = counted(lines.filter((line) => STEP.test(line)).length, 'step');
  return [
    `<details${isOpen ? ' open' : ''}>`,
    `<summary>${sizes.join(', ') || element('code', diff.group)} in ${element('code', diff.object)}: ${steps}</summary>`,
    '<details><summary>Slots saved, by source line</summary>',
    '<table><tr><th>Slots<th>Line<th>Source<th>Kinds of step',
    ...rows,
    '</table></details>',
    `<pre>${lines.map((line) => stepLine(line, texts)).join('')}</pre>`,
    '</details>',
  ].join('\n');
}

function stepLine(line: string, texts: Map<string, string>): string {
  const rest = line.slice(2);
  if (STEP.test(line)) return element('b', line.replace(STEP, '$1 in $2'));
  if (line.startsWith('# ')) return element('i', [rest, texts.get(rest)].filter(Boolean).join(': '));
  return element(line.startsWith('- ') ? 'del' : line.startsWith('+ ') ? 'ins' : 'span', line);
}
