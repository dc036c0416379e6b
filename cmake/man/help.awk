# Turns a command's --help into roff. A row is indented by two spaces, and two more end its term.
function print_text(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    sub(/^ +/, "", text)
    print "\\&" text
}

NR == 1 { print ".nh\n.ad l"; sub(/^[Uu]sage: /, "") }
/^$/ { print ".PP"; next }
/^(options|positional arguments):$/ { next }
/^  [^ ]/ {
    row = substr($0, 3)
    gap = index(row, "  ")
    print ".TP\n.B"
    print_text(gap ? substr(row, 1, gap - 1) : row)
    if (gap)
        print_text(substr(row, gap))
    next
}
{ print_text($0) }
