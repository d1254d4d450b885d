#!/bin/bash
# Prints report.html with the style and the script inside it, and a policy that allows only those.
set -euo pipefail
shopt -s extglob
export LC_ALL=C
cd "$(dirname "$0")"

style() {
    cat page.css report.css timeline.css
}

# The modules become one script, so their top-level names must differ. Only main.js acts when loaded.
script() {
    echo '"use strict";'
    sed -e '/^import .*;$/d' -e '/^import /,/;$/d' -e 's/^export //' ./!(main).js main.js
}

# Of an element's whole text, which begins with the newline after its tag.
digest() {
    local escapes
    escapes=$({ echo && "$1"; } | sha256sum | sed -e 's/ .*//' -e 's/../\\x&/g')
    printf '%b' "$escapes" | base64
}

while IFS= read -r line; do
    case $line in
    '@@style@@') echo '<style>' && style && echo '</style>' ;;
    '@@script@@') echo '<script>' && script && echo '</script>' ;;
    *@@style-digest@@*) echo "${line/@@style-digest@@/$(digest style)}" ;;
    *@@script-digest@@*) echo "${line/@@script-digest@@/$(digest script)}" ;;
    *) printf '%s\n' "$line" ;;
    esac
done <report.html
