// The REST operations that the Action may use, by their ids in GitHub's description.

import { CONTENTS } from './contents';
import type { Call } from './description';
import { NOT_FOUND, ok, refusal, type Reply } from './http';
import type { GitHub } from './index';
import { RELEASES } from './releases';
import type { Identity } from './repository';

const MAX_TEXT = 65_536;
const MAX_TITLE = 256;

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
  draft: boolean;
  labels: string[];
  /** Logins and the slugs of teams. */
  reviewers: string[];
  /** All but the merge. */
  events: object[];
}

/** The fields of all request bodies. The description has checked which of them an operation gets. */
export interface Body extends Record<
  'body' | 'title' | 'head' | 'content' | 'message' | 'ref' | 'sha' | 'base_tree',
  string
> {
  tree: string & { path: string; mode: string; sha: string }[];
  parents: string[];
  force?: boolean;
  draft?: boolean;
  labels: string[];
  reviewers?: string[];
  team_reviewers?: string[];
  author?: Identity;
  committer?: Identity;
}

/** An array is a list that comes in pages. */
export type Handler = (github: GitHub, parameters: Call['parameters'], body: Body) => Reply | unknown[];

const TOO_LONG = refusal(422, 'Body is too long (maximum is 65536 characters)');

function commentJson(github: GitHub, { id, issue, login, body }: Comment): object {
  return { id, body, user: { login }, html_url: `${github.page}/pull/${issue}#issuecomment-${id}` };
}

/** It lacks `merge_commit_sha`, which the API has dropped. */
function pullJson(github: GitHub, pull: PullRequest): object {
  const { number, state, title, body, draft } = pull;
  return {
    ...{ number, state, title, body, draft },
    labels: pull.labels.map((name) => ({ name })),
    html_url: `${github.page}/pull/${pull.number}`,
    head: { sha: pull.headSha ?? github.repository.find(pull.branch), repo: { full_name: pull.source } },
    merged_at: pull.mergeCommit ? '2026-01-01T00:00:00Z' : null,
  };
}

function withComment(handle: (github: GitHub, comment: Comment, body: Body) => Reply): Handler {
  return (github, { comment_id }, body) => {
    const comment = github.comments.find(({ id }) => id === Number(comment_id));
    return comment ? handle(github, comment, body) : NOT_FOUND;
  };
}

function withPull(handle: (github: GitHub, pull: PullRequest, body: Body) => ReturnType<Handler>): Handler {
  return (github, { issue_number, pull_number = issue_number }, body) => {
    const pull = github.pulls.find(({ number }) => number === Number(pull_number));
    return pull ? handle(github, pull, body) : NOT_FOUND;
  };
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
  'pulls/create': (github, _, { head, title, body, draft = false }) => {
    if (!github.allowsPullRequests)
      return refusal(403, 'GitHub Actions is not permitted to create or approve pull requests.');
    if (body.length > MAX_TEXT) return TOO_LONG;
    if (title.length > MAX_TITLE) return refusal(422, 'Validation Failed: title is too long');
    if (draft && !github.allowsDrafts) return refusal(422, 'Draft pull requests are not supported in this repository.');
    if (!github.repository.find(head)) return refusal(422, 'Validation Failed: head is invalid');
    if (github.pulls.some(({ branch, state }) => branch === head && state === 'open')) {
      return refusal(422, `A pull request already exists for ${head}.`);
    }
    return ok(pullJson(github, github.addPull({ branch: head, title, body, draft })), 201);
  },
  'pulls/update': withPull((github, pull, fields) =>
    fields.body.length > MAX_TEXT ? TOO_LONG : ok(pullJson(github, Object.assign(pull, fields))),
  ),
  'issues/list-events': withPull((_, { events, mergeCommit }) =>
    mergeCommit
      ? [...events, { event: 'merged', commit_id: mergeCommit }, { event: 'closed', commit_id: null }]
      : events,
  ),
  'issues/add-labels': withPull((_, pull, { labels }) => {
    const added = labels.filter((name) => !pull.labels.includes(name));
    pull.labels.push(...added);
    pull.events.push(...added.map((name) => ({ event: 'labeled', label: { name } })));
    return ok(pull.labels.map((name) => ({ name })));
  }),
  'pulls/request-reviewers': withPull((github, pull, { reviewers = [], team_reviewers: teams = [] }) => {
    if (![...reviewers, ...teams].every((name) => github.collaborators.includes(name)))
      return refusal(422, 'Reviews may only be requested from collaborators.');
    pull.reviewers.push(...reviewers, ...teams);
    pull.events.push(
      ...reviewers.map((login) => ({ event: 'review_requested', requested_reviewer: { login } })),
      ...teams.map((slug) => ({ event: 'review_requested', requested_team: { slug } })),
    );
    return ok(pullJson(github, pull), 201);
  }),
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
  ['contents', RELEASES],
  ['actions', ACTIONS],
];
