#!/usr/bin/env bash
# Builds the image on $BASE. Without that, on debian:13-slim if it has been pulled, or else on a base from debootstrap.
# Usage: build.sh NAME [BUILD OPTION]...
set -euo pipefail
cd "$(dirname "$0")/.."
source docker/container.sh

name=$1
shift

if [[ -n ${BASE:-} ]]; then
  base=$BASE
elif [[ $PLATFORM == "$own_platform" ]] && has_image debian:13-slim; then
  base=debian:13-slim
else
  build_base=localhost/bpftrim-base:trixie
  has_image "$build_base" || PLATFORM=$own_platform docker/base-image.sh "$build_base"
  base=$build_base
  [[ $PLATFORM == "$own_platform" ]] || base+=-${PLATFORM#*/}
  has_image "$base" || docker/base-image.sh "$base"
fi

options=(--build-arg "BASE=$base" --build-arg "BUILD_BASE=${build_base:-$base}")
if [[ $CONTAINER == podman ]]; then
  # With --platform, podman 4.3 would take the compiler's base for that machine too.
  options+=(--build-arg "TARGETARCH=${PLATFORM#*/}")
  ccache=${XDG_CACHE_HOME:-$HOME/.cache}/bpftrim-image-ccache
  mkdir -p "$ccache"
  options+=(--volume "$ccache:/ccache:z")
else
  options+=(--platform "$PLATFORM")
fi
if [[ -n ${EMULATING_NAMESPACE:-} ]]; then
  # The steps of a build cannot join a user namespace, so podman does. There it has no cgroups and no trusted attributes.
  container=(nsenter --user="$EMULATING_NAMESPACE" unshare --mount "${container[@]}" --storage-opt overlay.mountopt=userxattr)
  options+=(--isolation chroot)
fi

dockerfile=docker/Dockerfile
if [[ $PLATFORM != "$own_platform" ]]; then
  # The compiler must not run under emulation. The file cannot say so itself in a way that every builder takes.
  dockerfile=$(mktemp)
  trap 'rm "$dockerfile"' EXIT
  sed -e "/ AS build$/s|^FROM|& --platform=$own_platform|" -e "/ AS slim$/s|^FROM|& --platform=$PLATFORM|" \
    docker/Dockerfile > "$dockerfile"
fi

# With the machine's network, apt reaches the mirror inside just as it does outside.
"${container[@]}" build --network=host "${limits[@]}" "${options[@]}" --file "$dockerfile" --tag "$name" "$@" .
