#!/usr/bin/env bash
# cilium/ebpf needs a later Go than Debian 12 and 13 have. Unless one is on PATH, this fetches Go's own release as a
# module, which any version of Go can do, and links it where the tests look for it.
set -euo pipefail

version=1.25.0
folder=${XDG_CACHE_HOME:-$HOME/.cache}/bpftrim-go

"$(dirname "$0")/install-packages.sh" go
present=$(PATH=$folder/bin:$PATH GOTOOLCHAIN=local go env GOVERSION)
if printf '%s\n' "go$version" "$present" | sort --version-sort --check=silent; then exit 0; fi

cd /
module=golang.org/toolchain@v0.0.1-go$version.$(go env GOOS)-$(go env GOARCH)
go mod download "$module"
rm -rf "$folder"
mkdir -p "$(dirname "$folder")"
cp -r --no-preserve=mode "$(go env GOMODCACHE)/$module" "$folder"
chmod -R +x "$folder/bin" "$folder/pkg/tool"
