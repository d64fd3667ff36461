# shellcheck shell=bash
# Bash completion for reckon. The words come from the program's own help.

_reckon_words() {
    local program=$1 command=$2 previous=$3 current=$4
    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'
    elif [[ $current == -* ]]; then
        "$program" "$command" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p'
    elif [[ $previous == -s || $previous == --strategy ]]; then
        "$program" solve --help | sed -n 's/^Strategies: //p' | tr -d ,.
    elif [[ $previous == --format && $command == export ]]; then
        echo sft dpo kto steps
    elif [[ $previous == --format ]]; then
        echo text json dot html aot
    elif ((COMP_CWORD == 2)) && [[ $command == runs ]]; then
        echo list delete merge
    elif [[ $previous == show || $previous == export || ${COMP_WORDS[2]} == delete ]]; then
        "$program" runs | sed '1d; s/ .*//'
    elif [[ $previous == -m || $previous == --model || $previous == rm ]]; then
        "$program" models | sed '1d; s/ .*//'
        compgen -f -X '!*.gguf' -- "$current"
    elif ((COMP_CWORD == 2)) && [[ $command == models ]]; then
        echo pull rm
    elif ((COMP_CWORD == 2)) && "$program" "$command" --help | grep -q '^Usage: .* \(TASK\|\[NAME\)'; then
        "$program" tasks | sed 's/ .*//'
        compgen -f -X '!*.y*ml' -- "$current"
    fi
}

_reckon() {
    local current=${COMP_WORDS[COMP_CWORD]} word
    COMPREPLY=()
    for word in $(_reckon_words "$1" "${COMP_WORDS[1]}" "$3" "$current" 2>/dev/null); do
        [[ $word != "$current"* ]] || COMPREPLY+=("$word")
    done
}

complete -o default -F _reckon reckon
