// The repository's clone address: fetching over HTTP, and Git LFS.

import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';

import { jsonOf, ok, refusal, type Reply, type Request } from './http';
import type { GitHub } from './index';

export function serveGit(github: GitHub, request: Request): Reply {
  const { url, headers, body } = request;
  const [, service = ''] = url.pathname.split('.git/');
  const login = Buffer.from(`x-access-token:${github.token}`).toString('base64');
  if (service.startsWith('lfs-store/')) return storeLargeFile(github, request, service.slice('lfs-store/'.length));
  if (headers.authorization !== `Basic ${login}` || !github.permissions.contents) return refusal(403, 'Forbidden');

  if (service === 'info/lfs/objects/batch') {
    if (github.permissions.contents !== 'write') return refusal(403, 'Forbidden');
    const objects = (jsonOf(request) as { objects: { oid: string }[] }).objects.map(({ oid }) => {
      const action = { href: `${github.cloneUrl}/lfs-store/${oid}`, header: { Authorization: `Ticket ${oid}` } };
      return { oid, actions: github.largeFiles.has(oid) ? undefined : { upload: action, verify: action } };
    });
    return ok({ objects });
  }

  const isGreeting = service === 'info/refs';
  const args = ['upload-pack', '--stateless-rpc', ...(isGreeting ? ['--advertise-refs'] : []), '.'];
  const input = headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body;
  return {
    ...ok(github.repository.bytes(args, input, { GIT_PROTOCOL: 'version=2' })),
    headers: { 'content-type': `application/x-git-upload-pack-${isGreeting ? 'advertisement' : 'result'}` },
  };
}

function storeLargeFile({ largeFiles }: GitHub, { method, headers, body }: Request, oid: string): Reply {
  if (headers.authorization !== `Ticket ${oid}`) return refusal(403, 'Forbidden');
  if (method === 'PUT' && createHash('sha256').update(body).digest('hex') === oid) largeFiles.set(oid, body);
  return largeFiles.has(oid) ? ok({}) : refusal(404, 'Not Found');
}
