# shellcheck shell=bash
# Completions of bpftrim for Bash. To try them: source <(bpftrim completions bash)
_bpftrim() {
  mapfile -t COMPREPLY < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2> /dev/null)
}
complete -o default -F _bpftrim bpftrim
