// Reads the user's checkout, and never changes it.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import { succeeds } from './errors';
import { isWithin } from './files';
import { capture, type Options } from './process';

export interface TrackedFile {
  mode: string;
  blob: string;
}

function git(args: string[], options: Options): Promise<string> {
  // In a container job the workspace belongs to another user.
  return capture('git', ['-c', 'safe.directory=*', ...args], options);
}

export class Checkout {
  private constructor(
    readonly root: string,
    readonly head: string,
  ) {}

  /** The repository around the first of these folders that has one. */
  static async find(folders: string[]): Promise<Checkout | undefined> {
    for (const cwd of folders) {
      const output = await git(['rev-parse', '--show-toplevel', 'HEAD'], { cwd }).catch(() => '');
      const [root, head] = output.split('\n');
      if (root && head) return new Checkout(root, head);
    }
    return undefined;
  }

  /** A file's path in the repository, or nothing if it lies outside. */
  pathOf(file: string): string | undefined {
    return isWithin(this.root, file) ? path.relative(this.root, file) : undefined;
  }

  /** The commit's own text names them, even where a shallow clone hides them from `git log`. */
  async parents(): Promise<string[]> {
    const [header = ''] = (await this.git('cat-file', 'commit', this.head)).split('\n\n');
    return header.match(/(?<=^parent )\w+$/gm) ?? [];
  }

  /** The regular files of the commit, by path. */
  async files(): Promise<Map<string, TrackedFile>> {
    const entries = (await this.git('ls-tree', '-r', '-z', this.head)).matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g);
    const files = [...entries].filter(([, mode]) => mode?.startsWith('100'));
    return new Map(files.map(([, mode = '', blob = '', file = '']) => [file, { mode, blob }]));
  }

  async usesLfs(file: string): Promise<boolean> {
    return (await this.git('check-attr', '-z', 'filter', '--', file)).endsWith('\0lfs\0');
  }

  /** Checks a commit out into a new repository, from this one if it has the commit, and else from `url`. */
  async export(commit: string, folder: string, url: string, token: string): Promise<void> {
    fs.mkdirSync(folder, { recursive: true });
    const env: Record<string, string> = { GIT_TERMINAL_PROMPT: '0' };
    if (token) {
      // In the environment, so that the token reaches neither a file nor the list of processes.
      env.GIT_CONFIG_COUNT = '1';
      env.GIT_CONFIG_KEY_0 = `http.${url}.extraheader`;
      env.GIT_CONFIG_VALUE_0 = `Authorization: ${basicAuthorization(token)}`;
    }
    const there = (...args: string[]): Promise<string> => git(args, { cwd: folder, env });
    await there('init', '--quiet');
    await there('remote', 'add', 'origin', url);
    const fetch = (remote: string): Promise<string> => there('fetch', '--quiet', '--depth=1', remote, commit);
    if (!(await succeeds(fetch(this.root)))) await fetch('origin');
    await there('checkout', '--quiet', '--detach', commit);
  }

  private git(...args: string[]): Promise<string> {
    return git(args, { cwd: this.root });
  }
}

/** How git and Git LFS present a token. */
export function basicAuthorization(token: string): string {
  return `Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`;
}

export function blobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}
