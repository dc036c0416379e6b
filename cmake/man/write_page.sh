#!/bin/sh
# write_page.sh PROGRAM VERSION: prints the program's page in this folder, with the --help of each
# of its commands in place of the line @COMMANDS@.
set -eu
program=$1
name=${program##*/}
here=$(dirname -- "$0")
export COLUMNS=74 PYTHONDONTWRITEBYTECODE=1

printf '.TH %s 1 "" "Pliant %s"\n' "$(echo "$name" | tr '[:lower:]' '[:upper:]')" "$2"
sed '/^@COMMANDS@$/,$d' "$here/$name.man"
overview=$("$program" --help)
for command in $(echo "$overview" | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'); do
    help=$("$program" "$command" --help)
    printf '.SS %s\n' "$command"
    printf '%s\n' "$help" | awk -f "$here/help.awk"
done
sed '1,/^@COMMANDS@$/d' "$here/$name.man"
