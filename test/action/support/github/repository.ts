// A real git repository, through plumbing.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export interface Identity {
  name: string;
  email: string;
}

export const PERSON = { name: 'Maintainer', email: 'maintainer@example.com' };

export class Repository {
  constructor(readonly folder: string) {}

  bytes(args: string[], input: string | Buffer = '', env: Record<string, string> = {}): Buffer {
    const isolated = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...identities(PERSON, PERSON), ...env };
    return execFileSync('git', args, { cwd: this.folder, input, env: isolated, stdio: 'pipe', maxBuffer: Infinity });
  }

  git(...args: string[]): string {
    return this.bytes(args).toString().trim();
  }

  /** The commit that a name stands for, if any. */
  find(name: string): string | undefined {
    try {
      return this.git('rev-parse', '--verify', `${name}^{commit}`);
    } catch {
      return undefined;
    }
  }

  read(commit: string, file: string): Buffer {
    return this.bytes(['cat-file', 'blob', `${commit}:${file}`]);
  }

  writeBlob(content: string | Buffer): string {
    return this.bytes(['hash-object', '-w', '--stdin'], content).toString().trim();
  }

  writeTree(base: string | undefined, entries: { path: string; mode: string; sha: string | null }[]): string {
    const env = { GIT_INDEX_FILE: path.join(this.folder, 'scratch-index') };
    this.bytes(['read-tree', base ?? '--empty'], '', env);
    this.bytes(
      ['update-index', '-z', '--index-info'],
      entries.map((e) => `${e.sha ? `${e.mode} ${e.sha}` : `0 ${'0'.repeat(40)}`}\t${e.path}\0`).join(''),
      env,
    );
    const tree = this.bytes(['write-tree'], '', env).toString().trim();
    fs.rmSync(env.GIT_INDEX_FILE);
    return tree;
  }

  writeCommit(tree: string, parents: string[], message: string, author = PERSON, committer = author): string {
    const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
    return this.bytes(args, message, identities(author, committer)).toString().trim();
  }

  /** Adds a commit to a branch, which starts from main if it is new. */
  commit(branch: string, files: Record<string, string | Buffer>): string {
    const parent = this.find(branch) ?? this.find('main');
    const entries = Object.entries(files).map(([file, content]) => ({
      path: file,
      mode: '100644',
      sha: this.writeBlob(content),
    }));
    const commit = this.writeCommit(this.writeTree(parent, entries), parent ? [parent] : [], 'Change files');
    this.git('update-ref', `refs/heads/${branch}`, commit);
    return commit;
  }

  /** A merge commit that is on no branch. */
  merge(first: string, second: string): string {
    return this.writeCommit(this.git('merge-tree', '--write-tree', first, second), [first, second], 'Merge');
  }
}

function identities(author: Identity, committer: Identity): Record<string, string> {
  return {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_COMMITTER_NAME: committer.name,
    GIT_COMMITTER_EMAIL: committer.email,
  };
}
