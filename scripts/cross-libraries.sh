#!/usr/bin/env bash
# Unpacks into FOLDER the libraries that the loader of the other machine's guests links. apt gets them from this
# system's own sources, with lists of its own, so this needs no root and installs nothing.
# Usage: cross-libraries.sh FOLDER [ARCHITECTURE]
set -euo pipefail

folder=$(realpath --canonicalize-missing "$1")
command -v apt-get > /dev/null || exit 0
other=${2:-$([[ $(dpkg --print-architecture) == arm64 ]] && echo amd64 || echo arm64)}
[[ ! -d $folder/usr ]] || exit 0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{lists/partial,cache/archives/partial} "$folder"
cat > "$scratch/apt.conf" << END
#clear APT::Update;
#clear APT::Architectures;
APT::Architecture "$other";
APT::Sandbox::User "root";
Dir::State::Lists "$scratch/lists";
Dir::State::status "/dev/null";
Dir::Cache "$scratch/cache";
END
cd "$scratch"
# One source that lacks this architecture fails the update, though the packages may well be at hand.
apt-get -qq -c apt.conf update &> update.log || true
if ! apt-get -qq -c apt.conf download libbpf-dev libelf-dev zlib1g-dev libzstd-dev libfmt-dev; then
  cat update.log >&2
  echo "$0: apt has no libraries for $other here, so this build will boot no $other guests" >&2
  exit 0
fi
for package in *.deb; do dpkg-deb --extract "$package" files; done
mv files/usr "$folder/"
