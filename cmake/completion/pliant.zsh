#compdef pliant pliant-post
# Completes both programs from their own help, and otherwise with the names of files.

local program=${(Q)~words[1]} rows='s/^  \([a-z][a-z0-9_-]*\)  *\(\[*[A-Z][A-Z]*\]*  *\)\{0,1\}\([A-Za-z0-9]\)/\1:\3/p'
local -a choices

if ((CURRENT == 2)); then
    choices=(${(f)"$($program --help 2>/dev/null | sed -n $rows)"})
    _describe command choices
elif [[ $PREFIX == -* ]]; then
    choices=($($program $words[2] --help 2>/dev/null |
        grep -oE -- '^  -[^ ]*( [^ ]+)*' | grep -oE -- '--[a-z][a-z0-9-]*'))
    compadd -a choices
elif [[ $words[2] == example && $words[CURRENT-1] != -* ]]; then
    choices=(${(f)"$($program example 2>/dev/null | sed -n 's/^  \([^ ]*\)  */\1:/p')"})
    _describe example choices
else
    _files
fi
