// A stand-in for GitLab's API on one merge request and its notes.

import type http from 'node:http';
import { text } from 'node:stream/consumers';

import type { Environment } from './tools';

export const NOTE_TOKEN = 'api-token';
/** The account of that token. */
export const BOT = 11;
const IID = '3';
const HEAD = 'c0ffee'.padEnd(40, '0');

interface Note {
  id: number;
  body: string;
  author: { id: number };
}

type Reply = [status: number, json?: unknown, headers?: Record<string, string>];

export class MergeRequest {
  head = HEAD;
  /** The oldest first. */
  notes: Note[] = [];
  /** The method and the body of each. */
  readonly writes: string[] = [];
  /** The next writes land, and are then answered with these. */
  readonly faults: number[] = [];

  private lastId = 0;

  constructor(private readonly project: string) {}

  /** GitLab's variables about it. */
  variables(): Environment {
    return { CI_MERGE_REQUEST_PROJECT_ID: this.project, CI_MERGE_REQUEST_IID: IID, CI_COMMIT_SHA: HEAD };
  }

  addNote(author: number, body: string): Note {
    const note = { id: ++this.lastId, body, author: { id: author } };
    this.notes.push(note);
    return note;
  }

  async serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const { method = '', headers } = request;
    const content = await text(request);
    const { body = '' } = (headers['content-type'] === 'application/json' ? JSON.parse(content) : {}) as Partial<Note>;
    const url = new URL(request.url ?? '', 'http://127.0.0.1');
    const [status, json, more]: Reply =
      headers.authorization === `Bearer ${NOTE_TOKEN}` ? this.answer(method, url, body) : [401];
    if (method !== 'GET') this.writes.push(`${method} ${body}`);
    response.writeHead((method === 'GET' ? undefined : this.faults.shift()) ?? status, { ...more, 'retry-after': '0' });
    response.end(JSON.stringify(json));
  }

  private answer(method: string, { pathname, searchParams }: URL, body: string): Reply {
    const route = `${method} ${pathname.replace(`/api/v4/projects/${this.project}/merge_requests/${IID}`, '.')}`;
    if (route === 'GET /api/v4/user') return [200, { id: BOT }];
    if (route === 'GET .') return [200, { sha: this.head }];
    if (route === 'GET ./notes') return this.list(searchParams);
    if (route === 'POST ./notes') return body ? [201, this.addNote(BOT, body)] : [400];
    const note = this.notes.find(({ id }) => route === `${method} ./notes/${id}`);
    if (!note) return [404];
    if (note.author.id !== BOT) return [403];
    if (method === 'PUT') return body ? [200, Object.assign(note, { body })] : [400];
    if (method !== 'DELETE') return [405];
    this.notes = this.notes.filter((each) => each !== note);
    return [204];
  }

  private list(query: URLSearchParams): Reply {
    const [page, size] = [Number(query.get('page') ?? 1), Math.min(Number(query.get('per_page') ?? 20), 100)];
    const all = query.get('sort') === 'asc' ? this.notes : [...this.notes].reverse();
    const next = page * size < all.length ? String(page + 1) : '';
    return [200, all.slice((page - 1) * size, page * size), { 'x-next-page': next }];
  }
}
