#!/usr/bin/env bats
# Runs the commands that the manual shows in console blocks, a page at a time in one folder.

load analysis

# A command that is shown failing ends in "# status N".
commands_of() {
    awk '/^```/ { inside = $0 == "```console"; next }
         inside && (sub(/^\$ /, "") || continued) {
             continued = sub(/\\$/, "")
             printf "%s%s", $0, continued ? "" : "\n"
         }' "$1"
}

run_page() {
    local line expected
    cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")" || return
    cp "$PROGRAMS/demo" app
    while read -r line; do
        expected=0
        [[ ! $line =~ '# status '([0-9]+)$ ]] || expected=${BASH_REMATCH[1]}
        echo "${1##*/}: $line"
        run "-$expected" on_virtual_clock bash -o pipefail -c "$line" </dev/null
        COMMAND_COUNT=$((COMMAND_COUNT + 1))
    done < <(commands_of "$1")
}

@test "the manual's commands work" {
    COMMAND_COUNT=0
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache-${page##*/} run_page "$page"
    done
    ((COMMAND_COUNT > 20))
}

@test "every link leads to a page, and the README lists every page" {
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        [[ $page == */README.md ]] || grep -qF "(docs/${page##*/})" "$ROOT/README.md" || echo "$page"
        grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page" | while read -r link; do
            [[ -e ${page%/*}/$link ]] || echo "$page: $link"
        done
    done >broken
    diff /dev/null broken
}

@test "every option is in the manual, and every rule has its section" {
    for verb in $(cltap --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'); do
        cltap "$verb" --help | grep -oP '^ +(-\w, )?\K--[a-z-]+' | while read -r option; do
            grep -qE -- "$option\\b" "$ROOT"/docs/*.md || echo "$verb $option"
        done
    done >missing
    grep -ohP '^const struct rule \w+ = \{"\K[a-z-]+' "$ROOT"/report/rules/*.c >rules
    while read -r rule; do
        grep -qx "## $rule" "$ROOT/docs/rules.md" || echo "$rule"
    done <rules >>missing
    diff /dev/null missing
    (($(wc -l <rules) >= 12))
}
