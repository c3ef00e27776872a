// Holds a request against GitHub's OpenAPI description.

import fs from 'node:fs';
import path from 'node:path';

import { Ajv } from 'ajv';

import { REPOSITORY } from '../files';

interface Schema {
  $ref?: string;
  type?: string;
  required?: string[];
  properties?: Record<string, unknown>;
  oneOf?: Schema[];
}
interface Parameter {
  $ref?: string;
  name: string;
  in: string;
  required?: boolean;
  schema: Schema;
}
interface Operation {
  operationId: string;
  parameters?: Parameter[];
  requestBody?: { content: Record<string, { schema: Schema }> };
}
interface Description {
  paths: Record<string, Record<string, Operation>>;
  components: { parameters: Record<string, Parameter>; schemas: Record<string, Schema> };
}

export interface Call {
  /** Such as `issues/create-comment`. */
  operation: string;
  /** Those of the path and of the query. */
  parameters: Record<string, string>;
}

let loaded: Description | undefined;
const bodies = new Ajv({ strict: false, validateFormats: false });
const parameterValues = new Ajv({ strict: false, validateFormats: false, coerceTypes: true });

function description(): Description {
  const file = path.join(REPOSITORY, 'node_modules/.cache/github-openapi.json');
  return (loaded ??= JSON.parse(fs.readFileSync(file, 'utf8')) as Description);
}

function resolved<Item extends { $ref?: string }>(item: Item, named: Record<string, Item>): Item {
  return named[path.basename(item.$ref ?? '')] ?? item;
}

/** Throws if the description has no such operation, or does not allow these parameters or this body. */
export function identify(method: string, url: URL, body: unknown): Call {
  const { paths, components } = description();
  for (const [template, operations] of Object.entries(paths)) {
    const pattern = template.replace(/\{([\w-]+)\}/g, (_, name: string) => `(?<${name.replaceAll('-', '_')}>[^/]+)`);
    const match = new RegExp(`^${pattern}$`).exec(url.pathname);
    const operation = operations[method.toLowerCase()];
    if (!match || !operation) continue;

    const inPath = Object.entries(match.groups ?? {}).map(
      ([name, value]) => [name, decodeURIComponent(value)] as const,
    );
    const parameters = Object.fromEntries([...inPath, ...url.searchParams]);
    const declared = (operation.parameters ?? []).map((each) => resolved(each, components.parameters));
    const properties = Object.fromEntries(
      declared.map(({ name, schema }) => [name, resolved(schema, components.schemas)]),
    );
    const required = declared.filter((each) => each.required).map(({ name }) => name);
    demand(parameterValues, { type: 'object', properties, required }, { ...parameters });

    const schema = operation.requestBody?.content['application/json']?.schema;
    if (schema) demand(bodies, schema, body);
    else if (body !== undefined) throw new Error('it takes no body');
    return { operation: operation.operationId, parameters };
  }
  throw new Error('there is no such operation');
}

/** Stricter than GitHub, which ignores a field that it does not know. */
function demand(validator: Ajv, schema: Schema, value: unknown): void {
  const closed = (each: Schema): object =>
    each.oneOf ? { ...each, oneOf: each.oneOf.map(closed) } : { ...each, additionalProperties: false };
  if (!validator.validate(closed(schema), value)) throw new Error(validator.errorsText());
}
