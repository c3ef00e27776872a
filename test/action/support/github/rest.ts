// The REST operations that the Action may use, by their ids in GitHub's description.

import type { Call } from './description';
import { ok, refusal, type Reply } from './http';
import type { GitHub } from './index';
import type { Identity } from './repository';

const MAX_TEXT = 65_536;

export type Permission = 'contents' | 'pull-requests' | 'actions';

export interface Comment {
  id: number;
  issue: number;
  login: string;
  body: string;
}

export interface PullRequest {
  number: number;
  state: string;
  title: string;
  body: string;
  /** `OWNER/NAME` of the repository that holds the branch. */
  source: string;
  branch: string;
  /** Set once it no longer follows the branch. */
  headSha?: string;
  mergeCommit?: string;
}

/** The fields of all request bodies. The description has checked which of them an operation gets. */
export interface Body extends Record<
  'body' | 'title' | 'head' | 'content' | 'message' | 'ref' | 'sha' | 'base_tree',
  string
> {
  tree: string & { path: string; mode: string; sha: string }[];
  parents: string[];
  force?: boolean;
  author?: Identity;
  committer?: Identity;
}

/** An array is a list that comes in pages. */
type Handler = (github: GitHub, parameters: Call['parameters'], body: Body) => Reply | unknown[];

const NOT_FOUND = refusal(404, 'Not Found');
const TOO_LONG = refusal(422, 'Body is too long (maximum is 65536 characters)');

function commentJson(github: GitHub, { id, issue, login, body }: Comment): object {
  return { id, body, user: { login }, html_url: `${github.page}/pull/${issue}#issuecomment-${id}` };
}

function pullJson(github: GitHub, pull: PullRequest): object {
  return {
    ...pull,
    html_url: `${github.page}/pull/${pull.number}`,
    head: { sha: pull.headSha ?? github.repository.find(pull.branch), repo: { full_name: pull.source } },
    merged_at: pull.mergeCommit ? '2026-01-01T00:00:00Z' : null,
    merge_commit_sha: pull.mergeCommit ?? null,
  };
}

function withComment(handle: (github: GitHub, comment: Comment, body: Body) => Reply): Handler {
  return (github, { comment_id }, body) => {
    const comment = github.comments.find(({ id }) => id === Number(comment_id));
    return comment ? handle(github, comment, body) : NOT_FOUND;
  };
}

function withPull(handle: (github: GitHub, pull: PullRequest, body: Body) => Reply): Handler {
  return (github, { pull_number }, body) => {
    const pull = github.pulls.find(({ number }) => number === Number(pull_number));
    return pull ? handle(github, pull, body) : NOT_FOUND;
  };
}

function setRef({ repository }: GitHub, ref: string, sha: string, status: number): Reply {
  repository.git('update-ref', ref, sha);
  return ok({ ref, object: { sha } }, status);
}

const PULL_REQUESTS: Record<string, Handler> = {
  'issues/list-comments': (github, { issue_number }) =>
    github.comments.filter(({ issue }) => issue === Number(issue_number)).map((each) => commentJson(github, each)),
  'issues/create-comment': (github, { issue_number }, { body }) =>
    body.length > MAX_TEXT
      ? TOO_LONG
      : ok(commentJson(github, github.addComment(Number(issue_number), github.login, body)), 201),
  'issues/update-comment': withComment((github, comment, { body }) =>
    body.length > MAX_TEXT ? TOO_LONG : ok(commentJson(github, Object.assign(comment, { body }))),
  ),
  'issues/delete-comment': withComment((github, comment) => {
    github.comments.splice(github.comments.indexOf(comment), 1);
    return { status: 204 };
  }),
  'pulls/get': withPull((github, pull) => ok(pullJson(github, pull))),
  'pulls/list': (github, { head, state = 'open' }) =>
    github.pulls
      .filter(
        (pull) => [pull.state, 'all'].includes(state) && head === `${pull.source.replace(/\/.*/, '')}:${pull.branch}`,
      )
      .map((pull) => pullJson(github, pull))
      .reverse(),
  'pulls/create': (github, _, { head, title, body }) => {
    if (!github.allowsPullRequests)
      return refusal(403, 'GitHub Actions is not permitted to create or approve pull requests.');
    if (body.length > MAX_TEXT) return TOO_LONG;
    if (!github.repository.find(head)) return refusal(422, 'Validation Failed: head is invalid');
    if (github.pulls.some(({ branch, state }) => branch === head && state === 'open')) {
      return refusal(422, `A pull request already exists for ${head}.`);
    }
    return ok(pullJson(github, github.addPull({ branch: head, title, body })), 201);
  },
  'pulls/update': withPull((github, pull, fields) =>
    fields.body.length > MAX_TEXT ? TOO_LONG : ok(pullJson(github, Object.assign(pull, fields))),
  ),
};

const CONTENTS: Record<string, Handler> = {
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

const ACTIONS: Record<string, Handler> = {
  'actions/list-workflow-run-artifacts': ({ storage }, { run_id }) => {
    const artifacts = storage.artifacts
      .filter(({ run }) => run === run_id)
      .map(({ id, name, blob }) => ({ id, name, size_in_bytes: storage.blobs.get(blob)?.length, expired: false }));
    return ok({ total_count: artifacts.length, artifacts });
  },
  'actions/download-artifact': ({ storage }, { artifact_id }) => {
    const artifact = storage.artifacts.find(({ id }) => id === Number(artifact_id));
    return artifact ? { status: 302, headers: { location: storage.blobUrl(artifact.blob) } } : NOT_FOUND;
  },
};

/** By the permission that they need. */
export const HANDLERS: [Permission, Record<string, Handler>][] = [
  ['pull-requests', PULL_REQUESTS],
  ['contents', CONTENTS],
  ['actions', ACTIONS],
];
