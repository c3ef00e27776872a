// Publishes the checked-out commit as a release, with binaries and an image that were built from it. release.yml runs
// this, and docs/install.md describes it. It can be run again after a failure.
// Usage: release VERSION IMAGE FOLDER

import fs from 'node:fs';
import path from 'node:path';

import * as v from 'valibot';

import { MACHINES, pinnedImage, type Release, RELEASE_FILE, sourcesDigest } from '../src/engine/release';
import { type Api, connect, ifFound, isForbidden } from '../src/github/client';
import { sha256 } from '../src/support/digest';
import { messageOf } from '../src/support/errors';
import { capture } from '../src/support/process';

const FINAL_TAG = /^v\d+\.\d+\.\d+$/;

type Assets = Map<string, Buffer>;

function binaryName(machine: string): string {
  return `bpftrim-linux-${machine}.tar.gz`;
}

/** From `folder`, the binaries and the name of the image with kernels. Then their checksums. */
function readAssets(folder: string): Assets {
  const names = [...MACHINES.map(binaryName), 'image.txt'];
  const assets = new Map(names.map((name) => [name, fs.readFileSync(path.join(folder, name))]));
  const sums = [...assets].map(([name, content]) => `${sha256(content)}  ${name}\n`);
  return assets.set('SHA256SUMS', Buffer.from(sums.join('')));
}

/** A commit on no branch, which adds the record to the checked-out one. A version's tag never moves. */
async function tagRelease(api: Api, release: Release): Promise<string> {
  const { git } = api.rest;
  const [parent = '', base = ''] = (await capture('git', ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
  const content = Buffer.from(`${JSON.stringify(release, null, 2)}\n`).toString('base64');
  const blob = (await git.createBlob({ ...api.repo, content, encoding: 'base64' })).data.sha;
  const entries = [{ path: RELEASE_FILE, mode: '100644' as const, type: 'blob' as const, sha: blob }];
  const tree = (await git.createTree({ ...api.repo, base_tree: base, tree: entries })).data.sha;

  const tagged = (await ifFound(git.getRef({ ...api.repo, ref: `tags/${release.tag}` })))?.data.object.sha;
  if (tagged) {
    const commit = await ifFound(git.getCommit({ ...api.repo, commit_sha: tagged }));
    if (commit?.data.tree.sha === tree) return tagged;
    throw new Error(`the tag ${release.tag} exists, and names other files. Release another version`);
  }
  const message = `Release ${release.tag}`;
  const { sha } = (await git.createCommit({ ...api.repo, message, tree, parents: [parent] })).data;
  await git.createRef({ ...api.repo, ref: `refs/tags/${release.tag}`, sha });
  return sha;
}

/** It stays a draft until it is whole, since an immutable release takes no file later. */
async function publish(api: Api, release: Release, assets: Assets, isLatest: boolean): Promise<void> {
  const { repos } = api.rest;
  const body = [
    `The Action: \`uses: ${release.owner}/${release.repo}@${release.tag}\``,
    `The container image, pinned by its digest:\n\n    ${String(assets.get('image.txt')).trim()}`,
    `The same without kernels, which the Action pulls:\n\n    ${release.image}`,
  ].join('\n\n');
  const fields = { tag_name: release.tag, name: release.tag, body, prerelease: !FINAL_TAG.test(release.tag) };
  const { id, upload_url } = (await repos.createRelease({ ...api.repo, ...fields, draft: true })).data;
  for (const [name, data] of assets) {
    await api.request(`POST ${upload_url}`, { name, data, headers: { 'content-type': 'application/octet-stream' } });
  }
  await repos.updateRelease({ ...api.repo, release_id: id, draft: false, make_latest: isLatest ? 'true' : 'false' });
}

async function moveTag(api: Api, tag: string, sha: string): Promise<void> {
  const { git } = api.rest;
  const ref = `tags/${tag}`;
  if (await ifFound(git.getRef({ ...api.repo, ref }))) await git.updateRef({ ...api.repo, ref, sha, force: true });
  else await git.createRef({ ...api.repo, ref: `refs/${ref}`, sha });
}

async function main([version = '', image = '', folder = '']: string[]): Promise<void> {
  const [, own] = /^project\(bpftrim VERSION (\S+)/m.exec(fs.readFileSync('CMakeLists.txt', 'utf8')) ?? [];
  if (/^(\d+\.\d+\.\d+)(-[a-z0-9]+(\.[a-z0-9]+)*)?$/.exec(version)?.[1] !== (own ?? ''))
    throw new Error(`"${version}" is neither the version of CMakeLists.txt, ${String(own)}, nor a prerelease of it`);
  if (!v.is(pinnedImage, image)) throw new Error(`"${String(image)}" is no image with its digest`);
  const { GITHUB_TOKEN: token = '', GITHUB_SERVER_URL: server } = process.env;
  const api = connect(token);
  if (!api || !server) throw new Error('this needs the variables of a job on GitHub, and GITHUB_TOKEN');

  const assets = readAssets(folder);
  const binary = (machine: string): Release['binaries']['amd64'] => {
    const name = binaryName(machine);
    return { name, sha256: sha256(assets.get(name) ?? '') };
  };
  const tag = `v${version}`;
  const binaries = { amd64: binary('amd64'), arm64: binary('arm64') };
  const release: Release = { version: 1, server, ...api.repo, tag, sources: sourcesDigest('.'), image, binaries };
  const commit = await tagRelease(api, release);

  const earlier = await api.paginate(api.rest.repos.listReleases, { ...api.repo, per_page: 100 });
  const published = earlier.filter(({ draft }) => !draft).map(({ tag_name }) => tag_name);
  const later = published.filter(
    (each) => FINAL_TAG.test(each) && each.localeCompare(tag, 'en', { numeric: true }) > 0,
  );
  const isFinal = FINAL_TAG.test(tag);
  if (!published.includes(tag)) {
    for (const { id } of earlier.filter(({ tag_name }) => tag_name === tag))
      await api.rest.repos.deleteRelease({ ...api.repo, release_id: id });
    await publish(api, release, assets, isFinal && later.length === 0);
  }
  console.log(`${tag} is published, and names ${commit}.`);

  // Last, so that nobody who follows it gets a release whose files are missing.
  const major = tag.replace(/\..*/, '');
  if (!isFinal || later.some((each) => each.startsWith(`${major}.`))) return;
  await moveTag(api, major, commit);
  console.log(`So does ${major}.`);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  const hint = isForbidden(error)
    ? '. The token needs "contents: write", and for a tag on other workflows also "workflows: write": set RELEASE_TOKEN'
    : '';
  console.error(`The release failed: ${messageOf(error)}${hint}`);
  process.exitCode = 1;
});
