#compdef bpftrim
# Completions of bpftrim for Zsh. To try them: source <(bpftrim completions zsh)
_bpftrim() {
  local -a offers
  offers=(${(f)"$("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2> /dev/null)"})
  if (($#offers)); then compadd -a offers; else _files; fi
}
if [[ ${funcstack[1]} == _bpftrim ]]; then _bpftrim "$@"; else compdef _bpftrim bpftrim; fi
