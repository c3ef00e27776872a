// A stand-in for GitHub on loopback. It holds each REST request against GitHub's OpenAPI description, and enforces
// the API's version, permissions, paging and the length of a comment.

import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

import { identify } from './description';
import { serveGit } from './git-server';
import { jsonOf, ok, refusal, type Reply, type Request } from './http';
import { serveDownload } from './releases';
import type { Repository } from './repository';
import { type Body, type Comment, HANDLERS, type Permission, type PullRequest } from './rest';
import { GITHUB_COM, type ServerKind } from './server-kind';
import { Storage } from './storage';

export const FULL_NAME = 'owner/project';
export const ACTIONS_BOT = 'github-actions[bot]';
export const SERVER_URL = GITHUB_COM.url;

const LOST: Reply = { status: 0 };

/** Decides the reply to one call. `perform` does what the call asks for. */
export type Fault = (perform: () => Reply) => Reply;

export const FAULTS = {
  badGateway: () => refusal(502, 'Bad Gateway'),
  landedThenBadGateway: (perform) => (perform(), refusal(502, 'Bad Gateway')),
  landedThenHungUp: (perform) => (perform(), LOST),
  unprocessable: () => refusal(422, 'Validation Failed'),
  /** All that GitHub says of a ref whose commit has other workflows than the token may bring. */
  lacksWorkflows: () => refusal(403, 'Resource not accessible by integration'),
  secondaryLimit: () => refusal(403, 'You have exceeded a secondary rate limit', { 'retry-after': '1' }),
  quotaEndsSoon: () => spentQuota(0),
  quotaEndsInAnHour: () => spentQuota(3600),
} satisfies Record<string, Fault>;

function spentQuota(seconds: number): Reply {
  const reset = String(Math.floor(Date.now() / 1000) + seconds);
  return refusal(403, 'API rate limit exceeded', { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset });
}

export class GitHub {
  readonly token = 'stand-in-token';
  kind: ServerKind = GITHUB_COM;
  /** Whose token it is. */
  login = ACTIONS_BOT;
  permissions: Partial<Record<Permission, 'read' | 'write'>> = {
    contents: 'write',
    'pull-requests': 'write',
    actions: 'read',
  };
  allowsPullRequests = true;
  allowsDrafts = true;
  /** The logins and the slugs of teams that may be asked for a review. */
  collaborators: string[] = [];

  readonly comments: Comment[] = [];
  readonly pulls: PullRequest[] = [];
  readonly signed = new Set<string>();
  readonly largeFiles = new Map<string, Buffer>();
  readonly storage = new Storage(() => this.url);

  /** The API calls of the last run. */
  calls: { operation: string; isWrite: boolean }[] = [];
  readonly violations: string[] = [];

  private readonly faults: { operation: string; fault: Fault }[] = [];
  private readonly server = http.createServer((request, response) => void this.serve(request, response));
  private lastCommentId = 0;

  constructor(readonly repository: Repository) {}

  async start(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  async stop(): Promise<void> {
    this.server.closeAllConnections();
    this.server.close();
    await once(this.server, 'close');
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get page(): string {
    return `${this.kind.url}/${FULL_NAME}`;
  }

  /** What tells a run which kind of server this is. */
  get variables(): Record<string, string> {
    return { GITHUB_SERVER_URL: this.kind.url, GITHUB_API_URL: this.url + this.kind.restPath };
  }

  get cloneUrl(): string {
    return `${this.url}/${FULL_NAME}.git`;
  }

  get writes(): string[] {
    return this.calls.filter(({ isWrite }) => isWrite).map(({ operation }) => operation);
  }

  /** The next calls of an operation meet these faults, one each. */
  fail(operation: string, ...faults: Fault[]): void {
    this.faults.push(...faults.map((fault) => ({ operation, fault })));
  }

  addComment(issue: number, login: string, body: string): Comment {
    const comment = { id: ++this.lastCommentId, issue, login, body };
    this.comments.push(comment);
    return comment;
  }

  addPull(fields: Partial<PullRequest> & { branch: string }): PullRequest {
    const blank = { state: 'open', title: '', body: '', draft: false, labels: [], reviewers: [], events: [] };
    const pull = { number: this.pulls.length + 1, source: FULL_NAME, ...blank, ...fields };
    this.pulls.push(pull);
    return pull;
  }

  private async serve(incoming: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const { method = '', url = '', headers } = incoming;
    let reply: Reply;
    try {
      reply = this.route({ method, url: new URL(url, this.url), headers, body: await buffer(incoming) });
    } catch (error) {
      this.violations.push(`${method} ${url}: ${String(error)}`);
      reply = refusal(400, String(error));
    }
    if (reply === LOST) return void response.destroy();
    const type = Buffer.isBuffer(reply.body) ? 'application/octet-stream' : 'application/json';
    const body = Buffer.isBuffer(reply.body) ? reply.body : Buffer.from(reply.body ? JSON.stringify(reply.body) : '');
    response
      .writeHead(reply.status, { 'content-type': type, 'content-length': body.length, ...reply.headers })
      .end(body);
  }

  private route(request: Request): Reply {
    const { pathname } = request.url;
    if (pathname.includes('.ArtifactService/') && !this.kind.hasArtifacts) throw new Error('there is no such service');
    if (pathname.startsWith('/twirp/')) return this.storage.call(request);
    if (pathname.startsWith('/blobs/')) return this.storage.blob(request);
    if (pathname.startsWith(`/${FULL_NAME}.git/`)) return serveGit(this, request);
    if (pathname.startsWith(`/${FULL_NAME}/releases/`)) return serveDownload(this, request);
    if (request.headers.authorization !== `token ${this.token}`) return refusal(401, 'Bad credentials');
    if (pathname !== this.kind.graphqlPath) return this.rest(request);
    this.calls.push({ operation: 'graphql', isWrite: false });
    return ok({ data: { viewer: { login: this.login } } });
  }

  private rest(request: Request): Reply {
    const { apiVersions, restPath } = this.kind;
    const version = String(request.headers['x-github-api-version']);
    // GitHub would take its oldest version for a request that names none.
    if (!apiVersions.includes(version)) throw new Error(`its X-GitHub-Api-Version is ${version}`);
    if (!request.url.pathname.startsWith(restPath)) throw new Error('it lies outside the API');
    const url = new URL(request.url);
    url.pathname = url.pathname.slice(restPath.length);
    const body = jsonOf(request);
    const { operation, parameters } = identify(request.method, url, body);
    const isWrite = request.method !== 'GET';
    this.calls.push({ operation, isWrite });
    const [permission, handlers] = HANDLERS.find(([, each]) => operation in each) ?? [];
    const handle = handlers?.[operation];
    if (!permission || !handle) throw new Error(`the stand-in lacks ${operation}`);
    if (!url.pathname.startsWith(`/repos/${FULL_NAME}/`)) throw new Error('it is for another repository');

    const granted = this.permissions[permission];
    if (!granted || (isWrite && granted !== 'write')) return refusal(403, 'Resource not accessible by integration');
    const perform = (): Reply => {
      const result = handle(this, parameters, body as Body);
      return Array.isArray(result) ? paged(result, request.url) : result;
    };
    const index = this.faults.findIndex((each) => each.operation === operation);
    const [due] = index < 0 ? [] : this.faults.splice(index, 1);
    return due ? due.fault(perform) : perform();
  }
}

function paged(items: unknown[], url: URL): Reply {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  const headers = page * size < items.length ? { link: `<${next.href}>; rel="next"` } : undefined;
  return { ...ok(items.slice((page - 1) * size, page * size)), headers };
}
