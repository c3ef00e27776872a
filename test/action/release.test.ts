// scripts/release.ts, on a real repository behind the stand-in.

import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { beforeAll, expect, test } from '@jest/globals';

import { readSources } from '../../src/engine/release';
import { sha256 } from '../../src/support/digest';
import { REPOSITORY, writeFile } from './support/files';
import { FAULTS, FULL_NAME } from './support/github';
import { releasesOf } from './support/github/releases';
import { Repository } from './support/github/repository';
import type { Project } from './support/project';
import { useProject } from './support/workspace';

const SCRIPT = 'build/release.mjs';
const IMAGE = `localhost/bpftrim:slim@sha256:${sha256('image')}`;

let project: Project;
useProject((created) => {
  project = created;
});
beforeAll(() => {
  execFileSync('make', ['--assume-old=node_modules/.package-lock.json', SCRIPT], { cwd: REPOSITORY });
});

function checkOut(commit: string): void {
  const workspace = new Repository(process.cwd());
  workspace.git('init');
  workspace.git('fetch', '--depth=1', project.origin.folder, commit);
  workspace.git('checkout', '--detach', 'FETCH_HEAD');
}

/** Commits an engine of that version, and leaves what the workflow would have built of it. */
function prepare(version: string): void {
  const sources = { '.dockerignore': '*\n!CMakeLists.txt\n', 'docker/Dockerfile': 'FROM scratch\n' };
  checkOut(
    project.origin.commit('main', {
      ...sources,
      'CMakeLists.txt': `project(bpftrim VERSION ${version} LANGUAGES CXX)`,
    }),
  );
  for (const machine of ['amd64', 'arm64']) writeFile(`../assets/bpftrim-linux-${machine}.tar.gz`, machine + version);
  writeFile('../assets/image.txt', 'localhost/bpftrim:whole\n');
}

/** What it complains of, if it fails. */
function release(version: string, image = IMAGE): Promise<string> {
  const { url, token } = project.github;
  const job = { GITHUB_API_URL: url, GITHUB_SERVER_URL: url, GITHUB_REPOSITORY: FULL_NAME, GITHUB_TOKEN: token };
  const args = [path.join(REPOSITORY, SCRIPT), version, image, '../assets'];
  return new Promise((resolve) => {
    execFile(process.execPath, args, { env: { PATH: process.env.PATH, ...job } }, (error) => {
      resolve(error?.message ?? '');
    });
  });
}

function seed(tag: string): void {
  releasesOf(project.github).push({ id: 0, tag_name: tag, assets: [] });
  project.origin.git('tag', tag, 'main');
  project.origin.git('tag', '--force', tag.replace(/\..*/, ''), 'main');
}

test('the tags name a commit that pins the image and the binaries, even after a failed attempt', async () => {
  seed('v1.9.0');
  seed('v2.0.0');
  prepare('1.10.0');
  const { origin, github, main } = project;
  github.fail('repos/update-release', FAULTS.unprocessable);
  expect(await release('1.10.0')).toContain('Validation Failed');
  expect(origin.find('v1')).toBe(origin.find('v1.9.0'));

  expect(await release('1.10.0')).toBe('');
  expect([origin.find('v1'), origin.find('v1^'), project.main]).toEqual([origin.find('v1.10.0'), main, main]);
  const [published, ...others] = releasesOf(github).filter(({ tag_name }) => tag_name === 'v1.10.0');
  expect([published, others]).toMatchObject([{ draft: false, prerelease: false, make_latest: 'false' }, []]);

  checkOut(origin.git('rev-parse', 'v1'));
  const record = readSources('.').release;
  expect(record).toMatchObject({ server: github.url, tag: 'v1.10.0', image: IMAGE });
  expect(record?.binaries.arm64).toEqual({ name: 'bpftrim-linux-arm64.tar.gz', sha256: sha256('arm641.10.0') });
  fs.mkdirSync('../downloads');
  for (const { name } of published?.assets ?? []) {
    const reply = await fetch(`${github.url}/${FULL_NAME}/releases/download/v1.10.0/${name}`);
    writeFile(`../downloads/${name}`, Buffer.from(await reply.arrayBuffer()));
  }
  const checked = execFileSync('sha256sum', ['--check', 'SHA256SUMS'], { cwd: '../downloads' }).toString();
  expect(checked.match(/(amd64|arm64).tar.gz: OK/g)).toHaveLength(2);
});

test.each([
  ['1.9.1', '1.9.1', false],
  ['1.11.0', '1.11.0-rc.1', true],
])('after 1.10.0, the engine %s as %s leaves the major tag alone', async (own, version, prerelease) => {
  seed('v1.10.0');
  prepare(own);
  expect(await release(version)).toBe('');
  expect(releasesOf(project.github).at(-1)).toMatchObject({
    tag_name: `v${version}`,
    prerelease,
    make_latest: 'false',
  });
  expect(project.origin.find('v1')).toBe(project.origin.find('v1.10.0'));
});

test('a wrong version, an image without a digest and a tag that exists are refused', async () => {
  seed('v1.0.0');
  const tags = project.origin.git('show-ref', '--tags');
  prepare('1.0.0');
  expect(await release('1.0.1')).toContain('neither the version of CMakeLists.txt, 1.0.0,');
  expect(await release('1.0.0', 'localhost/bpftrim:slim')).toContain('is no image with its digest');
  expect(await release('1.0.0')).toContain('the tag v1.0.0 exists, and names other files');
  expect(project.origin.git('show-ref', '--tags')).toBe(tags);
});
