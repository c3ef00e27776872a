// One note for each merge request and key, updated in place.

import { setTimeout as sleep } from 'node:timers/promises';

import * as v from 'valibot';

import { commentMarker } from '../summary/comment';
import { messageOf } from '../support/errors';
import type { Pipeline } from './pipeline';

const TRIES = 3;
const TIMEOUT_SECONDS = 60;
const LONGEST_WAIT_SECONDS = 90;
const NEEDED_TOKEN = 'BPFTRIM_NOTE_TOKEN must be a valid token with the scope api, of a Reporter of this project';

const account = v.object({ id: v.number() });
const note = v.object({ id: v.number(), body: v.nullable(v.string()), author: v.nullable(account) });

/** A failure that may pass. */
class Outage extends Error {
  constructor(
    message: string,
    readonly waitSeconds = 1,
  ) {
    super(message);
  }
}

/** Returns what became of it, as a sentence. Unless `mayCreate` is set, only an earlier note is updated. */
export async function putNote(pipeline: Pipeline, markdown: string, mayCreate: boolean): Promise<string> {
  // GitLab runs a line that starts with a slash as a quick action, and a verifier's log can have any line.
  const body = `${commentMarker(pipeline.key)}\n${markdown.replace(/^\//gm, ' /')}`;
  for (let tries = 1; ; tries++) {
    try {
      // Each try looks first, since a write that seemed to fail may have landed.
      return await tryNote(pipeline, body, mayCreate);
    } catch (error) {
      if (!(error instanceof Outage) || tries === TRIES || error.waitSeconds > LONGEST_WAIT_SECONDS) throw error;
      await sleep(error.waitSeconds * 1000);
    }
  }
}

async function tryNote(pipeline: Pipeline, body: string, mayCreate: boolean): Promise<string> {
  const { mergeRequest } = pipeline;
  const [oldest, ...others] = await ownNotes(pipeline);
  // Pipelines can end out of order, and that of an earlier commit must not have the last word.
  const { sha } = await read(v.object({ sha: v.nullable(v.string()) }), await request(pipeline, 'GET', mergeRequest));
  if (sha !== pipeline.commit) return 'The merge request has a later commit, whose pipeline will write the note.';

  // These come from pipelines that raced.
  for (const { id } of others) await request(pipeline, 'DELETE', `${mergeRequest}/notes/${id}`);
  if (oldest) {
    if (oldest.body !== body) await request(pipeline, 'PUT', `${mergeRequest}/notes/${oldest.id}`, { body });
    return 'The note is up to date.';
  }
  if (!mayCreate) return 'There is no note to update.';
  await request(pipeline, 'POST', `${mergeRequest}/notes`, { body });
  return 'The note is written.';
}

/** The oldest first. Anyone can copy the marker into a note, so the author counts too. */
async function ownNotes(pipeline: Pipeline): Promise<v.InferOutput<typeof note>[]> {
  const self = await read(account, await request(pipeline, 'GET', 'user'));
  const marker = commentMarker(pipeline.key);
  const own = [];
  for (let page = 1; page > 0;) {
    const query = `order_by=created_at&sort=asc&per_page=100&page=${page}`;
    const response = await request(pipeline, 'GET', `${pipeline.mergeRequest}/notes?${query}`);
    const notes = await read(v.array(note), response);
    own.push(...notes.filter(({ author, body }) => author?.id === self.id && body?.startsWith(marker)));
    page = Number(response.headers.get('x-next-page'));
  }
  return own;
}

async function request({ apiUrl, token }: Pipeline, method: string, route: string, json?: object): Promise<Response> {
  // The error of a bad header would print it.
  if (!/^[!-~]+$/.test(token)) throw new Error(NEEDED_TOKEN);
  const response = await fetch(`${apiUrl}/${route}`, {
    method,
    headers: { authorization: `Bearer ${token}`, ...(json && { 'content-type': 'application/json' }) },
    body: json && JSON.stringify(json),
    // A redirect could turn a write into a read that succeeds.
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
  }).catch((error: unknown) => {
    throw new Outage(`${method} ${route} got no answer: ${messageOf((error as Error).cause ?? error)}`);
  });
  const { ok, status, headers } = response;
  if (ok) return response;
  const problem = `GitLab answers ${method} ${route} with HTTP ${status}`;
  if (status === 429 || status >= 500) throw new Outage(problem, Number(headers.get('retry-after') ?? 1) || 0);
  throw new Error([401, 403, 404].includes(status) ? `${problem}. ${NEEDED_TOKEN}` : problem);
}

async function read<Schema extends v.GenericSchema>(
  schema: Schema,
  response: Response,
): Promise<v.InferOutput<Schema>> {
  const result = v.safeParse(schema, await response.json().catch(() => undefined));
  if (!result.success) throw new Outage(`the answer from ${response.url} is not that of GitLab's API`);
  return result.output;
}
