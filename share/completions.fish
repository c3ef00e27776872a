# Completions of bpftrim for fish. To try them: bpftrim completions fish | source
function __bpftrim_offers
    set --local words (commandline --current-process --cut-at-cursor --tokenize)
    set --local typed (commandline --current-token --cut-at-cursor)
    $words[1] __complete $words[2..] "$typed" 2>/dev/null
end
complete bpftrim --no-files --condition 'count (__bpftrim_offers) >/dev/null' --arguments '(__bpftrim_offers)'
