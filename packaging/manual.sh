#!/bin/bash
# manual.sh [EMULATOR...] CLTAP: prints the manual page, made from the program's own help.
set -euo pipefail

cltap=("$@")
version=$("${cltap[@]}" --version) || {
    echo 'The manual page is made by running cltap. For a cross build, set EMULATOR.' >&2
    exit 1
}

escape() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./'
}

# Help is laid out for 80 columns, so it keeps its lines and takes no indent.
help_of() {
    printf '.nf\n.in 0\n'
    "${cltap[@]}" "$@" --help | escape
    printf '.in\n.fi\n'
}

cat <<EOF
.TH CLTAP 1 "" "$version" "User Commands"
.SH NAME
cltap \\- find the lines of an OpenCL program that waste time on transfers and stalls
.SH SYNOPSIS
.B cltap
.I COMMAND
.RI [ OPTION ]...
.br
.B cltap
.BR \\-\\-print\\-library " | " \\-\\-version " | " \\-\\-help
.SH DESCRIPTION
.B cltap
records every transfer, kernel and wait of an unmodified OpenCL program,
then says which line wastes time, how much, and what to change.
A
.I TRACE
is the folder of a run, the file of one process, or a pack.
.SH COMMANDS
EOF
"${cltap[@]}" --help | sed -nE 's/^  ([a-z]+)  +/\1 /p' | while read -r verb summary; do
    printf '.SS "%s \\- %s"\n' "$verb" "$(escape <<<"$summary")"
    help_of "$verb"
done
cat "$(dirname "$0")/manual-end.roff"
