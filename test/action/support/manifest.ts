import fs from 'node:fs';
import path from 'node:path';

import { parse } from 'yaml';

import { REPOSITORY } from './files';

interface Manifest {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, unknown>;
  runs: { main: string };
}

export const manifest = parse(fs.readFileSync(path.join(REPOSITORY, 'action.yml'), 'utf8')) as Manifest;
