// The operations on the repository's refs, commits and files.

import { NOT_FOUND, ok, refusal, type Reply } from './http';
import type { GitHub } from './index';
import type { Handler } from './rest';

function setRef({ repository }: GitHub, ref: string, sha: string, status: number): Reply {
  repository.git('update-ref', ref, sha);
  return ok({ ref, object: { sha } }, status);
}

function commitJson({ repository }: GitHub, commit: string): object {
  const format = ['%H', '%T', '%P', '%an', '%ae', '%cn', '%ce', '%B'].join('%x00');
  const [sha, tree, parents = '', ...rest] = repository.git('show', '-s', `--format=${format}`, commit).split('\0');
  return {
    sha,
    tree: { sha: tree },
    parents: (parents.match(/\w+/g) ?? []).map((parent) => ({ sha: parent })),
    author: { name: rest[0], email: rest[1] },
    committer: { name: rest[2], email: rest[3] },
    message: rest[4],
  };
}

export const CONTENTS: Record<string, Handler> = {
  'git/get-ref': ({ repository }, { ref = '' }) => {
    const sha = repository.find(`refs/${ref}`);
    return sha ? ok({ object: { sha } }) : NOT_FOUND;
  },
  'git/list-matching-refs': ({ repository }, { ref: prefix = '' }) => {
    const lines = repository.git('for-each-ref', '--format=%(refname) %(objectname)').split('\n');
    const matches = lines.map((line) => line.split(' ')).filter(([ref]) => ref?.startsWith(`refs/${prefix}`));
    return ok(matches.map(([ref, sha]) => ({ ref, object: { sha } })));
  },
  'git/get-blob': ({ repository }, { file_sha = '' }) => {
    const isBlob = repository.bytes(['cat-file', '--batch-check'], file_sha).includes(' blob ');
    return isBlob ? ok({ content: repository.bytes(['cat-file', 'blob', file_sha]).toString('base64') }) : NOT_FOUND;
  },
  'git/create-ref': (github, _, { ref, sha }) =>
    github.repository.find(ref) ? refusal(422, 'Reference already exists') : setRef(github, ref, sha, 201),
  'git/update-ref': (github, { ref = '' }, { sha, force }) => {
    const old = github.repository.find(`refs/${ref}`);
    if (!old) return refusal(422, 'Reference does not exist');
    const isForward = github.repository.git('merge-base', old, sha) === old;
    return isForward || force ? setRef(github, `refs/${ref}`, sha, 200) : refusal(422, 'Update is not a fast forward');
  },
  'git/delete-ref': ({ repository }, { ref = '' }) => {
    if (!repository.find(`refs/${ref}`)) return refusal(422, 'Reference does not exist');
    repository.git('update-ref', '-d', `refs/${ref}`);
    return { status: 204 };
  },
  'git/create-blob': ({ repository }, _, { content }) =>
    ok({ sha: repository.writeBlob(Buffer.from(content, 'base64')) }, 201),
  'git/create-tree': ({ repository }, _, { base_tree, tree }) =>
    ok({ sha: repository.writeTree(base_tree, tree) }, 201),
  'git/create-commit': (github, _, { tree, parents, message, author, committer }) => {
    const { kind, repository, login } = github;
    const bot = kind.author(login);
    const sha = repository.writeCommit(
      tree,
      parents,
      message,
      author ?? bot,
      committer ?? author ?? kind.committer ?? bot,
    );
    if (!author && !committer && kind.signsCommits) github.signed.add(sha);
    return ok(commitJson(github, sha), 201);
  },
  'git/get-commit': (github, { commit_sha = '' }) =>
    github.repository.find(commit_sha) ? ok(commitJson(github, commit_sha)) : NOT_FOUND,
  'repos/list-commits': ({ repository }, { sha: start = 'main' }) =>
    repository
      .git('rev-list', '--parents', start)
      .split('\n')
      .map((line) => line.split(' '))
      .map(([sha, ...parents]) => ({ sha, parents: parents.map((parent) => ({ sha: parent })) })),
  'repos/compare-commits-with-basehead': ({ repository }, { basehead = '' }) => {
    const [base = '', head = ''] = basehead.split('...');
    const sha = repository.git('merge-base', base, head);
    return ok({ status: { [base]: 'ahead', [head]: 'behind' }[sha] ?? 'diverged', merge_base_commit: { sha } });
  },
};
