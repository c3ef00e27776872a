#!/usr/bin/env bash
# Builds the engine for ARCHITECTURE, and runs nothing that it has built for another machine. It leaves in FOLDER the
# installed files and the packages that they depend on. An empty ARCHITECTURE is this machine's.
# Usage: compile.sh ARCHITECTURE FOLDER
set -euo pipefail

target=${1:-$(dpkg --print-architecture)}
out=$2

# build.sh mounts it for podman.
if [[ -d /ccache ]]; then
  export CCACHE_DIR=/ccache CCACHE_COMPILERCHECK=content CCACHE_MAXSIZE=500M
else
  export CCACHE_DISABLE=1
fi

options=(-DBPFTRIM_TESTS=OFF)
if [[ $target != "$(dpkg --print-architecture)" ]]; then
  eval "$(dpkg-architecture --host-arch "$target" --print-set 2> /dev/null)"
  export PKG_CONFIG_LIBDIR=/usr/lib/$DEB_HOST_MULTIARCH/pkgconfig:/usr/share/pkgconfig
  options+=(-DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_SYSTEM_PROCESSOR=$DEB_HOST_GNU_CPU")
  options+=("-DCMAKE_CXX_COMPILER=$DEB_HOST_GNU_TYPE-g++")
fi
cmake --preset release "${options[@]}"
cmake --build build --target bpftrim --parallel "$(nproc)" -- -k 0
cmake --install build --strip --prefix "$out/installed"

# dpkg-shlibdeps names the packages of the libraries that the engine links. It insists on a control file.
mkdir debian
touch debian/control
dpkg-shlibdeps -O "$out/installed/bin/bpftrim" | sed -n 's/^shlibs:Depends=//p' > "$out/depends"

# The builder would copy it into the layer.
rm -r build
