// The runner's cache and artifact services, with the blob store behind them.

import { unzipSync } from 'fflate';

import { jsonOf, ok, refusal, type Reply, type Request } from './http';

const DEFAULT_REF = 'refs/heads/main';

interface Message {
  key: string;
  version: string;
  restore_keys?: string[];
  name: string;
}

export class Storage {
  readonly blobs = new Map<string, Buffer>();
  readonly caches: { key: string; version: string; ref: string; blob: string }[] = [];
  readonly artifacts: { id: number; name: string; run: string; blob: string }[] = [];
  /** Of the run in progress. */
  run = { id: '', ref: DEFAULT_REF };

  constructor(private readonly origin: () => string) {}

  /** As GitHub does after a week without use, or when the repository's entries take too much room. */
  evict(): void {
    this.caches.length = 0;
  }

  blobUrl(name: string): string {
    return `${this.origin()}/blobs/store/${name}`;
  }

  /** The files of the newest artifact whose name matches. */
  artifact(name: RegExp): Record<string, Buffer> {
    const zip = this.blobs.get(this.artifacts.filter((each) => name.test(each.name)).pop()?.blob ?? '');
    const files = Object.entries(zip ? unzipSync(new Uint8Array(zip)) : {});
    return Object.fromEntries(files.map(([file, content]) => [file, Buffer.from(content)]));
  }

  addArtifact(name: string, content?: Uint8Array): string {
    const id = this.artifacts.length + 1;
    this.artifacts.push({ id, name, run: this.run.id, blob: `artifact-${id}` });
    if (content) this.blobs.set(`artifact-${id}`, Buffer.from(content));
    return `artifact-${id}`;
  }

  /** A run sees the cache entries of its own ref, and then those of the default branch. */
  call(request: Request): Reply {
    const { key, version, restore_keys = [], name } = jsonOf(request) as Message;
    const entries = (ref: string): Storage['caches'] =>
      this.caches.filter((each) => each.ref === ref && each.version === version);
    switch (request.url.pathname.split('/').pop()) {
      case 'GetCacheEntryDownloadURL': {
        const [entry] = [this.run.ref, DEFAULT_REF].flatMap((ref) =>
          [key, ...restore_keys].flatMap((prefix) =>
            entries(ref)
              .filter((each) => each.key.startsWith(prefix))
              .reverse(),
          ),
        );
        return ok(
          entry ? { ok: true, signed_download_url: this.blobUrl(entry.blob), matched_key: entry.key } : { ok: false },
        );
      }
      case 'CreateCacheEntry': {
        if (entries(this.run.ref).some((each) => each.key === key))
          return { status: 409, body: { msg: 'already exists' } };
        const blob = `cache-${this.blobs.size}`;
        this.caches.push({ key, version, ref: this.run.ref, blob });
        return ok({ ok: true, signed_upload_url: this.blobUrl(blob) });
      }
      case 'CreateArtifact':
        if (this.artifacts.some((each) => each.name === name && each.run === this.run.id)) {
          return { status: 409, body: { msg: 'an artifact with this name already exists on the workflow run' } };
        }
        return ok({ ok: true, signed_upload_url: this.blobUrl(this.addArtifact(name)) });
      case 'FinalizeCacheEntryUpload':
      case 'FinalizeArtifact':
        return ok({ ok: true, entry_id: '1', artifact_id: String(this.artifacts.length) });
      default:
        return refusal(404, 'no such method');
    }
  }

  /** Azure's protocol: a blob comes whole, or as blocks and then a list of them. */
  blob({ method, url, body }: Request): Reply {
    const name = url.pathname.split('/').pop() ?? '';
    if (method === 'GET') return this.blobs.has(name) ? ok(this.blobs.get(name)) : refusal(404, 'no such blob');
    if (url.searchParams.get('comp') === 'blocklist') {
      const ids = body.toString().match(/(?<=<Latest>)[^<]+/g) ?? [];
      this.blobs.set(name, Buffer.concat(ids.flatMap((id) => this.blobs.get(name + id) ?? [])));
    } else {
      this.blobs.set(name + (url.searchParams.get('blockid') ?? ''), body);
    }
    return { status: 201 };
  }
}
