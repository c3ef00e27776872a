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
elif has_image debian:13-slim; then
  base=debian:13-slim
else
  base=localhost/bpftrim-base:trixie
  has_image "$base" || docker/base-image.sh "$base"
fi

# With the machine's network, apt reaches the mirror inside just as it does outside.
"${container[@]}" build --network=host "${limits[@]}" --build-arg "BASE=$base" --file docker/Dockerfile --tag "$name" "$@" .
