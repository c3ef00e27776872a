#!/usr/bin/env bash
# Compiles the kernel's BPF selftests from Debian's linux-source-6.12 into FOLDER/objects. It keeps what FOLDER has.
# Usage: compile.sh BPFTRIM FOLDER
set -euo pipefail

bpftrim=$(realpath "$1")
mkdir -p "$2"
cd "$2"
PATH+=:/usr/sbin

cache=${BPFTRIM_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/bpftrim}
selftests=linux/tools/testing/selftests/bpf
# Unrolled variants of programs that are there in smaller sizes too. Each takes clang a minute or more.
too_slow='pyperf(100|180|600|_global|_subprogs)|strobemeta(_subprogs)?|test_verif_scale[23]'

unpack_sources() {
  apt-get -qq update || true
  apt-get -qq -o APT::Sandbox::User=root download linux-source-6.12
  mkdir -p unpacked
  dpkg-deb --fsys-tarfile linux-source-6.12_*.deb | tar -xO ./usr/src/linux-source-6.12.tar.xz |
    tar -xJ -C unpacked --strip-components=1 --wildcards '*/tools/'{testing/selftests/bpf,lib/bpf,include,arch/x86} \
      '*/scripts/'{bpf_doc.py,extract-vmlinux}
  rm linux-source-6.12_*.deb
  mv unpacked linux
}

# The types are those of the guest that will load the programs. Loading anything makes bpftrim fetch it.
write_headers() {
  mkdir -p headers/bpf
  cp linux/tools/lib/bpf/*.h headers/bpf
  python3 linux/scripts/bpf_doc.py --header --filename linux/tools/include/uapi/linux/bpf.h > headers/bpf/bpf_helper_defs.h
  clang-19 -target bpf -O2 -x c -c -o probe.o - <<< '__attribute__((section("xdp"))) int probe(void* c) { return 2; }'
  "$bpftrim" stats probe.o --kernel 6.12 > /dev/null
  linux/scripts/extract-vmlinux "$cache/kernels/6.12/vmlinuz" > vmlinux
  bpftool btf dump file vmlinux format c > headers/vmlinux.h
  rm probe.o vmlinux
  mv headers include
}

compile() {
  local name=$1
  [[ -e objects/$name.o || -e failed/$name.log ]] && return
  clang-19 -target bpf -O2 -g -mcpu=v3 -w -fno-strict-aliasing -D__TARGET_ARCH_x86 -DENABLE_ATOMICS_TESTS \
    -Iinclude -I"$selftests" -Ilinux/tools/include/uapi -idirafter /usr/include/x86_64-linux-gnu \
    -c "$selftests/progs/$name.c" -o "objects/$name.o" 2> "failed/$name.log" || return 0
  rm "failed/$name.log"
}

[[ -d linux ]] || unpack_sources
[[ -d include ]] || write_headers
mkdir -p objects failed
export selftests
export -f compile
basename --suffix=.c "$selftests"/progs/*.c | grep -vxE "$too_slow" |
  xargs --max-procs="${JOBS:-1}" --max-args=1 bash -c 'compile "$@"' -
echo "$(find objects -type f | wc -l) files compiled, and $(find failed -type f | wc -l) did not"
