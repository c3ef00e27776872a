// The operations on the repository's refs, commits and files.

import { NOT_FOUND, ok, refusal, type Reply } from './http';
import type { GitHub } from './index';
import type { Handler } from './rest';

function setRef({ repository }: GitHub, ref: string, sha: string, status: number): Reply {
  repository.git('update-ref', ref, sha);
  return ok({ ref, object: { sha } }, status);
}

export const CONTENTS: Record<string, Handler> = {
  'git/get-ref': ({ repository }, { ref = '' }) => {
    const sha = repository.find(`refs/${ref}`);
    return sha ? ok({ object: { sha } }) : NOT_FOUND;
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
    const bot = { name: github.login, email: `${github.login}@users.noreply.github.com` };
    const signer = { name: 'GitHub', email: 'noreply@github.com' };
    const sha = github.repository.writeCommit(tree, parents, message, author ?? bot, committer ?? author ?? signer);
    if (!author && !committer) github.signed.add(sha);
    return ok({ sha }, 201);
  },
  'git/get-commit': ({ repository }, { commit_sha = '' }) => {
    if (!repository.find(commit_sha)) return NOT_FOUND;
    const fields = repository.git('show', '-s', '--format=%T%x00%P%x00%ae%x00%ce%x00%B', commit_sha).split('\0');
    const [tree, parents = '', author, committer, message] = fields;
    const people = { author: { email: author }, committer: { email: committer } };
    return ok({ tree: { sha: tree }, parents: parents.split(' ').map((sha) => ({ sha })), message, ...people });
  },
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
