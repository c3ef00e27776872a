#!/usr/bin/env bash
# Runs actionlint on this project's workflows and on the examples.
set -euo pipefail
cd "$(dirname "$0")/.."

# A release that Debian 12's Go can build. It is older than the runtime node24.
version=v1.7.7
unknown_runtime='invalid runner name "node24"'

folder=${XDG_CACHE_HOME:-$HOME/.cache}/bpftrim-actionlint-$version
if [[ ! -x $folder/actionlint ]]; then
  scripts/install-packages.sh go
  GOBIN=$folder CGO_ENABLED=0 go install "github.com/rhysd/actionlint/cmd/actionlint@$version"
fi

status=0
for workflow in .github/workflows/*.yml examples/workflows/*.yml; do
  # As a local action, its inputs and outputs are checked against action.yml.
  sed 's|uses: OWNER/bpftrim@.*|uses: ./|' "$workflow" |
    "$folder/actionlint" -ignore "$unknown_runtime" -stdin-filename "$workflow" - || status=1
done
exit "$status"
