// A commit's figures and objects, kept for the changes that start from it: in the repository where that is possible,
// and else in the cache.

import fs from 'node:fs';
import path from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

import * as core from '@actions/core';
import { unzipSync, zipSync } from 'fflate';

import { ifAllowed, isForbidden } from '../github/client';
import { type RecordName, Records, type StoredRecord, warnOfDamage } from '../github/records';
import { restore, save } from '../github/storage';
import { HISTORY_LENGTH, type HistoryPoint, pointOf } from '../model/history';
import { type CheckReport, readReport } from '../model/report';
import { digestOf, sha256 } from '../support/digest';
import { messageOf } from '../support/errors';
import { copyBelow, placeBelow } from '../support/files';
import { note, orWarn, warn } from '../support/log';
import type { BranchEvent } from '../workflow/event';
import { checkFile } from './gate';
import type { Step } from './step';

const REPORT = 'check.json.br';
const OBJECTS = 'objects.zip.br';
const MIB = 1024 * 1024;
/** GitHub takes a request of 40 MiB, and base64 adds a third. */
const MAX_FILE_BYTES = 29 * MIB;
/** For one job and branch. */
const KEPT = { most: 50, least: 5, bytes: 200 * MIB };
const MAX_REMOVALS = 10;

/** Where the engine's `--base` finds what was kept. */
export interface Kept {
  path: string;
  /** Whether that is a folder of objects, and not only the report. */
  hasObjects: boolean;
}

type Owner = 'own' | 'others';

/** Whether the run is on a branch that changes are made for: the default one, or a protected one. */
export function isOnLastingBranch({ repository }: BranchEvent): boolean {
  const { GITHUB_REF: ref = '', GITHUB_REF_PROTECTED: isProtected } = process.env;
  return ref === `refs/heads/${repository.default_branch}` || (isProtected === 'true' && ref.startsWith('refs/heads/'));
}

export class Figures {
  private readonly setup: string;
  private readonly records?: Records;

  constructor(private readonly step: Step) {
    const { inputs, job, api } = step;
    this.setup = digestOf(inputs.patterns, inputs.kernels, inputs.config, job.matrix);
    if (api && inputs.figures === 'repository') this.records = new Records(api, this.setup);
  }

  /**
   * The records of this job, or of other workflows. Jobs that have stored in one run with this one build objects of their
   * own, so they are left out. Throws if GitHub fails.
   */
  async stored(whose: Owner): Promise<StoredRecord[]> {
    const all = (this.records && (await ifAllowed(this.records.list()))) ?? [];
    const own = all.filter(({ job }) => job === this.step.job.key);
    const siblings = new Set(all.filter(({ run }) => own.some((each) => each.run === run)).map(({ job }) => job));
    return whose === 'own' ? own : all.filter(({ job }) => !siblings.has(job));
  }

  /** Throws if GitHub fails. */
  async fromRepository(commit: string, whose: Owner): Promise<Kept | undefined> {
    for (const record of (await this.stored(whose)).filter((each) => each.commit === commit)) {
      const kept = await this.unpack(record);
      if (kept) return kept;
    }
    return undefined;
  }

  async fromCache(commit: string): Promise<Kept | undefined> {
    const [folder, prefix] = [this.cacheFolder(), this.cachePrefix(commit)];
    const objects = path.join(folder, 'objects');
    const isFound = (await restore(folder, prefix + this.step.job.key, prefix)) && fs.existsSync(objects);
    return isFound ? { path: objects, hasObjects: true } : undefined;
  }

  /** Returns the branch's history up to this commit, if the repository keeps it. */
  async keep(event: BranchEvent, check: CheckReport): Promise<HistoryPoint[]> {
    const { checkout, job, objects } = this.step;
    const commit = checkout?.head ?? job.sha;
    // A workflow that checks out something else may well have checked out a fork's code.
    if (this.records && isOnLastingBranch(event) && commit === job.sha) {
      try {
        return await this.store(this.records, digestOf(process.env.GITHUB_REF).slice(0, 8), check);
      } catch (error) {
        const loss = 'The figures are kept only in the cache, which GitHub evicts';
        if (isForbidden(error))
          core.notice(
            `${loss}. To keep them in the repository, give the job "contents: write". Or set "figures: cache".`,
          );
        else warn(`${loss}: ${messageOf(error)}`);
      }
    }
    const folder = this.cacheFolder();
    for (const file of objects) copyBelow(path.join(folder, 'objects'), file);
    await save(folder, this.cachePrefix(commit) + job.key);
    return [];
  }

  private async store(records: Records, branch: string, check: CheckReport): Promise<HistoryPoint[]> {
    const { job, objects } = this.step;
    const { GITHUB_RUN_ID: run = '0', GITHUB_RUN_ATTEMPT: attempt = '1' } = process.env;
    const name: RecordName = { job: job.key, branch, run: Number(run), attempt: Number(attempt), commit: job.sha };
    const earlier = (await records.list()).filter((each) => each.job === name.job && each.branch === branch);
    const history = await historyOf(records, name, pointOf(name.commit, check), earlier);

    const files = new Map([[REPORT, compressed(fs.readFileSync(checkFile(this.step)))]]);
    const archive = packed(objects);
    if (archive.length <= MAX_FILE_BYTES) files.set(OBJECTS, archive);
    else
      note(
        `The objects take ${Math.ceil(archive.length / MIB)} MiB, so only their figures are kept. Give "base-command".`,
      );

    const newest = earlier[0] && (await records.index(earlier[0]));
    const isStored =
      newest?.commit === name.commit &&
      [...files].every(([file, content]) => newest.files[file]?.sha256 === sha256(content));
    if (isStored) return history;
    if (!(await records.add(name, files, history, newest))) {
      warn('Another step of this run has stored its figures in the place of these. Give each step its own "key".');
      return [];
    }
    const bytes = [...files.values()].reduce((sum, content) => sum + content.length, 0);
    await orWarn('Old figures were not removed', () => prune(records, name, earlier, bytes));
    return history;
  }

  private async unpack(record: StoredRecord): Promise<Kept | undefined> {
    const hasObjects = (await this.records?.index(record))?.files[OBJECTS] !== undefined;
    const content = await this.records?.file(record, hasObjects ? OBJECTS : REPORT);
    if (!content) return undefined;
    const folder = fs.mkdtempSync(path.join(this.step.scratch, 'stored-'));
    try {
      if (!hasObjects) {
        const report = path.join(folder, 'check.json');
        fs.writeFileSync(report, brotliDecompressSync(content));
        await readReport('check', report);
        return { path: report, hasObjects };
      }
      for (const [file, bytes] of Object.entries(unzipSync(brotliDecompressSync(content))))
        fs.writeFileSync(placeBelow(folder, file), bytes);
      return { path: folder, hasObjects };
    } catch (error) {
      warnOfDamage(record, messageOf(error));
      return undefined;
    }
  }

  /** An entry is found only under the name that it was saved with. */
  private cacheFolder(): string {
    return path.join(fs.mkdtempSync(path.join(this.step.scratch, 'cached-')), 'baseline');
  }

  /** Without the job's key at its end, it also finds what another job measured in the same way. */
  private cachePrefix(commit: string): string {
    return `bpftrim-baseline-1-${commit}-${this.setup}-`;
  }
}

/** The oldest point comes first. A record is read only for a commit that no later one knew of, as when two runs overlapped. */
async function historyOf(
  records: Records,
  own: RecordName,
  point: HistoryPoint,
  earlier: StoredRecord[],
): Promise<HistoryPoint[]> {
  const points = new Map([[own.commit, point]]);
  const before = earlier.filter(({ run }) => run <= own.run);
  for (const record of before.slice(0, HISTORY_LENGTH)) {
    if (points.has(record.commit) && record !== before[0]) continue;
    for (const each of [...((await records.index(record))?.history ?? [])].reverse())
      if (!points.has(each.commit)) points.set(each.commit, each);
  }
  // Those whose records are gone follow in the order in which they were read.
  const order = new Set([own.commit, ...before.map(({ commit }) => commit), ...points.keys()]);
  return [...order]
    .flatMap((commit) => points.get(commit) ?? [])
    .slice(0, HISTORY_LENGTH)
    .reverse();
}

/** Removes the records that a later one of their commit has replaced, and those of the oldest commits. */
async function prune(records: Records, added: RecordName, earlier: StoredRecord[], bytes: number): Promise<void> {
  const kept = Math.max(KEPT.least, Math.min(KEPT.most, Math.floor(KEPT.bytes / bytes)));
  const seen = new Set([added.commit]);
  let removals = 0;
  for (const record of earlier.filter(({ run }) => run <= added.run)) {
    if (!seen.has(record.commit) && seen.size < kept) seen.add(record.commit);
    else if ((await records.remove(record)) && ++removals === MAX_REMOVALS) return;
  }
}

/** The same objects give the same bytes. They are compressed as one, since they share most of their types. */
function packed(objects: string[]): Buffer {
  const files = Object.fromEntries(objects.map((file) => [file, fs.readFileSync(file)]));
  return compressed(zipSync(files, { level: 0, mtime: '2000-01-01T00:00:00' }));
}

function compressed(content: Uint8Array): Buffer {
  return brotliCompressSync(content, {
    params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 },
  });
}
