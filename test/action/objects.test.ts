import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { beforeEach, expect, jest, test } from '@jest/globals';

import { findObjects, usableObjects } from '../../src/stages/objects';
import { writeFile } from './support/files';
import { useWorkspace } from './support/workspace';

useWorkspace();

beforeEach(() => {
  // The toolkit logs each folder that it searches.
  jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  for (const file of ['b/z.o', 'b/a.o', 'b/deep/c.o', 'b/a.c', 'out/a.o', 'outer/d.o']) writeFile(file);
});

test('gives each file once, sorted and relative', async () => {
  expect(await findObjects(['b/z.o', './b/*.o', path.resolve('../*/b/a.o').replace('[', '[[]')], 'out')).toEqual([
    'b/a.o',
    'b/z.o',
  ]);
});

test('takes matches away in the order of the patterns', async () => {
  expect(await findObjects(['b/**/*.o', '!b/*.o', 'b/z.o', '!absent/*'], 'out')).toEqual(['b/deep/c.o', 'b/z.o']);
});

test('reaches files outside the working directory', async () => {
  writeFile('../elsewhere/e.o');
  expect(await findObjects(['../elsewhere/*.o'], 'out')).toEqual(['../elsewhere/e.o']);
});

test('follows a link to a file', async () => {
  fs.symlinkSync('b/a.o', 'link.o');
  expect(await findObjects(['*.o'], 'out')).toEqual(['link.o']);
});

test('passes over the results of an earlier run', async () => {
  expect(await findObjects(['**/*.o'], 'out')).toEqual(['b/a.o', 'b/deep/c.o', 'b/z.o', 'outer/d.o']);
});

test('takes files in the output folder if the pattern starts there', async () => {
  expect(await findObjects(['out/*.o'], 'out')).toEqual(['out/a.o']);
});

test.each([
  [['b/*.o', 'c/*.o'], '"c/*.o" matches no file'],
  [['b'], '"b" matches no file'],
  [['ou?/a.o'], '"ou?/a.o" matches only files in output-dir'],
  [['b/*.o', '!**/*.o'], 'the patterns that start with ! take every match away'],
  [['~/../a.o'], '"~/../a.o" cannot be expanded'],
])('refuses %j', async (patterns, problem) => {
  await expect(findObjects(patterns, 'out')).rejects.toThrow(`Input "objects": ${problem}`);
});

test('skips ELF files for other targets with a note, as long as one object is left', () => {
  const elf = (file: string, byteOrder: number, machine: number[]): string => {
    const header = Buffer.alloc(64);
    header.set([0x7f, 0x45, 0x4c, 0x46, 2, byteOrder]);
    header.set(machine, 18);
    fs.writeFileSync(file, header);
    return file;
  };
  const foreign = [elf('eb.o', 2, [0, 247]), elf('host.o', 1, [62, 0])];
  const write = jest.spyOn(process.stdout, 'write').mockClear();
  expect(usableObjects(foreign)).toEqual(foreign);
  expect(write).not.toHaveBeenCalled();
  expect(usableObjects([...foreign, elf('el.o', 1, [247, 0]), 'b/a.c'])).toEqual(['el.o', 'b/a.c']);
  expect(write.mock.calls.map(([line]) => line)).toEqual([
    'Note: eb.o: skipped, since it is a big-endian BPF object\n',
    'Note: host.o: skipped, since it is not a BPF object (its ELF machine is 62)\n',
  ]);
});

test('skips LLVM bitcode too, unless it is for BPF or cut short', () => {
  const bitcode = (target: string): string => {
    const input = 'int bpf_helper(void) { return 0; }';
    execFileSync('clang-19', ['-target', target, '-flto', '-c', '-xc', '-', '-o', `${target}.o`], { input });
    return `${target}.o`;
  };
  const [host, bpf] = [bitcode('x86_64-pc-linux-gnu'), bitcode('bpf')];
  fs.writeFileSync('cut.o', fs.readFileSync(host).subarray(0, -40));
  expect(usableObjects([host, bpf, 'cut.o'])).toEqual([bpf, 'cut.o']);
});
