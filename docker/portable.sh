#!/usr/bin/env bash
# Writes to standard output a .tar.gz with the image's engine, which runs on any Linux of that machine. Debian has no
# static Z3, so the archive holds the shared libraries and their loader, with their licences.
# Usage: portable.sh IMAGE
set -euo pipefail
# shellcheck source=docker/container.sh
source "$(dirname "$0")/container.sh"

"${container[@]}" run "${isolated[@]}" --interactive --entrypoint bash "$1" << 'END'
set -euo pipefail
mkdir -p /tmp/pack/bpftrim/{bin,lib,libexec}
cd /tmp/pack/bpftrim
cp /usr/local/bin/bpftrim libexec/
cp -r /usr/local/{include,share} .
cp -L /usr/share/keyrings/debian-archive-keyring.gpg share/bpftrim/
cp -r /usr/share/common-licenses share/doc/

mapfile -t libraries < <(ldd libexec/bpftrim | grep -o '/[^ ]*')
cp -L "${libraries[@]}" lib/
mv lib/ld-linux-* lib/ld.so
for package in $(realpath "${libraries[@]}" | xargs dpkg-query --search | cut -d: -f1 | sort -u); do
  install -D -m 644 "/usr/share/doc/$package/copyright" "share/doc/$package/copyright"
  dpkg-query --show --showformat='${Package} ${source:Package} ${source:Version}\n' "$package"
done > share/doc/bpftrim/debian-sources.txt

cat > bin/bpftrim << 'LAUNCHER'
#!/bin/sh
# Starts the engine with its own libraries. The programs that it starts get the system's.
self=$(readlink -f -- "$0") || exit 3
root=${self%/bin/*}
if [ -z "${BPFTRIM_DEBIAN_KEYRING:-}" ] && [ ! -e /usr/share/keyrings/debian-archive-keyring.gpg ]; then
  export BPFTRIM_DEBIAN_KEYRING="$root/share/bpftrim/debian-archive-keyring.gpg"
fi
exec "$root/lib/ld.so" --library-path "$root/lib" --argv0 bpftrim "$root/libexec/bpftrim" "$@"
LAUNCHER
chmod 755 bin/bpftrim
tar -C .. --sort=name --owner=0 --group=0 -czf - bpftrim
END
