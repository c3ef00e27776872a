// How to get and to check the result in the bot's pull request.

import path from 'node:path';

import type { DeclaredResult, Offer, OfferedObject } from '../model/offer';
import { sha256 } from '../support/digest';
import { asOperand } from '../support/files';
import { counted } from '../support/text';
import { blocks, code, type Column, folded, page, paragraph, shellBlock, table } from './markdown';
import { manualLink } from './parts';

/** Where the commands put the branch, beside the checkout that builds the originals. */
const WORKTREE = '../bpftrim-offer';
/** More commands than these are folded. */
const SHOWN_COMMANDS = 3;

export interface OfferOrigin {
  branch: string;
  /** The one that the objects were built from. */
  commit: string;
  runUrl: string;
}

/** What each call of `apply` or `verify` takes and gives. Declared results come first, since an object may be replaced. */
function resultsOf({ objects, fusions, specializations }: Offer): { inputs: string[]; path: string }[] {
  return [
    ...fusions,
    ...specializations,
    ...objects.map(({ compiledPath, resultPath }) => ({ inputs: [compiledPath], path: resultPath })),
  ];
}

export function usage(offer: Offer, maxBytes: number): string {
  const { objects, fusions, specializations, holdsObjects, rewritePath } = offer;
  const isReplaced = ({ compiledPath, resultPath }: OfferedObject): boolean => compiledPath === resultPath;
  const replaced = holdsObjects ? objects.filter(isReplaced).length : 0;
  const added = holdsObjects ? objects.length - replaced + fusions.length + specializations.length : 0;
  const commands = resultsOf(offer).map((result) => apply(result.inputs, rewritePath, result.path));
  const block = shellBlock(commands, maxBytes - 700);
  return blocks(
    '### Make the build use it',
    paragraph(
      replaced > 0 ? `This replaces ${counted(replaced, 'object')} that git tracks.` : '',
      added > 0 ? `This puts ${counted(added, 'object')} under ${code(path.dirname(rewritePath))}.` : '',
      holdsObjects ? '' : 'This holds only the rewrite file.',
      'To get the same bytes from your build, run this after the compiler. It needs no search, kernel or network, and',
      `leaves as compiled what has changed since${fusions.length > 0 ? ', or fuses it anew' : ''}. ${manualLink('builds.md')} has recipes for Make, bpf2go and \`build.rs\`.`,
    ),
    commands.length > SHOWN_COMMANDS ? folded(counted(commands.length, 'command'), block) : block,
  );
}

export function verification(offer: Offer, origin: OfferOrigin, maxBytes: number): string {
  const { holdsObjects, rewritePath } = offer;
  const rewrites = `${WORKTREE}/${rewritePath}`;
  const commands = resultsOf(offer).flatMap(({ inputs, path: resultPath }) => {
    const result = `${WORKTREE}/${resultPath}`;
    const verify = `bpftrim verify ${inputs.map(shellWord).join(' ')} ${shellWord(result)} --rewrites ${shellWord(rewrites)}`;
    return holdsObjects ? [verify] : [apply(inputs, rewrites, result), verify];
  });
  const fetch = `git fetch origin ${origin.branch} && git worktree add --detach ${WORKTREE} FETCH_HEAD`;
  const hashes = (results: DeclaredResult[], title: string, room: number): string =>
    table(
      resultColumns(title),
      results.flatMap(({ files }) => files),
      room,
    );
  const parts: Parameters<typeof page>[0] = [
    [() => `Build the objects at ${origin.commit}, and then prove each step again:`],
    [(room) => shellBlock([fetch, ...commands], room), 3],
    [(room) => table(HASH_COLUMNS, offer.objects, room), 2],
    [(room) => hashes(offer.fusions, 'SHA-256 as fused', room), 1],
    [(room) => hashes(offer.specializations, 'SHA-256 as specialized', room), 1],
  ];
  return folded('Check it yourself', page(parts, maxBytes));
}

const HASH_COLUMNS: Column<OfferedObject>[] = [
  { title: 'Object', cell: ({ compiledPath }) => code(compiledPath) },
  { title: 'SHA-256 as compiled', cell: ({ compiledHash }) => code(compiledHash) },
  { title: 'SHA-256 as optimized', cell: ({ resultHash }) => code(resultHash) },
];

function resultColumns(title: string): Column<DeclaredResult['files'][number]>[] {
  return [
    { title: 'File', cell: (file) => code(file.path) },
    { title, cell: ({ content }) => code(sha256(content)) },
  ];
}

function apply(inputs: string[], rewrites: string, output: string): string {
  return `bpftrim apply ${inputs.map(shellWord).join(' ')} --rewrites ${shellWord(rewrites)} -o ${shellWord(output)}`;
}

function shellWord(file: string): string {
  const word = asOperand(file);
  return /^[\w./+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
