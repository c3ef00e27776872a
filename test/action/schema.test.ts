// The JSON Schema of bpftrim.yml, held against the manual and against the engine's own reader.

import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { describe, expect, test } from '@jest/globals';

import { filesBelow } from '../../src/support/files';
import { ENGINE, REPOSITORY, writeFile } from './support/files';
import { SCHEMA_TEXT, schemaErrors } from './support/schema';
import { useWorkspace } from './support/workspace';

interface Schema {
  $ref?: string;
  description?: string;
  enum?: string[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  definitions?: Record<string, Schema>;
}

const SCHEMA = JSON.parse(SCHEMA_TEXT) as Schema;

useWorkspace();

/** The schema, and all that it refers to or offers as alternatives. */
function formsOf(schema: Schema): Schema[] {
  const target = SCHEMA.definitions?.[path.basename(schema.$ref ?? '')];
  return [schema, ...[...(target ? [target] : []), ...(schema.anyOf ?? [])].flatMap(formsOf)];
}

/** The forms of the value under these keys. `*` stands for a name that the user chooses. */
function formsAt(keys: string[]): Schema[] {
  const under = (form: Schema, key: string): Schema[] => {
    const value = key === '*' ? form.additionalProperties : form.properties?.[key];
    return value ? formsOf(value) : [];
  };
  return keys.reduce((forms, key) => forms.flatMap((form) => under(form, key)), [SCHEMA]);
}

function propertiesAt(keys: string[]): [string, Schema][] {
  return formsAt(keys).flatMap(({ properties = {} }) => Object.entries(properties));
}

/** What the engine says against a configuration. It reads that before it misses the object. */
function engineError(text: string): string | undefined {
  writeFile('bpftrim.yml', text);
  const { status, stderr } = spawnSync(ENGINE, ['stats', 'missing.o', '--kernel', 'none'], { encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(/bpftrim\.yml:\d|missing\.o/) });
  return /bpftrim\.yml:\d+: (.*)/.exec(stderr)?.[1];
}

function verdicts(lines: string): { schema: boolean; engine: boolean } {
  const text = `version: 1\n${lines}`;
  return { schema: schemaErrors(text).length === 0, engine: engineError(text) === undefined };
}

test('the engine prints it', () => {
  expect(execFileSync(ENGINE, ['schema'], { encoding: 'utf8' })).toBe(SCHEMA_TEXT);
});

test('every configuration in the manual, the examples and the seeds of the fuzzer is valid', () => {
  const files = ['README.md', 'docs', 'examples', 'test/fuzz/seeds/config']
    .flatMap((entry) => filesBelow(path.join(REPOSITORY, entry)))
    .filter((file) => /\.(md|ya?ml)$/.test(file) && !/node_modules|refused-/.test(file));
  const configurations = files.flatMap((file) => {
    const content = fs.readFileSync(file, 'utf8');
    const texts = file.endsWith('.md') ? (content.match(/(?<=^```ya?ml\n).*?(?=^```)/gms) ?? []) : [content];
    return texts.filter((text) => /^version: 1\b/m.test(text)).map((text) => ({ file, errors: schemaErrors(text) }));
  });
  expect(configurations.length).toBeGreaterThan(10);
  expect(configurations.filter(({ errors }) => errors.length > 0)).toEqual([]);
});

/** Each level with fixed keys, and a configuration that has the entry KEY there. */
describe.each([
  ['', 'KEY'],
  ['budgets', 'budgets: [{ maps: 1, KEY }]'],
  ['budgets stack', 'budgets: [{ stack: { KEY } }]'],
  ['budgets coverage', 'budgets: [{ coverage: { KEY } }]'],
  ['configurations *', 'configurations: { a: { KEY } }'],
  ['configurations * expected-failures', 'configurations: { a: { expected-failures: [{ programs: p, KEY }] } }'],
  ['expected-failures', 'expected-failures: [{ programs: p, KEY }]'],
  ['workloads *', 'workloads: { a: { programs: p, KEY } }'],
  ['fuse', 'fuse: [{ output: f.o, tail-calls: a.o, KEY }]'],
  ['specialize', 'specialize: [{ output: s.o, object: a.o, set: { a: 1 }, KEY }]'],
  ['specialize set *', 'specialize: [{ output: s.o, object: a.o, set: { a: { KEY } } }]'],
])('the keys under "%s"', (level, template) => {
  const properties = propertiesAt(level.split(' ').filter(Boolean));
  // For a word that is near none of them, the engine lists all.
  const text = `version: 1\n${template.replace('KEY', 'qqqqqqqq: 1')}`;

  test("are the engine's, and no other is valid", () => {
    const known = /^unknown key .*, of: (.*)/.exec(engineError(text) ?? '')?.[1]?.split(', ');
    expect(properties.map(([key]) => key).sort()).toEqual(known?.sort());
    expect(schemaErrors(text)).toContainEqual(expect.stringContaining('must NOT have additional properties'));
  });

  test('each have a description', () => {
    expect(properties.filter(([, value]) => !formsOf(value).some(({ description }) => description))).toEqual([]);
  });
});

test.each(['tail-calls: a.o', 'chain: a.o, hook: xdp', 'seccomp: a.bpf'])(
  'a fusion with %s takes the keys that the engine takes',
  (inputs) => {
    const values: Record<string, string> = { hook: 'tc', arch: 'arm', slots: 'm:1=p', maps: '{ m: m.json }' };
    const entries = propertiesAt(['fuse']).flatMap(([key]) =>
      key === 'output' || inputs.includes(`${key}:`) ? [] : [`${key}: ${values[key] ?? 'true'}`],
    );
    const taken = (judge: 'schema' | 'engine'): string[] =>
      entries.filter((entry) => verdicts(`fuse: [{ output: f.o, ${inputs}, ${entry} }]`)[judge]);
    expect(taken('schema')).toEqual(taken('engine'));
    expect(taken('schema').length).toBeGreaterThan(1);
  },
);

test.each([
  ['goal', ['optimize', 'a.o', '-o', 'b.o', '--goal']],
  ['allow', ['optimize', 'a.o', '-o', 'b.o', '--allow']],
  ['fuse hook', ['fuse', 'chain', 'a.o', '-o', 'b.o', '--hook']],
])('the choices of "%s" are those of its flag', (level, args) => {
  const { stderr } = spawnSync(ENGINE, [...args, 'qqqqqqqq'], { encoding: 'utf8' });
  const choices = /(?:[\w-]+(?:, ?| or )){2,}(?!not )[\w-]+/.exec(stderr)?.[0].split(/, ?| or /);
  expect(formsAt(level.split(' ')).flatMap((form) => form.enum ?? [])).toEqual(choices);
});

const DIGEST = '0'.repeat(64);

test.each([
  'kernels: 5.10',
  'kernels: [5.10, 6.12/arm64, latest, oci://example.com/k:6.6]',
  'kernels: [{ "6.1": 6.1.0-40-cloud-amd64 }, { 6.12: 6.12.48+deb13-cloud-amd64 }, { old: 5.10 }]',
  `kernels: [{ ubuntu: [image.deb, modules.deb] }, { rhel: "https://example.com/k.rpm#sha256=${DIGEST}" }]`,
  'kernels:\nbudgets:\nglobals:\nconfigurations: { empty: }',
  'min-kernel: 5.10',
  `configurations: { new: { kernels: ['>=6.1', '<6.6', '>5.10 <=6.12', 5.10..6.1, 6.1.., 6.12, '*/arm64'] } }`,
  'targets: { a: xdp, b: main.o:entry, "c*": main.o:entry:hook }',
  'configurations: { a: { stubs: user_filter, targets: { a: xdp }, program-types: { "from-*": tc } } }',
  'globals: { cfg.mode: 1, "ports[1]": 0x50, on: yes, big: 1_000, low: -1, mac: { hex: 020000000001 } }',
  'globals: { cfg: { mode: true, name: { text: eth0 }, peers: [{ port: 80 }, { port: 443 }] } }',
  'budgets: { instructions: +5% or +50 }',
  'budgets: [{ instructions: [400, +20], stack: { warn: 50 %, fail: [80%, +8 or +2.5%] }, maps: "1,000" }]',
  'budgets: [{ time: [900 ns, +5% or +20ns], calls: 2.5 }]',
  'budgets: [{ coverage: 90% }, { coverage: { warn: 100%, fail: 62.5% }, kernels: ">=6.1", except: [] }]',
])('the schema and the engine both take %j', (lines) => {
  expect(verdicts(lines)).toEqual({ schema: true, engine: true });
});

test.each([
  'kernel: 6.12',
  'kernels: [{ a: 6.1, b: 6.12 }]',
  'kernels: [[a.deb, b.deb]]',
  'configurations: { default: {} }',
  'configurations: { "v*": {} }',
  'configurations: { a: { kernels: [] } }',
  'configurations: { a: { kernels: ">=six" } }',
  'targets: { a: "a:b:c:d" }',
  'stubs: a, b',
  'globals: { name: eth0 }',
  'globals: { cfg: { ratio: 0.5 } }',
  'globals: { cfg: [] }',
  'budgets: [{ instrutions: 400 }]',
  'budgets: [{ programs: a }]',
  'budgets: [{ instructions: }]',
  'budgets: [{ instructions: -1 }]',
  'budgets: [{ instructions: 400 or +5% }]',
  'budgets: [{ instructions: +5% or +6% }]',
  'budgets: [{ coverage: 90 }]',
  'budgets: [{ coverage: +5% }]',
  'budgets: [{ coverage: 101% }]',
  'expected-failures: [{ kernels: 5.10 }]',
  'workloads: [{ programs: a }]',
  'fuse: [{ output: f.o }]',
  'fuse: [{ output: f.o, chain: [a.o, b.o] }]',
  'fuse: [{ output: out/f.o, tail-calls: a.o }]',
  'specialize: [{ output: s.o, object: a.o }]',
])('the schema and the engine both refuse %j', (lines) => {
  expect(verdicts(lines)).toEqual({ schema: false, engine: false });
});

test.each(['kernels: 6.12', 'version: 2'])('both need the version, which %j lacks', (text) => {
  expect(schemaErrors(text)).toEqual([expect.stringContaining('version')]);
  expect(engineError(text)).toContain('format version');
});
