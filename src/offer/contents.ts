// What the bot's pull request would hold, and whether that is worth one.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import { type DeclaredReports, DEFAULT_CONFIGURATIONS } from '../declared';
import { option } from '../engine/command-line';
import type { Checkout, TrackedFile } from '../git';
import { orWarn } from '../log';
import { isChanged, type OptimizeReport, readReport } from '../report';
import { type AssemblyDiff, readAssemblyDiffs, readRecords, type RecordKind } from '../rewrite-file';
import type { Search } from '../search';
import type { Step } from '../step';
import { digestOf, sha256 } from '../text';
import { type DeclaredResult, declaredResult, outdatedParts } from './declared';
import { lfsPointer } from './lfs';

export interface OfferedFile {
  /** In the repository, as all paths here. */
  path: string;
  mode: string;
  /** What git stores: the content, or its pointer. */
  blob: Buffer;
  /** The content, if Git LFS stores it. */
  large?: Buffer;
}

export interface OfferedObject {
  compiledPath: string;
  compiledHash: string;
  /** The same as `compiledPath` where git tracks the object. */
  resultPath: string;
  resultHash: string;
}

export interface Offer {
  /** Those that differ from the commit's. */
  files: OfferedFile[];
  /** The commit's files that must go. */
  removed: string[];
  /** Those that the search changed. */
  objects: OfferedObject[];
  holdsObjects: boolean;
  rewritePath: string;
  report: OptimizeReport;
  fusions: DeclaredResult[];
  specializations: DeclaredResult[];
  reports: DeclaredReports;
  /** Those whose records or results are other than the commit's. That is worth a pull request, whatever the gain. */
  changedKinds: RecordKind[];
  diffs: AssemblyDiff[];
  /** In slots, beyond what the commit already has. */
  gain: number;
  minGain: number;
  /** A digest of all that the result was made from. The search itself never gives quite the same twice. */
  fingerprint: string;
}

/** Throws if the output folder is not in the repository. */
export async function prepareOffer(step: Step, checkout: Checkout, search: Search): Promise<Offer> {
  const { inputs, folder } = step;
  const { report } = search;
  const rewritePath = checkout.pathOf(folder.rewriteFile);
  if (!rewritePath) throw new Error('output-dir lies outside the repository');
  const tracked = await checkout.files();
  const holdsObjects = inputs.deliver === 'pull-request';
  const applied = tracked.has(rewritePath) ? await sizesWithEarlierSteps(step, search) : new Map<string, number>();

  const files = [await offeredFile(checkout, tracked, rewritePath, fs.readFileSync(folder.rewriteFile))];
  const objects: OfferedObject[] = [];
  const hashes: string[] = [];
  let current = 0;
  for (const [index, object] of report.objects.entries()) {
    const compiledCopy = search.compiled[index] ?? object.input;
    const compiled = fs.readFileSync(compiledCopy);
    const result = fs.readFileSync(object.output);
    const compiledPath = checkout.pathOf(object.input) ?? object.input;
    const resultPath = tracked.has(compiledPath) ? compiledPath : path.relative(checkout.root, object.output);
    const isOptimized = object.programs.some(isChanged);
    hashes.push(sha256(compiled));
    if (isOptimized)
      objects.push({ compiledPath, compiledHash: sha256(compiled), resultPath, resultHash: sha256(result) });
    // An earlier result under output-dir must not outlive the code that it was made from.
    if (holdsObjects && (isOptimized || (resultPath !== compiledPath && tracked.has(resultPath)))) {
      files.push(await offeredFile(checkout, tracked, resultPath, result));
    }
    const isCommittedAsCompiled = holdsObjects && tracked.get(compiledPath)?.blob === blobId(compiled);
    current += isCommittedAsCompiled ? object.slots_before : (applied.get(compiledCopy) ?? object.slots_before);
  }

  const isNew = (file: OfferedFile): boolean => tracked.get(file.path)?.blob !== blobId(file.blob);
  const offered = (result: Parameters<typeof declaredResult>[2]): DeclaredResult =>
    declaredResult(checkout, path.dirname(rewritePath), result);
  const fusions = search.fusions?.fusions.map(offered) ?? [];
  const specializations = (search.specializations?.specializations ?? []).map(({ name, input, output }) =>
    offered({ name, inputs: [input], files: [output] }),
  );
  const changedKinds: RecordKind[] = [];
  const declarations: unknown[] = [];
  for (const [kind, results] of [
    ['fusion', fusions],
    ['specialization', specializations],
  ] as const) {
    const made = results.flatMap((result) => result.files);
    const held = await Promise.all(
      (holdsObjects ? made : []).map((file) => offeredFile(checkout, tracked, file.path, file.content)),
    );
    const records = readRecords(kind, folder.rewriteFile);
    const committed = readRecords(kind, tracked.has(rewritePath) ? search.earlierRewrites : undefined);
    if (records !== committed || held.some(isNew)) changedKinds.push(kind);
    if (records)
      declarations.push(
        records,
        made.map((file) => tracked.get(file.path)),
      );
    files.push(...held);
  }

  const { amount, isPercent } = inputs.minGain;
  const configuration = [inputs.config, ...DEFAULT_CONFIGURATIONS].find((file) => fs.existsSync(file));
  const replaced = [rewritePath, ...objects.map(({ resultPath }) => resultPath)].flatMap(
    (file) => tracked.get(file) ?? [],
  );
  return {
    files: files.filter(isNew),
    removed: holdsObjects ? outdatedParts(fusions, (file) => tracked.has(file)) : [],
    ...{ objects, holdsObjects, rewritePath, report, fusions, specializations, changedKinds },
    reports: search,
    diffs: readAssemblyDiffs(folder.rewriteFile, report),
    gain: current - report.totals.slots_after,
    minGain: Math.max(1, Math.ceil(isPercent ? (current * amount) / 100 : amount)),
    fingerprint: digestOf(
      [hashes, replaced, rewritePath, configuration && fs.readFileSync(configuration, 'utf8')],
      [report.engine, report.kernels.map(({ name }) => name), inputs.deliver, inputs.minGain, inputs.signOff],
      ...declarations,
    ),
  };
}

/** The size of each object with the committed rewrite file, whose gains an earlier pull request has brought. */
async function sizesWithEarlierSteps({ engine, scratch }: Step, search: Search): Promise<Map<string, number>> {
  const [report, output] = [path.join(scratch, 'apply.json'), path.join(scratch, 'applied/')];
  const applied = await orWarn('The committed rewrite file does not apply', async () => {
    await engine([
      'apply',
      ...search.compiled,
      '-o',
      output,
      '--report',
      report,
      ...option('--rewrites', search.earlierRewrites),
    ]);
    return readReport('apply', report);
  });
  return new Map(applied?.objects.map(({ input, slots_after }) => [input, slots_after]));
}

async function offeredFile(
  checkout: Checkout,
  tracked: Map<string, TrackedFile>,
  file: string,
  content: Buffer,
): Promise<OfferedFile> {
  const entry = { path: file, mode: tracked.get(file)?.mode ?? '100644' };
  if (await checkout.usesLfs(file)) return { ...entry, blob: lfsPointer(content), large: content };
  return { ...entry, blob: content };
}

export function blobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}
