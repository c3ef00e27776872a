// The rolling branch: one commit of the bot's on top of the default branch.
//
// The commit names its own tree in a trailer. A person who adds a commit leaves a tip without the trailer, and one who
// amends or rebases changes the tree or the committer. That is GitHub for a bot's token, and the author for a personal one.

import { type Api, ifFound, lookingFirst, ONCE, tokenOwner } from '../github/client';
import type { OfferedFile } from '../model/offer';

const TRAILER = /^Bpftrim-Offer: 1 (\w+) (\w+)$/m;
const GITHUB_COMMITTER = 'noreply@github.com';

export interface Tip {
  sha: string;
  /** The commit of the default branch that it starts from. */
  parent?: string;
  /** The digest of what it offers. Absent if the tip is a person's. */
  offered?: string;
}

interface NewCommit {
  parent: string;
  files: OfferedFile[];
  removed: string[];
  message: string;
  /** Of what it offers. */
  digest: string;
  signOff: string;
}

export class Branch {
  constructor(
    private readonly api: Api,
    readonly name: string,
  ) {}

  async tip(): Promise<Tip | undefined> {
    const sha = await this.head();
    if (!sha) return undefined;
    const { data } = await this.api.rest.git.getCommit({ ...this.api.repo, commit_sha: sha });
    const [, tree, digest] = TRAILER.exec(data.message) ?? [];
    const { author, committer } = data;
    const isUntouched =
      tree === data.tree.sha &&
      (committer.email === GITHUB_COMMITTER ||
        (committer.email === author.email && !(await tokenOwner(this.api)).endsWith('[bot]')));
    return { sha, parent: data.parents[0]?.sha, offered: isUntouched ? digest : undefined };
  }

  /** GitHub signs a bot's commit only if the request names neither an author nor a committer. */
  async commit({ parent, files, removed, message, digest, signOff }: NewCommit): Promise<string> {
    const { repo, rest } = this.api;
    const entries = [];
    for (const { path, mode, blob } of files) {
      const { data } = await rest.git.createBlob({ ...repo, content: blob.toString('base64'), encoding: 'base64' });
      entries.push({ path, mode: mode as '100644' | '100755', type: 'blob' as const, sha: data.sha });
    }
    for (const path of removed) entries.push({ path, mode: '100644' as const, type: 'blob' as const, sha: null });
    const base = (await rest.git.getCommit({ ...repo, commit_sha: parent })).data.tree.sha;
    const tree = (await rest.git.createTree({ ...repo, base_tree: base, tree: entries })).data.sha;
    const trailers = [`Bpftrim-Offer: 1 ${tree} ${digest}`, ...(signOff ? [`Signed-off-by: ${signOff}`] : [])];
    const text = `${message}\n\n${trailers.join('\n')}\n`;
    return (await rest.git.createCommit({ ...repo, message: text, tree, parents: [parent] })).data.sha;
  }

  /** Moves the branch, or deletes it, unless it has left `from` in the meantime. */
  async move(from: string | undefined, to: string | undefined): Promise<void> {
    const { repo, rest } = this.api;
    const ref = `heads/${this.name}`;
    await lookingFirst(async () => {
      const head = await this.head();
      if (head === to) return;
      if (head !== from) throw new Error(`someone has just pushed to ${this.name}`);
      if (!to) await rest.git.deleteRef({ ...repo, ref, ...ONCE });
      else if (!from) await rest.git.createRef({ ...repo, ref: `refs/${ref}`, sha: to, ...ONCE });
      else await rest.git.updateRef({ ...repo, ref, sha: to, force: true, ...ONCE });
    });
  }

  private async head(): Promise<string | undefined> {
    return (await ifFound(this.api.rest.git.getRef({ ...this.api.repo, ref: `heads/${this.name}` })))?.data.object.sha;
  }
}

/** Whether `later` descends from `commit`. After a force push the two may have no common history. */
export async function comesAfter(api: Api, later: string | null | undefined, commit: string): Promise<boolean> {
  if (!later || later === commit) return false;
  const range = { ...api.repo, basehead: `${later}...${commit}`, per_page: 1 };
  return (await ifFound(api.rest.repos.compareCommitsWithBasehead(range)))?.data.status === 'behind';
}
