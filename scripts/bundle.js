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

const { outputFiles, metafile } = await build({
  entryPoints: ['src/index.ts'],
  bundle: true,
  platform: 'node',
  target: 'node18',
  // Some dependencies call require(), which an ES module lacks. Others read import.meta.url, which only that has.
  format: 'cjs',
  define: { 'import.meta.url': 'BUNDLE_URL' },
  banner: { js: "'use strict';\nconst BUNDLE_URL = require('node:url').pathToFileURL(__filename).href;" },
  // Only the toolkit's download of artifacts needs this. The Action has no use for it, and one of its parts no licence.
  alias: { 'unzip-stream': 'node:stream' },
  metafile: true,
  write: false,
});
const files = new Map([
  ['dist/index.cjs', outputFiles[0].text],
  ['dist/licenses.txt', licences(Object.keys(metafile.inputs))],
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
