// The text of the bot's pull request. Another section is another line in `offerPage`.

import path from 'node:path';

import type { Offer, OfferedObject } from '../offer/contents';
import { isChanged, type OptimizeReport, programsOf, totalSlots } from '../report';
import { counted, grouped, percentage } from '../text';
import { blocks, code, type Column, fenced, folded, list, page, prose, table } from './markdown';
import { gainsTable, optimizeVerdict } from './optimize';
import { assemblySection, footer, kernelNote, LOAD_FIGURES, runLink } from './parts';

/** Where the commands put the branch, beside the checkout that builds the originals. */
const WORKTREE = '../bpftrim-offer';

export interface OfferOrigin {
  branch: string;
  /** The one that the objects were built from. */
  commit: string;
  runUrl: string;
}

export function offerTitle(report: OptimizeReport): string {
  const { before, after } = totalSlots(report);
  return `Make the BPF objects ${percentage(before - after, before)} smaller`;
}

export function offerMessage(report: OptimizeReport): string {
  const { before, after } = totalSlots(report);
  return `${offerTitle(report)}\n\nbpftrim takes them from ${grouped(before)} to ${counted(after, 'slot')}.\nThe rewrite file holds each step with its proof.`;
}

export function offerPage(offer: Offer, origin: OfferOrigin, maxBytes: number): string {
  const { report } = offer;
  const unchecked = 'No kernel checked the result, so a verifier may still refuse it.';
  return page(
    [
      [() => headline(offer)],
      [() => kernelNote(report, unchecked)],
      [(room) => gainsTable(report, LOAD_FIGURES.slice(0, 1), room), 4],
      [(room) => usage(offer, room), 2],
      [(room) => proofs(offer, room), 2],
      [(room) => verification(offer, origin, room), 2],
      [(room) => folded('SHA-256 of the objects', table(HASH_COLUMNS, offer.objects, room)), 2],
      [(room) => assemblySection('The steps, with their source lines', offer.diffs, room), 2],
      [() => footer(report, `Made from ${origin.commit}. ${runLink(origin.runUrl)} ${ROLLING}`)],
    ],
    maxBytes,
  );
}

const ROLLING = 'Later pushes update this branch, until someone else commits to it. Closing declines this result.';

function headline({ report, gain }: Offer): string {
  const { before, after } = totalSlots(report);
  const changed = programsOf(report.objects).filter(isChanged).length;
  const news = gain < before - after ? ` That is ${counted(gain, 'slot')} better than the committed rewrite file.` : '';
  return `**${optimizeVerdict(report)}**, in ${counted(changed, 'program')}. Every change is proved equivalent.${news}`;
}

function usage({ objects, holdsObjects, rewritePath }: Offer, maxBytes: number): string {
  const isReplaced = ({ compiledPath, resultPath }: OfferedObject): boolean => compiledPath === resultPath;
  const replaced = holdsObjects ? objects.filter(isReplaced).length : 0;
  const added = holdsObjects ? objects.length - replaced : 0;
  const commands = objects.map(({ compiledPath, resultPath }) => apply(compiledPath, rewritePath, resultPath));
  return blocks(
    '### Make the build use it',
    [
      replaced > 0 ? `This replaces ${counted(replaced, 'object')} that git tracks.` : '',
      added > 0 ? `This puts ${counted(added, 'object')} under ${code(path.dirname(rewritePath))}.` : '',
      holdsObjects ? '' : 'This holds only the rewrite file.',
      'To get the same bytes from your build, run this after the compiler. It needs no search, kernel or network, and',
      `leaves as compiled what has changed since. ${recipesLink()} has recipes for Make, bpf2go and \`build.rs\`.`,
    ]
      .filter(Boolean)
      .join(' '),
    fenced('sh', commands, maxBytes - 700),
  );
}

function proofs({ report }: Offer, maxBytes: number): string {
  return blocks(
    '### What is proved',
    'For every input, each changed program returns the same value and has the same effects as the original, provided that:',
    list(report.assumptions.map(prose), maxBytes - 200),
  );
}

function verification({ objects, holdsObjects, rewritePath }: Offer, origin: OfferOrigin, maxBytes: number): string {
  const rewrites = `${WORKTREE}/${rewritePath}`;
  const commands = objects.flatMap(({ compiledPath, resultPath }) => {
    const result = `${WORKTREE}/${resultPath}`;
    const verify = `bpftrim verify ${shellWord(compiledPath)} ${shellWord(result)} --rewrites ${shellWord(rewrites)}`;
    return holdsObjects ? [verify] : [apply(compiledPath, rewrites, result), verify];
  });
  const fetch = `git fetch origin ${origin.branch} && git worktree add --detach ${WORKTREE} FETCH_HEAD`;
  return blocks(
    '### Check it yourself',
    `Build the objects at ${origin.commit}, and then prove each step again:`,
    fenced('sh', [fetch, ...commands], maxBytes - 200),
  );
}

const HASH_COLUMNS: Column<OfferedObject>[] = [
  { title: 'Object', cell: ({ compiledPath }) => code(compiledPath) },
  { title: 'As compiled', cell: ({ compiledHash }) => code(compiledHash) },
  { title: 'Optimized', cell: ({ resultHash }) => code(resultHash) },
];

function apply(object: string, rewrites: string, output: string): string {
  return `bpftrim apply ${shellWord(object)} --rewrites ${shellWord(rewrites)} -o ${shellWord(output)}`;
}

function shellWord(file: string): string {
  const word = file.startsWith('-') ? `./${file}` : file;
  return /^[\w./+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

function recipesLink(): string {
  const { GITHUB_SERVER_URL: server, GITHUB_ACTION_REPOSITORY: action, GITHUB_ACTION_REF: ref } = process.env;
  return server && action && ref
    ? `[The manual](${server}/${action}/blob/${ref}/docs/builds.md)`
    : "bpftrim's `docs/builds.md`";
}
