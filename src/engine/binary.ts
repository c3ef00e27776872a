// Downloads the release's self-contained engine. Nothing of it is written or run unless its checksum is the release's.

import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';

import * as core from '@actions/core';
import { HttpClient } from '@actions/http-client';
import { which } from '@actions/io';

import { connect } from '../github/client';
import { sha256 } from '../support/digest';
import { messageOf } from '../support/errors';
import { capture } from '../support/process';
import type { Machine, Release } from './release';

const QEMU = {
  amd64: { program: 'qemu-system-x86_64', package: 'qemu-system-x86' },
  arm64: { program: 'qemu-system-aarch64', package: 'qemu-system-arm' },
};

/** What to install, unless the runner has a QEMU. The engine names the other machine's. */
export async function missingQemu(machine: Machine): Promise<string | undefined> {
  for (const { program } of Object.values(QEMU)) if (await which(program)) return undefined;
  const { program, package: name } = QEMU[machine];
  return (
    `the released binary boots kernels with ${program}, which is not installed. On Debian and Ubuntu, run ` +
    `"apt-get install --no-install-recommends ${name}" in an earlier step`
  );
}

/** The path of the engine, below `scratch`. */
export async function downloadBinary(
  release: Release,
  machine: Machine,
  token: string,
  scratch: string,
): Promise<string> {
  const { name, sha256: expected } = release.binaries[machine];
  const url = `${release.server}/${release.owner}/${release.repo}/releases/download/${release.tag}/${name}`;
  core.info(`Downloading ${url}`);
  let content: Buffer;
  try {
    content = await downloadPublic(url).catch((error: unknown) => downloadPrivate(release, name, token, error));
  } catch (error) {
    throw new Error(`${url} cannot be downloaded: ${messageOf(error)}`, { cause: error });
  }
  if (sha256(content) !== expected)
    throw new Error(`${url} has the SHA-256 ${sha256(content)} and not the release's ${expected}, so it was not run`);

  const folder = fs.mkdtempSync(path.join(scratch, 'engine-'));
  const archive = path.join(folder, name);
  fs.writeFileSync(archive, content);
  await capture('tar', ['-xzf', archive, '--no-same-owner', '--strip-components=1', '-C', folder]);
  return path.join(folder, 'bin/bpftrim');
}

async function downloadPublic(url: string): Promise<Buffer> {
  const client = new HttpClient('bpftrim', [], { allowRetries: true, maxRetries: 2, socketTimeout: 30_000 });
  const { message } = await client.get(url);
  const content = await buffer(message);
  if (message.statusCode !== 200) throw new Error(`the server answered ${String(message.statusCode)}`);
  return content;
}

/** The token is for the job's own server alone, so for a release on another one the first failure stands. */
async function downloadPrivate(release: Release, name: string, token: string, failure: unknown): Promise<Buffer> {
  const { server, owner, repo, tag } = release;
  const api = server === process.env.GITHUB_SERVER_URL ? connect(token) : undefined;
  if (!api) throw failure;
  const { assets } = (await api.rest.repos.getReleaseByTag({ owner, repo, tag })).data;
  const asset = assets.find((each) => each.name === name);
  if (!asset) throw failure;
  const headers = { accept: 'application/octet-stream' };
  const { data } = await api.rest.repos.getReleaseAsset({ owner, repo, asset_id: asset.id, headers });
  return Buffer.from(data as unknown as ArrayBuffer);
}
