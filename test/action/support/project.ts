// A project on the stand-in GitHub, and the runs of its workflow: a shallow checkout, a build, and then the bundle.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

import { ENGINE, writeFile } from './files';
import { FULL_NAME, GitHub } from './github';
import { Repository } from './github/repository';
import type { PullRequest } from './github/rest';
import { BUILD_COMMAND, program, source } from './programs';
import { runBundle, type StepInputs, type StepResult } from './runner';

export const FILTER = 'bpf/filter.bpf.c';

interface RunOptions {
  /** The commit to check out, in place of the event's. */
  checkout?: string;
  /** Replaces the build. */
  build?: () => void;
  env?: Record<string, string>;
  /** Replaces the commit that the event gives as the pull request's base. */
  staleBase?: string;
  /** Replaces the labels that the event gives. */
  staleLabels?: string[];
  /** Runs a pull request's workflow on `pull_request_target`. */
  isTarget?: boolean;
}

type Payload = Record<string, unknown>;

/** One of GitHub's own example payloads, with some fields replaced. */
function payload(event: string, fields: Payload): Payload {
  const events = createRequire(import.meta.url)('@octokit/webhooks-examples') as {
    name: string;
    examples: Payload[];
  }[];
  const overlay = (example: Payload, changes: Payload): Payload => {
    const merged = Object.entries(changes).map(([key, value]): [string, unknown] => {
      const isNested = typeof value === 'object' && !Array.isArray(value);
      return [key, isNested ? overlay(example[key] as Payload, value as Payload) : value];
    });
    return { ...example, ...Object.fromEntries(merged) };
  };
  return overlay(events.find(({ name }) => name === event)?.examples[0] ?? {}, fields);
}

function jwt(claims: object): string {
  return [{ alg: 'none' }, claims, {}].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
}

export class Project {
  /** What every run gets, unless it says otherwise. */
  inputs: StepInputs;
  private runs = 0;

  private constructor(
    readonly github: GitHub,
    readonly origin: Repository,
  ) {
    this.inputs = {
      objects: 'build/*.bpf.o',
      'time-budget': '0',
      kernels: 'none',
      // A push that stores its figures takes seconds more, since writes are spaced.
      figures: 'cache',
      engine: ENGINE,
      'github-token': github.token,
    };
  }

  /** Beside the working directory, with two programs on main. */
  static async create(): Promise<Project> {
    const origin = new Repository(path.resolve('../origin.git'));
    fs.mkdirSync(origin.folder);
    origin.git('init', '--bare', '--initial-branch=main');
    origin.commit('main', { [FILTER]: source(program('filter', 2), program('other', 1)) });
    const github = new GitHub(origin);
    await github.start();
    return new Project(github, origin);
  }

  get main(): string {
    return this.origin.git('rev-parse', 'main');
  }

  /** Commits a `filter` of another size. */
  changeFilter(branch: string, counts: number, statement = ''): string {
    return this.origin.commit(branch, { [FILTER]: source(program('filter', counts, statement), program('other', 1)) });
  }

  /** Opens a pull request that makes `filter` larger. */
  propose(counts = 3, statement = ''): PullRequest {
    this.changeFilter('topic', counts, statement);
    return this.github.addPull({ branch: 'topic' });
  }

  /** Merges a pull request as its maintainer would. */
  merge(pull: PullRequest): void {
    const headSha = this.origin.git('rev-parse', pull.branch);
    const mergeCommit = this.origin.merge(this.main, headSha);
    this.origin.git('update-ref', 'refs/heads/main', mergeCommit);
    Object.assign(pull, { state: 'closed', headSha, mergeCommit });
  }

  onPush(
    inputs: StepInputs = {},
    options: RunOptions & { branch?: string; sha?: string; before?: string } = {},
  ): Promise<StepResult> {
    const { branch = 'main', sha = this.origin.git('rev-parse', branch) } = options;
    const ref = `refs/heads/${branch}`;
    const before = options.before ?? this.origin.find(`${sha}^`) ?? '0'.repeat(40);
    return this.run('push', { ref, before, after: sha }, { sha, ref }, inputs, options);
  }

  onPullRequest(pull: PullRequest, inputs: StepInputs = {}, options: RunOptions = {}): Promise<StepResult> {
    const { number, branch, source } = pull;
    const labels = (options.staleLabels ?? pull.labels).map((name) => ({ name }));
    const head = { sha: this.origin.git('rev-parse', branch), ref: branch, repo: { full_name: source } };
    const fields = {
      number,
      pull_request: { number, head, labels, base: { sha: options.staleBase ?? this.main, ref: 'main' } },
    };
    if (options.isTarget)
      return this.run('pull_request_target', fields, { sha: this.main, ref: 'refs/heads/main' }, inputs, options);
    const commit = { sha: this.origin.merge(this.main, head.sha), ref: `refs/pull/${number}/merge` };
    return this.run('pull_request', fields, commit, inputs, options);
  }

  onMergeGroup(pull: PullRequest, inputs: StepInputs = {}): Promise<StepResult> {
    const commit = {
      sha: this.origin.merge(this.main, pull.branch),
      ref: `refs/heads/gh-readonly-queue/main/pr-${pull.number}-${this.main}`,
    };
    const group = { base_sha: this.main, head_sha: commit.sha, head_ref: commit.ref };
    return this.run('merge_group', { merge_group: group }, commit, inputs, {});
  }

  /** The workflow that follows the last run, which was for this pull request. It builds nothing. */
  onWorkflowRun({ branch, source }: PullRequest, headSha = this.origin.git('rev-parse', branch)): Promise<StepResult> {
    const repository = { full_name: source, owner: { login: source.replace(/\/.*/, '') } };
    const run = { id: this.runs, event: 'pull_request', head_sha: headSha, head_branch: branch, pull_requests: [] };
    const fields = { workflow_run: { ...run, head_repository: repository } };
    const options = { build: () => undefined };
    return this.run('workflow_run', fields, { sha: this.main, ref: 'refs/heads/main' }, { objects: '' }, options);
  }

  private async run(
    event: string,
    fields: Payload,
    { sha, ref }: { sha: string; ref: string },
    inputs: StepInputs,
    options: RunOptions,
  ): Promise<StepResult> {
    const { github } = this;
    this.checkOut(options.checkout ?? sha);
    if (options.build) options.build();
    else execFileSync('bash', ['-ec', BUILD_COMMAND]);

    const repository = { full_name: FULL_NAME, default_branch: 'main', clone_url: github.cloneUrl };
    writeFile('../event.json', JSON.stringify(payload(event.replace(/_target$/, ''), { ...fields, repository })));
    github.calls = [];
    github.storage.run = { id: String(++this.runs), ref };
    const env = {
      ...github.variables,
      GITHUB_REPOSITORY: FULL_NAME,
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: path.resolve('../event.json'),
      GITHUB_SHA: sha,
      GITHUB_REF: ref,
      GITHUB_WORKFLOW: 'CI',
      GITHUB_JOB: 'bpf',
      GITHUB_RUN_ID: String(this.runs),
      GITHUB_RUN_ATTEMPT: '1',
      ACTIONS_RESULTS_URL: github.url,
      ACTIONS_CACHE_SERVICE_V2: 'true',
      ACTIONS_RUNTIME_TOKEN: jwt({ scp: `Actions.Results:${this.runs}:job` }),
      ...options.env,
    };
    return runBundle({ ...this.inputs, ...inputs }, env);
  }

  /** As actions/checkout does it: one commit, without its parents. */
  private checkOut(commit: string): void {
    for (const entry of fs.readdirSync('.')) fs.rmSync(entry, { recursive: true });
    const workspace = new Repository(process.cwd());
    workspace.git('init');
    workspace.git('fetch', '--depth=1', this.origin.folder, commit);
    workspace.git('checkout', '--detach', 'FETCH_HEAD');
  }
}
