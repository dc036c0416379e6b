# shellcheck shell=bash
# Completes pliant and pliant-post from their own help, and otherwise with the names of files.

_pliant() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
    local rows='s/^  \([a-z][a-z0-9_-]*\) .*/\1/p'
    if ((COMP_CWORD == 1)) && [[ $word == -* ]]; then
        choices=$("$program" --help 2>/dev/null | grep -oE -- '--[a-z]+')
    elif ((COMP_CWORD == 1)); then
        choices=$("$program" --help 2>/dev/null | sed -n "$rows")
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null |
            grep -oE -- '^  -[^ ]*( [^ ]+)*' | grep -oE -- '--[a-z][a-z0-9-]*')
    elif [[ $command == example && $previous != -* ]]; then
        choices=$("$program" example 2>/dev/null | sed -n "$rows")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _pliant pliant pliant-post
