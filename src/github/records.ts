// What a branch's runs keep in the repository. Each record is a commit without a parent, under a ref of its own:
//
//   refs/bpftrim/v1/SETUP/JOB/BRANCH/RUN.ATTEMPT-COMMIT
//
// A ref is created and later deleted, but never moved. So runs that store at once cannot disturb each other, nothing
// is overwritten, and a deleted record leaves nothing reachable. The commit's message holds the record's index, so
// that one request reads it.

import * as v from 'valibot';

import { parseDocument } from '../model/document';
import { historyPoint } from '../model/history';
import { sha256 } from '../support/digest';
import { messageOf } from '../support/errors';
import { blobId } from '../support/git';
import { warn } from '../support/log';
import { commitId } from '../workflow/event';
import { type Api, ifFound, lookingFirst, ONCE } from './client';

const HEADER = { format: 'bpftrim-figures', version: 1 } as const;
const NAMESPACE = `bpftrim/v${HEADER.version}`;
const REF = /\/([^/]+)\/([^/]+)\/(\d+)\.(\d+)-([0-9a-f]+)$/;

const indexSchema = v.object({
  format: v.literal(HEADER.format),
  version: v.literal(HEADER.version),
  commit: commitId,
  files: v.record(v.string(), v.object({ blob: commitId, sha256: v.string() })),
  /** That of the commit itself, and of those before it that its run knew of. */
  history: v.array(historyPoint),
});

export type RecordIndex = v.InferOutput<typeof indexSchema>;

export interface RecordName {
  job: string;
  branch: string;
  run: number;
  attempt: number;
  /** The commit that was measured. */
  commit: string;
}

export interface StoredRecord extends RecordName {
  ref: string;
  sha: string;
}

function newestFirst(a: RecordName, b: RecordName): number {
  return b.run - a.run || b.attempt - a.attempt;
}

/** The records of all jobs that measure in one way. A record that cannot be used is warned of, and reads as nothing. */
export class Records {
  private listed?: Promise<StoredRecord[]>;
  private readonly indexes = new Map<string, RecordIndex | undefined>();

  constructor(
    private readonly api: Api,
    private readonly setup: string,
  ) {}

  /** As they were at the first call, and the newest first. */
  list(): Promise<StoredRecord[]> {
    return (this.listed ??= this.matching(`${NAMESPACE}/${this.setup}/`));
  }

  async index(record: StoredRecord): Promise<RecordIndex | undefined> {
    if (this.indexes.has(record.ref)) return this.indexes.get(record.ref);
    const reply = await ifFound(this.api.rest.git.getCommit({ ...this.api.repo, commit_sha: record.sha }));
    const message = reply?.data.message ?? '';
    let index: RecordIndex | undefined;
    try {
      index = parseDocument(indexSchema, HEADER.version, message.slice(message.indexOf('{')));
      if (index.commit !== record.commit) throw new Error('it is for another commit');
    } catch (error) {
      index = undefined;
      warnOfDamage(record, messageOf(error));
    }
    this.indexes.set(record.ref, index);
    return index;
  }

  /** Nothing too if the record has no such file. */
  async file(record: StoredRecord, name: string): Promise<Buffer | undefined> {
    const entry = (await this.index(record))?.files[name];
    if (!entry) return undefined;
    const reply = await ifFound(this.api.rest.git.getBlob({ ...this.api.repo, file_sha: entry.blob }));
    const content = Buffer.from(reply?.data.content ?? '', 'base64');
    if (sha256(content) === entry.sha256) return content;
    warnOfDamage(record, `${name} does not have its checksum`);
    this.indexes.set(record.ref, undefined);
    return undefined;
  }

  /** A file that `earlier` has too is not sent again. Returns false if another record has that name. */
  async add(
    name: RecordName,
    files: Map<string, Buffer>,
    history: RecordIndex['history'],
    earlier: RecordIndex | undefined,
  ): Promise<boolean> {
    const { repo, rest } = this.api;
    const index: RecordIndex = { ...HEADER, commit: name.commit, files: {}, history };
    for (const [file, content] of files) {
      let blob = blobId(content);
      if (earlier?.files[file]?.blob !== blob)
        blob = (await rest.git.createBlob({ ...repo, content: content.toString('base64'), encoding: 'base64' })).data
          .sha;
      index.files[file] = { blob, sha256: sha256(content) };
    }
    const entries = Object.entries(index.files).map(
      ([path, { blob }]) => ({ path, mode: '100644', type: 'blob', sha: blob }) as const,
    );
    const tree = (await rest.git.createTree({ ...repo, tree: entries })).data.sha;
    const message = `Keep bpftrim's figures\n\n${JSON.stringify(index)}\n`;
    const { sha } = (await rest.git.createCommit({ ...repo, message, tree, parents: [] })).data;
    const ref = `${NAMESPACE}/${this.setup}/${name.job}/${name.branch}/${name.run}.${name.attempt}-${name.commit}`;
    return lookingFirst(async (isRepeat) => {
      const [there] = isRepeat ? await this.matching(ref) : [];
      if (!there) await rest.git.createRef({ ...repo, ref: `refs/${ref}`, sha, ...ONCE });
      return !there || there.sha === sha;
    });
  }

  /** One whose index cannot be read stays, since it may be worth something to a later release. */
  async remove(record: StoredRecord): Promise<boolean> {
    if (!(await this.index(record))) return false;
    const ref = record.ref.slice('refs/'.length);
    try {
      await this.api.rest.git.deleteRef({ ...this.api.repo, ref });
    } catch (error) {
      // Another run may have come first.
      if ((await this.matching(ref)).length > 0) throw error;
    }
    return true;
  }

  private async matching(ref: string): Promise<StoredRecord[]> {
    const { api } = this;
    const refs = await ifFound(api.paginate(api.rest.git.listMatchingRefs, { ...api.repo, ref }));
    const records = (refs ?? []).flatMap(({ ref, object: { sha } }) => {
      const [, job = '', branch = '', run, attempt, commit] = REF.exec(ref) ?? [];
      return commit ? [{ ref, sha, job, branch, run: Number(run), attempt: Number(attempt), commit }] : [];
    });
    return records.sort(newestFirst);
  }
}

export function warnOfDamage({ ref }: StoredRecord, cause: string): void {
  warn(`The stored figures ${ref} count as missing: ${cause}`);
}
