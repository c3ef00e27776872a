#!/usr/bin/env bash
# The engine has one namespace. Two headers that define a type of the same name compile, and the linker then mixes up
# their inline code without a word. This fails on such a name.
set -euo pipefail
cd "$(dirname "$0")/.."

twice=$(grep -rhoP --include='*.h' --exclude-dir=fixtures \
  '^(struct|class|enum class|enum) \K\w+(?= (\{|: |final))' engine test | sort | uniq -d)
if [[ -n $twice ]]; then
  echo "These types are defined in more than one header: ${twice//$'\n'/, }" >&2
  exit 1
fi
