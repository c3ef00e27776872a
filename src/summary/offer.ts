// The text of the bot's pull request. Another section is another line in `offerPage`.

import path from 'node:path';

import type { DeclaredResult, Offer, OfferedObject } from '../model/offer';
import { isChanged, programsOf, totalSlots } from '../model/report';
import { isForLatency } from '../model/speed';
import { sha256 } from '../support/digest';
import { asOperand } from '../support/files';
import { counted, grouped } from '../support/text';
import { fusionSection } from './fusion';
import { blocks, code, type Column, folded, list, page, paragraph, shellBlock, table } from './markdown';
import { gainsTable, gainText, optimizeVerdict, rescuedCount, rescueNote } from './optimize';
import { assemblySection, assumptionsOf, footer, kernelNote, LOAD_FIGURES, manualLink, runLink } from './parts';
import { specializationSection } from './specialization';
import { speedTable } from './speed';

/** Where the commands put the branch, beside the checkout that builds the originals. */
const WORKTREE = '../bpftrim-offer';

interface OfferOrigin {
  branch: string;
  /** The one that the objects were built from. */
  commit: string;
  runUrl: string;
}

export function offerTitle({ report, changedKinds }: Offer): string {
  const [rescued, gain] = [rescuedCount(report), gainText(report)];
  const title = [
    changedKinds.length > 0 ? `update the BPF ${changedKinds.map((kind) => `${kind}s`).join(' and ')}` : '',
    rescued > 0 ? `make ${counted(rescued, 'refused BPF program')} load` : '',
    gain && `make the BPF ${isForLatency(report) ? 'programs' : 'objects'} ${gain}`,
  ]
    .filter(Boolean)
    .join(', and ');
  return title ? title.charAt(0).toUpperCase() + title.slice(1) : 'Update the optimized BPF objects';
}

export function offerMessage(offer: Offer): string {
  const { before, after } = totalSlots(offer.report);
  return `${offerTitle(offer)}\n\nbpftrim takes the objects from ${grouped(before)} to ${counted(after, 'slot')}.\nThe rewrite file holds each step with its proof.`;
}

export function offerPage(offer: Offer, origin: OfferOrigin, maxBytes: number): string {
  const { report } = offer;
  const hashes = (results: DeclaredResult[], title: string, room: number): string =>
    table(
      resultColumns(title),
      results.flatMap(({ files }) => files),
      room,
    );
  return page(
    [
      [() => headline(offer)],
      [() => kernelNote(report)],
      [() => rescueNote(report)],
      [(room) => speedTable(report, room), 3],
      [(room) => gainsTable(report, LOAD_FIGURES.slice(0, 1), room), 4],
      [(room) => fusionSection(offer.reports.fusions, room), 3],
      [(room) => specializationSection(offer.reports.specializations, room), 3],
      [(room) => usage(offer, room), 2],
      [(room) => proofs(offer, room), 2],
      [(room) => verification(offer, origin, room), 2],
      [(room) => folded('SHA-256 of the objects', table(HASH_COLUMNS, offer.objects, room)), 2],
      [(room) => folded('SHA-256 of the fusions', hashes(offer.fusions, 'Fused', room)), 1],
      [(room) => folded('SHA-256 of the specializations', hashes(offer.specializations, 'Specialized', room)), 1],
      [(room) => assemblySection('The steps, with their source lines', offer.diffs, room), 2],
      [() => footer(report, `Made from ${origin.commit}. ${runLink(origin.runUrl)} ${ROLLING}`)],
    ],
    maxBytes,
  );
}

const ROLLING = 'Later pushes update this branch, until someone else commits to it. Closing declines this result.';

function headline({ report, gain, unit, isAddition }: Offer): string {
  const changed = programsOf(report.objects).filter(isChanged).length;
  const news = gain > 0 && isAddition ? ` That is ${counted(gain, unit)} better than the committed rewrite file.` : '';
  return `**${optimizeVerdict(report)}**, in ${counted(changed, 'program')}. Every change is proved equivalent.${news}`;
}

/** What each call of `apply` or `verify` takes and gives. Declared results come first, since an object may be replaced. */
function resultsOf({ objects, fusions, specializations }: Offer): { inputs: string[]; path: string }[] {
  return [
    ...fusions,
    ...specializations,
    ...objects.map(({ compiledPath, resultPath }) => ({ inputs: [compiledPath], path: resultPath })),
  ];
}

function usage(offer: Offer, maxBytes: number): string {
  const { objects, fusions, specializations, holdsObjects, rewritePath } = offer;
  const isReplaced = ({ compiledPath, resultPath }: OfferedObject): boolean => compiledPath === resultPath;
  const replaced = holdsObjects ? objects.filter(isReplaced).length : 0;
  const added = holdsObjects ? objects.length - replaced + fusions.length + specializations.length : 0;
  const commands = resultsOf(offer).map((result) => apply(result.inputs, rewritePath, result.path));
  return blocks(
    '### Make the build use it',
    paragraph(
      replaced > 0 ? `This replaces ${counted(replaced, 'object')} that git tracks.` : '',
      added > 0 ? `This puts ${counted(added, 'object')} under ${code(path.dirname(rewritePath))}.` : '',
      holdsObjects ? '' : 'This holds only the rewrite file.',
      'To get the same bytes from your build, run this after the compiler. It needs no search, kernel or network, and',
      `leaves as compiled what has changed since${fusions.length > 0 ? ', or fuses it anew' : ''}. ${manualLink('builds.md')} has recipes for Make, bpf2go and \`build.rs\`.`,
    ),
    shellBlock(commands, maxBytes - 700),
  );
}

function proofs({ report }: Offer, maxBytes: number): string {
  return blocks(
    '### What is proved',
    'For every input, each changed program returns the same value and has the same effects as the original, provided that:',
    list(assumptionsOf(report), maxBytes - 200),
  );
}

function verification(offer: Offer, origin: OfferOrigin, maxBytes: number): string {
  const { holdsObjects, rewritePath } = offer;
  const rewrites = `${WORKTREE}/${rewritePath}`;
  const commands = resultsOf(offer).flatMap(({ inputs, path: resultPath }) => {
    const result = `${WORKTREE}/${resultPath}`;
    const verify = `bpftrim verify ${inputs.map(shellWord).join(' ')} ${shellWord(result)} --rewrites ${shellWord(rewrites)}`;
    return holdsObjects ? [verify] : [apply(inputs, rewrites, result), verify];
  });
  const fetch = `git fetch origin ${origin.branch} && git worktree add --detach ${WORKTREE} FETCH_HEAD`;
  return blocks(
    '### Check it yourself',
    `Build the objects at ${origin.commit}, and then prove each step again:`,
    shellBlock([fetch, ...commands], maxBytes - 200),
  );
}

const HASH_COLUMNS: Column<OfferedObject>[] = [
  { title: 'Object', cell: ({ compiledPath }) => code(compiledPath) },
  { title: 'As compiled', cell: ({ compiledHash }) => code(compiledHash) },
  { title: 'Optimized', cell: ({ resultHash }) => code(resultHash) },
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
