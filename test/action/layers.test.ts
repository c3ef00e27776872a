import fs from 'node:fs';
import path from 'node:path';

import { expect, test } from '@jest/globals';

import { filesBelow } from '../../src/support/files';
import { REPOSITORY } from './support/files';

/** The entries of src/. Each may import only from those before it. */
const LAYERS = [
  'support',
  'workflow',
  'model',
  'summary',
  'gitlab',
  'github',
  'engine',
  'stages',
  'offer',
  'run',
  'index',
];
const SOURCES = path.join(REPOSITORY, 'src');

function rankOf(file: string): number {
  const [entry = ''] = path.relative(SOURCES, file).split(path.sep);
  return LAYERS.indexOf(path.basename(entry, '.ts'));
}

test('every file lies in a layer, and imports from none above it', () => {
  const files = filesBelow(SOURCES);
  expect(files.filter((file) => rankOf(file) < 0)).toEqual([]);
  const upwards = files.flatMap((file) =>
    (fs.readFileSync(file, 'utf8').match(/(?<= from ')\.[^']*/g) ?? [])
      .filter((imported) => rankOf(path.join(path.dirname(file), imported)) > rankOf(file))
      .map((imported) => `${file} imports ${imported}`),
  );
  expect(upwards).toEqual([]);
});
