// The Debian package, unpacked and used away from the checkout. It holds what `cmake --install` copies.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { afterAll, beforeAll, expect } from '@jest/globals';

import { REPOSITORY } from '../action/support/files';
import { KERNEL, run, slotsOf, succeeds, testWith } from './support/tools';

const test = testWith({ 'dpkg-shlibdeps': succeeds('dpkg-shlibdeps --version') });
const testWithSystemd = testWith({
  'dpkg-shlibdeps': succeeds('dpkg-shlibdeps --version'),
  'systemd-analyze': succeeds('systemd-analyze --version'),
});
const BPFTRIM = 'root/usr/bin/bpftrim';

// Not the usual workspace: CPack takes the brackets in its name for a pattern, and packs nothing.
let folder: string;
beforeAll(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'bpftrim-install-'));
  process.chdir(folder);
});
afterAll(() => {
  process.chdir(REPOSITORY);
  fs.rmSync(folder, { recursive: true });
});

// Each test goes on from the first.
test('the package depends on the libraries that the engine links', async () => {
  await run(`cpack --config '${REPOSITORY}/build/CPackConfig.cmake' && dpkg-deb --extract bpftrim_*.deb root`);
  const depends = await run('dpkg-deb --field bpftrim_*.deb Depends');
  for (const library of ['libbpf', 'libelf', 'libseccomp', 'libz3']) expect(depends).toContain(library);
});

test('its engine optimizes', async () => {
  fs.copyFileSync(`${REPOSITORY}/build/examples/router.bpf.o`, 'in.o');
  await run(`${BPFTRIM} optimize in.o -o out.o --time 1 ${KERNEL}`);
  expect(slotsOf('out.o')).toBeLessThan(slotsOf('in.o'));
});

test('its engine names its version, the solver and libbpf', async () => {
  const version = (await run('dpkg-deb --field bpftrim_*.deb Version')).trim();
  const libbpf = /^\d+\.\d+/.exec(await run('pkg-config --modversion libbpf'))?.[0] ?? 'unknown';
  const line = await run(`${BPFTRIM} --version`);
  expect(line.replace(/Z3 \d+\.\d+\.\d+/, 'Z3 N')).toBe(`bpftrim ${version} (Z3 N, libbpf ${libbpf})\n`);
});

test('the help of each command has an example', async () => {
  const help = await run(`${BPFTRIM} --help`);
  expect(help).toMatch(/^Examples:\n +bpftrim init /m);
  const commands = help.match(/(?<=^ {2})[a-z]+(?= {2})/gm) ?? [];
  expect(commands).toContain('optimize');
  for (const command of commands) expect(await run(`${BPFTRIM} ${command} --help`)).toMatch(/^Example: bpftrim /m);
});

test('each of its headers compiles on its own, as C and as C++', async () => {
  const headers = fs.readdirSync(`${REPOSITORY}/engine/include/bpftrim`);
  expect(fs.readdirSync('root/usr/include/bpftrim')).toEqual(headers);
  for (const header of headers) {
    for (const language of ['c', 'c++']) {
      await run(
        `echo '#include <bpftrim/${header}>' | cc -x ${language} -Iroot/usr/include -Wall -Werror -fsyntax-only -`,
      );
    }
  }
});

testWithSystemd('systemd finds nothing wrong with its unit', async () => {
  // The unit's default dependencies are not in the package. A setting that systemd ignores only gets a message.
  await run(`cp -r root system && printf '[Unit]\\n' > system/usr/lib/systemd/system/sysinit.target`);
  const verify = 'systemd-analyze verify --root="$PWD/system" bpftrim-watch@edge.service 2>&1';
  expect(await run(verify)).toBe('');
  expect(await run(`rm system/usr/bin/bpftrim && ! ${verify}`)).toContain('bpftrim is not executable');
});

test('it holds the licence', async () => {
  await run(`cmp root/usr/share/doc/bpftrim/copyright '${REPOSITORY}/LICENSE'`);
});
