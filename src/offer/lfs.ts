// Git LFS, through its batch API: a commit made through GitHub's API passes no filter.

import * as v from 'valibot';

import { sha256 } from '../support/digest';
import { basicAuthorization } from '../support/git';

const MEDIA_TYPE = 'application/vnd.git-lfs+json';

const action = v.optional(v.object({ href: v.string(), header: v.optional(v.record(v.string(), v.string())) }));
const batchReply = v.object({
  objects: v.tuple([
    v.object({
      error: v.optional(v.object({ message: v.string() })),
      actions: v.optional(v.object({ upload: action, verify: action })),
    }),
  ]),
});

export function lfsPointer(content: Buffer): Buffer {
  return Buffer.from(
    `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(content)}\nsize ${content.length}\n`,
  );
}

export async function uploadToLfs(cloneUrl: string, token: string, content: Buffer): Promise<void> {
  const object = { oid: sha256(content), size: content.length };
  const json = { accept: MEDIA_TYPE, 'content-type': MEDIA_TYPE };
  const batch = await send(
    'POST',
    { href: `${cloneUrl}/info/lfs/objects/batch`, header: { authorization: basicAuthorization(token) } },
    json,
    JSON.stringify({ operation: 'upload', transfers: ['basic'], objects: [object] }),
  );
  // The reply has no actions for content that the server already holds.
  const [{ error, actions }] = v.parse(batchReply, await batch.json()).objects;
  if (error) throw new Error(`Git LFS refuses an object: ${error.message}`);
  if (actions?.upload) await send('PUT', actions.upload, { 'content-type': 'application/octet-stream' }, content);
  if (actions?.verify) await send('POST', actions.verify, json, JSON.stringify(object));
}

async function send(
  method: string,
  target: NonNullable<v.InferOutput<typeof action>>,
  defaults: Record<string, string>,
  body: string | Buffer,
): Promise<Response> {
  const headers = new Headers(defaults);
  for (const [name, value] of Object.entries(target.header ?? {})) headers.set(name, value);
  const response = await fetch(target.href, { method, headers, body });
  if (!response.ok) throw new Error(`Git LFS answers ${response.status} to an upload, which takes "contents: write"`);
  return response;
}
