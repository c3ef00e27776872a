// The repository's releases, and the files that are attached to them.

import { identify } from './description';
import { NOT_FOUND, ok, refusal, type Reply, type Request } from './http';
import type { GitHub } from './index';
import type { Handler } from './rest';

export interface Release {
  id: number;
  tag_name: string;
  body?: string;
  draft?: boolean;
  prerelease?: boolean;
  make_latest?: string;
  assets: { id: number; name: string; content: Buffer }[];
}

const UPLOADS = '/releases/uploads';
const releases = new WeakMap<GitHub, Release[]>();
let lastId = 0;

export function releasesOf(github: GitHub): Release[] {
  const list = releases.get(github) ?? [];
  releases.set(github, list);
  return list;
}

function published(github: GitHub, tag: string): Release | undefined {
  return releasesOf(github).find((each) => each.tag_name === tag && !each.draft);
}

function releaseJson(github: GitHub, release: Release): object {
  const repository = new URL(github.page).pathname;
  return {
    ...release,
    html_url: `${github.page}/releases/tag/${release.tag_name}`,
    upload_url: `${github.url}${repository}${UPLOADS}/repos${repository}/releases/${release.id}/assets{?name,label}`,
    assets: release.assets.map(({ id, name }) => ({ id, name })),
  };
}

/** As with immutable releases, only a draft can be changed. */
function withDraft(github: GitHub, id: string | undefined, change: (release: Release) => Reply): Reply {
  const release = releasesOf(github).find((each) => each.id === Number(id));
  if (!release) return NOT_FOUND;
  return release.draft ? change(release) : refusal(422, 'The release is immutable');
}

/** A release that is published gets its tag from the default branch, unless the tag exists. */
function saved(github: GitHub, release: Release, status: number): Reply {
  const tag = `refs/tags/${release.tag_name}`;
  if (!release.draft && !github.repository.find(tag)) github.repository.git('update-ref', tag, 'main');
  return ok(releaseJson(github, release), status);
}

export const RELEASES: Record<string, Handler> = {
  'repos/list-releases': (github) => releasesOf(github).map((each) => releaseJson(github, each)),
  'repos/get-release-by-tag': (github, { tag = '' }) => {
    const release = published(github, tag);
    return release ? ok(releaseJson(github, release)) : NOT_FOUND;
  },
  'repos/create-release': (github, _, body) => {
    const release = { tag_name: '', ...body, id: ++lastId, assets: [] };
    if (published(github, release.tag_name)) return refusal(422, 'Validation Failed: tag_name already exists');
    releasesOf(github).push(release);
    return saved(github, release, 201);
  },
  'repos/update-release': (github, { release_id }, body) =>
    withDraft(github, release_id, (release) => saved(github, Object.assign(release, body), 200)),
  'repos/delete-release': (github, { release_id }) =>
    withDraft(github, release_id, (release) => {
      releasesOf(github).splice(releasesOf(github).indexOf(release), 1);
      return { status: 204 };
    }),
  'repos/get-release-asset': (github, { asset_id }) => {
    const assets = releasesOf(github).flatMap((release) => release.assets);
    const asset = assets.find(({ id }) => id === Number(asset_id));
    return asset ? redirection(github, asset) : NOT_FOUND;
  },
};

function redirection({ storage }: GitHub, { id, content }: Release['assets'][number]): Reply {
  storage.blobs.set(`asset-${id}`, content);
  return { status: 302, headers: { location: storage.blobUrl(`asset-${id}`) } };
}

/** What lies below the repository's /releases/: downloads, which take no token, and the server for uploads. */
export function serveDownload(github: GitHub, request: Request): Reply {
  const [, upload] = request.url.href.split(UPLOADS);
  if (upload) return receiveAsset(github, request, new URL(upload, github.url));
  if (request.headers.authorization) throw new Error('a download came with a token');
  const [tag = '', name] = request.url.pathname.split('/').slice(-2);
  const asset = published(github, tag)?.assets.find((each) => each.name === name);
  return asset && !privateOnes.has(github) ? redirection(github, asset) : NOT_FOUND;
}

/** The servers whose files only the API gives out. */
export const privateOnes = new WeakSet<GitHub>();

function receiveAsset(github: GitHub, { method, headers, body }: Request, url: URL): Reply {
  const { operation, parameters } = identify(method, url, undefined);
  if (operation !== 'repos/upload-release-asset') throw new Error(`${operation} is no upload`);
  if (headers.authorization !== `token ${github.token}`) return refusal(401, 'Bad credentials');
  if (github.permissions.contents !== 'write') return refusal(403, 'Resource not accessible by integration');
  const { release_id, name = '' } = parameters;
  return withDraft(github, release_id, ({ assets }) => {
    if (assets.some((each) => each.name === name)) return refusal(422, 'Validation Failed: name already exists');
    assets.push({ id: ++lastId, name, content: body });
    return ok({ id: lastId, name }, 201);
  });
}
