// GitHub-flavoured Markdown that is safe to fill with text from a pull request's author.
//
// Such text goes into code spans. Backslashes would stop markup as well, but GitHub finds mentions, issue numbers and
// addresses in the rendered text, and leaves only code alone.

import { grouped, printable, shortened } from '../support/text';
import { hasArtifacts } from '../workflow/server';

const MAX_NAME_LENGTH = 120;
const MAX_PROSE_LENGTH = 500;
const MAX_LINE_LENGTH = 1000;

/** A word or a number with its punctuation, which neither Markdown nor GitHub reads anything into. */
const PLAIN_WORD = /^\(?([A-Za-z0-9]+(['-][A-Za-z]+)*|\+?\d+([.,]\d+)*%?)[.,:;)]*$/;

/** A name, shown as it is, except that a backquote becomes an apostrophe. */
export function code(name: string): string {
  return `\`${shortened(printable(name), MAX_NAME_LENGTH).replaceAll('`', "'").trim() || ' '}\``;
}

/** A sentence in which every word but the plain ones is code. */
export function prose(sentence: string): string {
  const words = shortened(printable(sentence), MAX_PROSE_LENGTH).split(' ').filter(Boolean);
  return words.map((word) => (PLAIN_WORD.test(word) ? word : code(word))).join(' ');
}

/** The same for sentences that have code between backquotes already. */
export function proseWithCode(sentences: string): string {
  const parts = shortened(sentences, MAX_LINE_LENGTH).split(/`([^`]+)`([.,:;]?)(?= |$)/);
  const pieces: string[] = [];
  for (let at = 0; at < parts.length; at += 3) {
    const [words = '', quoted, mark = ''] = parts.slice(at, at + 3);
    pieces.push(prose(words), quoted ? code(quoted) + mark : '');
  }
  return paragraph(...pieces);
}

export function alert(kind: 'NOTE' | 'WARNING' | 'CAUTION', markdown: string): string {
  return `> [!${kind}]\n> ${markdown}`;
}

/** Joins blocks, leaving out the empty ones. */
export function blocks(...parts: string[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Joins sentences, leaving out the empty ones. */
export function paragraph(...sentences: string[]): string {
  return sentences.filter(Boolean).join(' ');
}

/** A section that opens on a click, or nothing if it would be empty. `title` must be the Action's own text. */
export function folded(title: string, markdown: string): string {
  return markdown && blocks(`<details><summary>${title}</summary>`, markdown, '</details>');
}

export interface Column<Row> {
  title: string;
  numeric?: boolean;
  cell: (row: Row) => string;
}

/** A table of as many rows as fit into `maxBytes`, or nothing if there are none. */
export function table<Row>(columns: Column<Row>[], rows: Row[], maxBytes: number): string {
  const head = [columns.map(({ title }) => title), columns.map(({ numeric }) => (numeric ? '--:' : ':--'))];
  const body = rows.map((row) => columns.map(({ cell }) => cell(row)));
  return fitted(head.map(tableLine), body.map(tableLine), maxBytes);
}

/** A list of as many items as fit into `maxBytes`, or nothing if there are none. */
export function list(items: string[], maxBytes: number): string {
  const lines = items.map((item) => `- ${item}`);
  return fitted([], lines, maxBytes);
}

/** A block of code with as many lines as fit into `maxBytes`, or nothing if there are none. */
export function fenced(language: string, lines: string[], maxBytes: number): string {
  // Only a run of backquotes could end the block.
  const safe = lines.map((line) => shortened(printable(line), MAX_LINE_LENGTH).replace(/`{3,}/g, "'''"));
  return fitted([`\`\`\`${language}`], safe, maxBytes, ['```']);
}

/**
 * Commands to paste, each whole or not at all: a cut, or a changed backquote, could undo their quoting. Each starts with
 * a program's name, so none can end the block.
 */
export function shellBlock(commands: string[], maxBytes: number): string {
  return fitted(['```sh'], commands.map(printable), maxBytes, ['```']);
}

/** Makes one part of a page, in at most so many bytes. */
type Section = (maxBytes: number) => string;

/**
 * Joins sections into at most `maxBytes`. Each may take its weight's share of what those before it have left, and one
 * without a weight is short and takes what it needs.
 */
export function page(sections: [section: Section, weight?: number][], maxBytes: number): string {
  const MARGIN = 200;
  const short = sections.map(([section, weight]) => (weight ? '' : section(maxBytes)));
  let room = maxBytes - Buffer.byteLength(blocks(...short));
  let weights = sections.reduce((sum, [, weight = 0]) => sum + weight, 0);
  const parts = sections.map(([section, weight], index) => {
    if (!weight) return short[index] ?? '';
    const part = section(Math.floor((room * weight) / weights) - MARGIN);
    weights -= weight;
    if (Buffer.byteLength(part) + 2 > room) return '';
    room -= Buffer.byteLength(part) + 2;
    return part;
  });
  return blocks(...parts);
}

function tableLine(cells: string[]): string {
  // A bar ends a cell even inside code. Parsers disagree on one after two backslashes, so those are kept apart.
  return `| ${cells.map((cell) => cell.replaceAll('\\|', '\\ |').replaceAll('|', '\\|')).join(' | ')} |`;
}

function fitted(head: string[], body: string[], maxBytes: number, foot: string[] = []): string {
  const rest = (count: number): string =>
    `…and ${grouped(count)} more${hasArtifacts() ? " in the run's artifact" : ''}.`;
  let room = maxBytes - Buffer.byteLength(blocks([...head, ...foot].join('\n'), rest(body.length)));
  const shown: string[] = [];
  for (const line of body) {
    room -= Buffer.byteLength(line) + 2;
    if (room < 0) break;
    shown.push(line);
  }
  const lines = shown.length > 0 ? [...head, ...shown, ...foot] : [];
  return blocks(lines.join('\n'), shown.length < body.length ? rest(body.length - shown.length) : '');
}
