// Whole pipelines through gitlab-ci-local, which checks them against GitLab's schema, and a stand-in for the
// endpoints that they call.

import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';

import YAML from 'yaml';

import { ENGINE, REPOSITORY, writeFile } from '../../action/support/files';
import { MergeRequest } from './merge-request';
import { attempt, type Environment, KERNEL, type Outcome, run } from './tools';

const TEMPLATES = path.join(REPOSITORY, 'examples/gitlab');
const RUNNER = path.join(REPOSITORY, 'test/recipes/node_modules/gitlab-ci-local/src/index.js');
export const NOTE_SCRIPT = path.join(REPOSITORY, 'dist/gitlab-note.cjs');
const STATE = '.gitlab-ci-local';
const PROJECT_ID = '7';
const JOB_TOKEN = 'job-token';

export interface Project {
  /** For the main template, beyond those of the example. */
  inputs?: Record<string, string | number | boolean>;
  /** For the sharded template, which is included only with these. */
  shardInputs?: Record<string, number>;
  /** Merged into .gitlab-ci.yml. */
  more?: Record<string, unknown>;
}

interface Example {
  include: { local: string; inputs: Record<string, string | number> }[];
  build: Record<string, unknown>;
}

/** Makes the working directory a repository with the example's pipeline, whose build copies the objects of source/. */
export async function createProject({ inputs, shardInputs, more }: Project = {}): Promise<void> {
  fs.cpSync(TEMPLATES, 'ci', { recursive: true });
  const { include, build, ...rest } = YAML.parse(fs.readFileSync('ci/.gitlab-ci.yml', 'utf8')) as Example;
  for (const entry of include) {
    const checkOptions = `${String(entry.inputs['check-options'])} ${KERNEL}`;
    Object.assign(
      entry.inputs,
      { 'time-budget': 2, 'check-options': checkOptions, 'optimize-options': KERNEL },
      inputs,
    );
  }
  if (shardInputs) include.push({ local: 'ci/bpftrim-shards.gitlab-ci.yml', inputs: shardInputs });

  // The jobs on the image get no command that the image lacks, such as curl, git or jq.
  const tools = path.resolve('../image-tools');
  fs.mkdirSync(tools);
  fs.symlinkSync(ENGINE, path.join(tools, 'bpftrim'));
  for (const tool of ['cp', 'mkdir']) fs.symlinkSync(`/bin/${tool}`, path.join(tools, tool));
  for (const template of ['ci/bpftrim.gitlab-ci.yml', 'ci/bpftrim-shards.gitlab-ci.yml']) {
    const text = fs.readFileSync(template, 'utf8').replace('/usr/local/share/bpftrim/gitlab-note.cjs', NOTE_SCRIPT);
    writeFile(
      template,
      text.replace(/^(?:bpftrim-(?:check|optimize|shard)):\n[^]*? {2}script:\n/gm, `$&    - PATH=${tools}\n`),
    );
  }

  writeFile(
    '.gitlab-ci.yml',
    YAML.stringify({
      ...rest,
      include,
      default: { before_script: ['echo "The defaults are not for this job" && false'] },
      build: { ...build, before_script: ['mkdir build'], script: ['cp source/* build/'] },
      ...more,
    }),
  );
  writeFile('.gitignore', `/${STATE}/\n`);
  await run('git init --quiet --initial-branch main');
}

/** Runs a pipeline on what is in the working directory. Only the cache stays from the last one. */
export async function pipeline(variables: Environment, jobs = ''): Promise<Outcome> {
  for (const folder of ['artifacts', 'builds']) fs.rmSync(path.join(STATE, folder), { recursive: true, force: true });
  await run('git add . && git commit --quiet --allow-empty -m test');
  const options = Object.entries(variables).map(([name, value]) => `--variable '${name}=${value}'`);
  return attempt(
    `'${process.execPath}' '${RUNNER}' ${jobs} --force-shell-executor --shell-isolation --no-artifacts-to-source \
      --no-color --home .. ${options.join(' ')}`,
  );
}

/** The path of a file among a job's artifacts in the last pipeline. */
export function artifact(job: string, file: string): string {
  return path.resolve(STATE, 'artifacts', job, file);
}

export function clearCache(): void {
  fs.rmSync(path.join(STATE, 'cache'), { recursive: true });
}

/** Serves single files from the artifacts of a branch's last successful pipeline, and one merge request. */
export class GitLab {
  /** Answers every request with this status. */
  failure?: number;
  /** Set where job tokens are refused, and this access token is wanted. */
  accessToken?: string;

  readonly request = new MergeRequest(PROJECT_ID);

  private readonly files = new Map<string, Buffer>();
  private readonly server = http.createServer((request, response) => {
    if (!request.url?.includes('/jobs/artifacts/')) {
      void this.request.serve(request, response);
      return;
    }
    const body = this.isAuthorized(request) ? this.find(request) : undefined;
    response.statusCode = this.failure ?? (body ? 200 : 404);
    response.end(response.statusCode === 200 ? body : '{"message":"Not available"}');
  });

  async start(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  stop(): void {
    this.server.close();
  }

  /** Keeps the artifacts of the last pipeline as those of `branch`. */
  keep(branch: string): void {
    for (const job of fs.readdirSync(path.join(STATE, 'artifacts'))) {
      const folder = artifact(job, 'bpftrim-out');
      for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
        const file = path.join(folder, name);
        if (fs.statSync(file).isFile()) this.files.set(`${branch} ${job} bpftrim-out/${name}`, fs.readFileSync(file));
      }
    }
  }

  /** GitLab's variables in the pipeline of a push to the default branch. */
  push(): Environment {
    return {
      CI_API_V4_URL: `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/api/v4`,
      CI_JOB_TOKEN: JOB_TOKEN,
      CI_DEFAULT_BRANCH: 'main',
      no_proxy: '127.0.0.1',
    };
  }

  /** Those in the pipeline of a merge request. */
  mergeRequest(target = 'main'): Environment {
    return {
      ...this.push(),
      CI_PIPELINE_SOURCE: 'merge_request_event',
      CI_COMMIT_BRANCH: '',
      CI_COMMIT_REF_SLUG: 'feature',
      ...this.request.variables(),
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: target,
    };
  }

  private isAuthorized(request: http.IncomingMessage): boolean {
    if (this.accessToken) return request.headers.authorization === `Bearer ${this.accessToken}`;
    return urlOf(request).searchParams.get('job_token') === JOB_TOKEN;
  }

  private find(request: http.IncomingMessage): Buffer | undefined {
    const url = urlOf(request);
    const [, branch = '', file = ''] =
      new RegExp(`^/api/v4/projects/${PROJECT_ID}/jobs/artifacts/([^/]+)/raw/(.+)$`).exec(url.pathname) ?? [];
    return this.files.get(`${decodeURIComponent(branch)} ${url.searchParams.get('job') ?? ''} ${file}`);
  }
}

function urlOf(request: http.IncomingMessage): URL {
  return new URL(request.url ?? '', 'http://127.0.0.1');
}
