// What a release records of its engine, in the commit that its tag names. So whoever pins the Action pins the engine.

import fs from 'node:fs';
import path from 'node:path';

import * as v from 'valibot';

import { parseDocument } from '../model/document';
import { sha256 } from '../support/digest';
import { messageOf } from '../support/errors';
import { filesBelow } from '../support/files';

export const RELEASE_FILE = 'release.json';
export const DOCKERFILE = 'docker/Dockerfile';
export const MACHINES = ['amd64', 'arm64'] as const;

const checksum = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/));
const binary = v.object({ name: v.pipe(v.string(), v.regex(/^\w[\w.-]*$/)), sha256: checksum });
export const pinnedImage = v.pipe(v.string(), v.regex(/^\w[\w.:/-]*@sha256:[0-9a-f]{64}$/));

const release = v.object({
  /** Of this format. */
  version: v.literal(1),
  /** The repository that has the release, which need not be on the job's server. */
  server: v.pipe(v.string(), v.url()),
  owner: v.string(),
  repo: v.string(),
  tag: v.string(),
  /** The `sourcesDigest` that the engine was built from. */
  sources: checksum,
  /** It holds no kernels, and serves both machines. */
  image: pinnedImage,
  binaries: v.object({ amd64: binary, arm64: binary }),
});

export type Release = v.InferOutput<typeof release>;
export type Machine = (typeof MACHINES)[number];

/** A copy of the whole repository. */
export interface Sources {
  folder: string;
  digest: string;
  /** Only if its engine was built from these very sources. */
  release?: Release;
  /** Otherwise, why there is none. */
  problem?: string;
}

/** The runner starts dist/index.cjs in its copy of the Action. */
export function readSources(folder = path.resolve(process.argv[1] ?? '', '../..')): Sources {
  const sources = { folder, digest: sourcesDigest(folder) };
  const file = path.join(folder, RELEASE_FILE);
  if (!fs.existsSync(file)) return { ...sources, problem: 'this commit of the Action is no release' };
  try {
    const found = parseDocument(release, 1, fs.readFileSync(file, 'utf8'));
    if (found.sources === sources.digest) return { ...sources, release: found };
    return { ...sources, problem: `the engine's sources in this commit of the Action are not those of ${found.tag}` };
  } catch (error) {
    return { ...sources, problem: `the Action's ${RELEASE_FILE} cannot be read: ${messageOf(error)}` };
  }
}

/** Of the files that go into the image, which .dockerignore lists. Those in dist/ are no part of the engine. */
export function sourcesDigest(folder: string): string {
  const listed = fs.readFileSync(path.join(folder, '.dockerignore'), 'utf8').match(/(?<=^!)(?!dist\/).+/gm) ?? [];
  const files = [DOCKERFILE, ...listed].flatMap((entry) => filesBelow(path.join(folder, entry)));
  return sha256(files.map((file) => `${sha256(fs.readFileSync(file))} ${path.relative(folder, file)}\n`).join(''));
}
