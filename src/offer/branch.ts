// The rolling branch: one commit of the bot's on top of the default branch.
//
// The commit names its own tree in a trailer. A person who adds a commit leaves a tip without the trailer, and one who
// amends or rebases changes the tree or the committer. That is the server for a bot's token, and the author for a personal
// one. An Enterprise Server may also make the bot its own committer.

import { type Api, BOT_LOGIN, ifFound, isRefused, lookingFirst, ONCE, tokenOwner } from '../github/client';
import type { OfferedFile } from '../model/offer';
import { BOT_SIGN_OFF } from '../workflow/inputs';

const TRAILER = /^Bpftrim-Offer: 1 (\w+) (\w+)$/m;
/** The address tells nothing, since the administrator of an Enterprise Server chooses it. */
const SERVER_NAMES = ['GitHub', 'GitHub Enterprise'];

/** The token may write commits, but not this branch, since GitHub counts that as a change of a workflow. */
export class WorkflowsRefusal extends Error {}

export interface Tip {
  sha: string;
  /** The commit of the default branch that it starts from. */
  parent?: string;
  /** The digest of what it offers. Absent if the tip is a person's. */
  offered?: string;
}

interface Person {
  name: string;
  email: string;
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
    const isUntouched = tree === data.tree.sha && (await this.isMadeByApi(data));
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
    const create = async (signer: string) => {
      const trailers = [`Bpftrim-Offer: 1 ${tree} ${digest}`, ...(signer ? [`Signed-off-by: ${signer}`] : [])];
      const text = `${message}\n\n${trailers.join('\n')}\n`;
      return (await rest.git.createCommit({ ...repo, message: text, tree, parents: [parent] })).data;
    };
    const { sha, author } = await create(signOff);
    // A sign-off must name the author, and only a commit shows the bot's address on an Enterprise host.
    const own = signOff === BOT_SIGN_OFF && author.name === BOT_LOGIN ? `${author.name} <${author.email}>` : signOff;
    return own === signOff ? sha : (await create(own)).sha;
  }

  /** Moves the branch, or deletes it, unless it has left `from` in the meantime. */
  async move(from: string | undefined, to: string | undefined): Promise<void> {
    const { repo, rest } = this.api;
    const ref = `heads/${this.name}`;
    await lookingFirst(async () => {
      const head = await this.head();
      if (head === to) return;
      if (head !== from) throw new Error(`someone has just pushed to ${this.name}`);
      try {
        if (!to) await rest.git.deleteRef({ ...repo, ref, ...ONCE });
        else if (from) await rest.git.updateRef({ ...repo, ref, sha: to, force: true, ...ONCE });
        else await rest.git.createRef({ ...repo, ref: `refs/${ref}`, sha: to, ...ONCE });
      } catch (error) {
        // The token has just made the commit, so a bare refusal is not for want of "contents: write".
        throw to && isRefused(error, /not accessible by|without .?workflows?.? (permission|scope)/)
          ? new WorkflowsRefusal()
          : error;
      }
    });
  }

  private async isMadeByApi({ author, committer }: Record<'author' | 'committer', Person>): Promise<boolean> {
    if (SERVER_NAMES.includes(committer.name)) return true;
    if (committer.email !== author.email) return false;
    const owner = await tokenOwner(this.api);
    return !owner.endsWith('[bot]') || committer.name === owner;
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
