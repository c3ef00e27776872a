#!/usr/bin/env bash
# Makes a folder of valid inputs for each fuzz target, and TARGET.o for those that need an object beside them.
# Usage, after `make build examples`: test/fuzz/seeds.sh BUILD FOLDER
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
bpftrim=$(realpath "$1/bpftrim")
examples=$(realpath "$1/examples")
rm -rf "$2"
cp -r "$root/test/fuzz/seeds" "$2"
cd "$2"
mkdir -p object btf btf-ext manifest filter costs report capture

compile() {
  clang-19 -target bpf -O2 -g -idirafter "/usr/include/$(uname -m)-linux-gnu" -c "$root/test/engine/$1" -o "$2"
}

bytes() { printf '%b' "$(sed -E 's/ //g; s/../\\x&/g' <<< "$*")"; }

for source in elf/fixtures/{calls,core,kernel_side,legacy,maps}.c kernel/fixtures/{dialects,kconfig}.c; do
  compile "$source" "object/$(basename "$source" .c).o"
done
cp "$examples/fuse/stages.bpf.o" object/stages.o
llvm-strip-19 --strip-debug object/*.o

cp object/dialects.o btf.o
cp object/core.o btf-ext.o
llvm-objcopy-19 --dump-section .BTF=btf/dialects btf.o /dev/null
llvm-objcopy-19 --dump-section .BTF.ext=btf-ext/core btf-ext.o /dev/null
compile workload/fixtures/dumped.c dump.o
for name in steps manifest unwritten; do clang-19 -target bpf -c "$name.s" -o "$name.o"; done
mv unwritten.o object/
llvm-objcopy-19 --dump-section .rodata.bpftrim=manifest/tables manifest.o /dev/null

# If the call is number 1, it fails with its first argument as errno. The second filter uses scratch memory.
bytes 2000000000000000 1500000401000000 2000000010000000 54000000ff0f0000 4400000000000500 1600000000000000 \
  060000000000ff7f > filter/errno.bpf
bytes 2000000000000000 0200000003000000 6100000003000000 3c00000000000000 060000000000ff7f > filter/scratch.bpf
bytes d4c3b2a1 02000400 0000000000000000 00000400 01000000 \
  0000000000000000 0e000000 40000000 020000000001 020000000002 0800 > capture/cut.pcap
cp "$root"/engine/formats/profiles/*.json costs/

quietly() { "$bpftrim" "$@" > /dev/null; }
quietly stats object/stages.o --kernel none --report report/stats.json
cp steps/count.rewrites rewrites/
quietly fuse seccomp filter/{errno,scratch}.bpf -o fused.bpf --rewrites rewrites/fusions
quietly fuse tail-calls object/stages.o --kernel none --time 0 -o stages.o --rewrites rewrites/fusions
quietly fuse chain --hook xdp "$examples"/fuse/{blocklist,meter}.bpf.o --kernel none --time 0 -o chain.o \
  --rewrites rewrites/fusions
