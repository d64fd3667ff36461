#compdef reckon
# Zsh completion for reckon. The words come from the program's own help.

local program=$words[1] command=$words[2] previous=$words[CURRENT-1]
local -a choices

if ((CURRENT == 2)); then
    choices=(${(f)"$($program --help | sed -n 's/^  \([a-z]*\)   */\1:/p')"})
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$($program $command --help 2>/dev/null |
        sed -n 's/^  \(-., \|    \)\(--[a-z-]*\)\( [^ ]*\)\{0,1\}   */\2:/p')"})
elif [[ $previous == (-s|--strategy) ]]; then
    choices=($($program solve --help | sed -n 's/^Strategies: //p' | tr -d ,.))
elif [[ $previous == --format && $command == export ]]; then
    choices=(sft dpo kto steps)
elif [[ $previous == --format ]]; then
    choices=(text json dot html aot)
elif [[ $previous == runs ]]; then
    choices=(list delete merge)
elif [[ $previous == (show|export) || $words[3] == delete ]]; then
    choices=(${(f)"$($program runs 2>/dev/null | sed '1d; s/  */:/')"})
elif [[ $previous == (-m|--model|rm) ]]; then
    choices=(${(f)"$($program models 2>/dev/null | sed '1d; s/ .*//; s/:/\\:/g')"})
    _files -g '*.gguf'
elif [[ $previous == models ]]; then
    choices=(pull rm)
elif ((CURRENT == 3)) && [[ $($program $command --help 2>/dev/null) == Usage:\ reckon\ $command\ (TASK|\[NAME)* ]]; then
    choices=(${(f)"$($program tasks | sed 's/  */:/')"})
    _files -g '*.y(|a)ml'
else
    _files
    return
fi
_describe reckon choices
