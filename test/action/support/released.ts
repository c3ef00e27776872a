// A released copy of the Action.

import fs from 'node:fs';
import path from 'node:path';

import { type Release, RELEASE_FILE, sourcesDigest } from '../../../src/engine/release';
import { sha256 } from '../../../src/support/digest';
import { REPOSITORY, writeFile } from './files';
import type { GitHub } from './github';
import { releasesOf } from './github/releases';

export const TAG = 'v1.2.3';
export const ASSET = 'bpftrim.tar.gz';

/**
 * Attaches `archive` to a release on `github`, and lays out beside the workspace the Action of that release. Returns
 * the variable with which a run takes that copy.
 */
export function release(
  github: GitHub,
  image: string,
  archive: Buffer,
  changes: Partial<Release> = {},
): Record<string, string> {
  releasesOf(github).splice(0, Infinity, { id: 1, tag_name: TAG, assets: [{ id: 1, name: ASSET, content: archive }] });
  const folder = path.resolve('../action');
  if (!fs.existsSync(folder)) {
    fs.mkdirSync(folder);
    for (const entry of fs.readdirSync(REPOSITORY).filter((each) => each !== RELEASE_FILE))
      fs.symlinkSync(path.join(REPOSITORY, entry), path.join(folder, entry));
  }
  const binary = { name: ASSET, sha256: sha256(archive) };
  const record: Release = {
    ...{ version: 1, server: github.url, owner: 'owner', repo: 'project', tag: TAG },
    ...{ sources: sourcesDigest(folder), image, binaries: { amd64: binary, arm64: binary }, ...changes },
  };
  writeFile(path.join(folder, RELEASE_FILE), JSON.stringify(record));
  return { GITHUB_ACTION_PATH: folder };
}
