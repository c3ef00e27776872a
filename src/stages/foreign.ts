// Tells the files that a pattern such as *.o matches beside the BPF objects. The engine's object/foreign.cpp does the same.

import fs from 'node:fs';

const SHORTEST_ELF_HEADER = 52;
/** LLVM wrote 0 until BPF had a number. */
const BPF_MACHINES = [0, 247];
const BITCODE = { magic: 'BC\xc0\xde', stringTable: 23, symbolTable: 25, tripleInSymbolTable: 44 };

export function isLfsPointer(file: string): boolean {
  return startOf(file).toString().startsWith('version https://git-lfs.');
}

/** What the file is, if it is an ELF file for another target than little-endian BPF, or bitcode for another than BPF. */
export function foreignTarget(file: string): string | undefined {
  const header = startOf(file);
  if (header.length < SHORTEST_ELF_HEADER) return undefined;
  const magic = header.toString('latin1', 0, 4);
  if (magic === BITCODE.magic) {
    const triple = tripleOfBitcode(fs.readFileSync(file));
    return triple && !triple.startsWith('bpf') ? `not a BPF object (it is LLVM bitcode for ${triple})` : undefined;
  }
  if (magic !== '\x7fELF') return undefined;
  const isBigEndian = header[5] === 2;
  const machine = isBigEndian ? header.readUInt16BE(18) : header.readUInt16LE(18);
  if (!BPF_MACHINES.includes(machine)) return `not a BPF object (its ELF machine is ${String(machine)})`;
  return isBigEndian ? 'a big-endian BPF object' : undefined;
}

function startOf(file: string): Buffer {
  const start = Buffer.alloc(SHORTEST_ELF_HEADER);
  const descriptor = fs.openSync(file, 'r');
  try {
    return start.subarray(0, fs.readSync(descriptor, start));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** From the symbol table that LLVM adds to bitcode for linkers. */
function tripleOfBitcode(file: Buffer): string | undefined {
  // A block starts with its number and its length in words. The two tables hold a blob, which follows one word, or two
  // if its length needs them.
  const blobs = new Map<number, number>();
  for (let at = BITCODE.magic.length; at + 12 <= file.length; at += 8 + 4 * file.readUInt32LE(at + 4)) {
    const isLong = (file.readUInt32LE(at + 8) >>> 29) & 1;
    blobs.set((file.readUInt32LE(at) >>> 2) & 0xff, at + (isLong ? 16 : 12));
  }
  const strings = blobs.get(BITCODE.stringTable);
  const entry = (blobs.get(BITCODE.symbolTable) ?? Infinity) + BITCODE.tripleInSymbolTable;
  if (strings === undefined || entry + 8 > file.length) return undefined;
  const start = strings + file.readUInt32LE(entry);
  const end = start + file.readUInt32LE(entry + 4);
  return end <= file.length ? file.toString('latin1', start, end) : undefined;
}
