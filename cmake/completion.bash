# shellcheck shell=bash
# Bash completion for ninefold and its two scripts. It reads their --help, so it cannot fall behind them.

# What may follow these words. Printing nothing leaves bash to offer file names.
_ninefold_candidates() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=()
    [[ ${COMP_WORDS[1]} == -* ]] || command=("${COMP_WORDS[1]}")

    if [[ $current == -* ]]; then
        "$program" "${command[@]}" --help | sed -n 's/^  \(-[a-zA-Z][^,]*, \)\{0,1\}\(--[a-z-]*\).*/\2/p'
    elif ((COMP_CWORD == 1)); then
        "$program" --help | sed -En '/^(Commands|positional arguments):/,/^$/s/^ {2,4}([a-z]+).*/\1/p'
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        "$program" "${command[@]}" --help | sed -n "s/^  $previous .*: \([^ ]*|[^ ]*\)\$/\1/p" | tr '|' '\n'
    fi
}

_ninefold() {
    mapfile -t COMPREPLY < <(compgen -W "$(_ninefold_candidates "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _ninefold ninefold ninefold-report ninefold-scale
