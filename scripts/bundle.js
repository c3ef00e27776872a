// Bundles src/ into dist/, with the licences of the packages that it holds. With --check, only compares.

import fs from 'node:fs';
import path from 'node:path';

import { build } from 'esbuild';

function licences(sources) {
  const folders = new Set(sources.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file && !license) throw new Error(`${folder} states no licence`);
    const text = file ? fs.readFileSync(path.join(folder, file), 'utf8').trim() : `Licence: ${license}`;
    return `== ${name} ${version} ==\n\n${text}\n`;
  });
  return notices.join('\n');
}

const COMMON = { bundle: true, platform: 'node', target: 'node18', format: 'cjs', metafile: true, write: false };

const action = await build({
  ...COMMON,
  entryPoints: ['src/index.ts'],
  // Some dependencies call require(), which an ES module lacks. Others read import.meta.url, which only that has.
  define: { 'import.meta.url': 'BUNDLE_URL' },
  banner: { js: "'use strict';\nconst BUNDLE_URL = require('node:url').pathToFileURL(__filename).href;" },
  // Only the toolkit's download of artifacts needs this. The Action has no use for it, and one of its parts no licence.
  alias: { 'unzip-stream': 'node:stream' },
});

// It shares files with the Action, but none of the parts that use the Actions toolkit, so those imports can go.
const withoutToolkit = {
  name: 'without-toolkit',
  setup: (bundler) => bundler.onResolve({ filter: /^@actions\// }, () => ({ external: true, sideEffects: false })),
};
const note = await build({ ...COMMON, entryPoints: ['src/gitlab/index.ts'], plugins: [withoutToolkit] });
const [{ imports, inputs }] = Object.values(note.metafile.outputs);
const lacking = imports.find((each) => !each.path.startsWith('node:'));
if (lacking) throw new Error(`src/gitlab uses code that needs ${lacking.path}`);

const files = new Map([
  ['dist/index.cjs', action.outputFiles[0].text],
  ['dist/licenses.txt', licences(Object.keys(action.metafile.inputs))],
  // This one travels alone, so it carries its licences.
  ['dist/gitlab-note.cjs', `${note.outputFiles[0].text}\n/*\n${licences(Object.keys(inputs))}*/\n`],
]);

for (const [file, content] of files) {
  if (!process.argv.includes('--check')) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  } else if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== content) {
    console.error(`${file} is stale: run "make dist" and commit the result`);
    process.exitCode = 1;
  }
}
