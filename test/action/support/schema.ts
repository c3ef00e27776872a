import fs from 'node:fs';
import path from 'node:path';

import { Ajv } from 'ajv';
import { parse } from 'yaml';

import { REPOSITORY } from './files';

export const SCHEMA_TEXT = fs.readFileSync(path.join(REPOSITORY, 'share/bpftrim.schema.json'), 'utf8');

const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(SCHEMA_TEXT) as object);

/** What an editor would mark in the text of a bpftrim.yml. */
export function schemaErrors(text: string): string[] {
  if (validate(parse(text))) return [];
  return (validate.errors ?? []).map(({ instancePath, message = '' }) => `${instancePath} ${message}`);
}
