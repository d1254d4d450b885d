#!/usr/bin/env bats
# The manual page and the shells' completions, as installed.

source "$BATS_TEST_DIRNAME/common.bash"

VERBS=(apply baseline calibrate check diff doctor export pack report run start stop try)

setup_file() {
    in_checkout install PREFIX="$BATS_FILE_TMPDIR"
}

setup() {
    isolate
    PATH=$BATS_FILE_TMPDIR/bin:$PATH
    mkdir -p files/trace-one
    cd files || return
}

# complete_in SHELL LINE: types the line and a tab at a real prompt, and prints what it became.
complete_in() {
    zsh -f "$BATS_TEST_DIRNAME/type.zsh" "$1" "$BATS_FILE_TMPDIR/share" "$2"
}

expect_completions() {
    local line expected
    while IFS='|' read -r line expected; do
        run -0 complete_in "$1" "$line"
        [[ ${output%[ /=]} == "$expected" ]]
    done <<'END'
cltap rep|cltap report
cltap --print|cltap --print-library
cltap report tra|cltap report trace-one
cltap report trace-one --form|cltap report trace-one --format
cltap report trace-one --format mar|cltap report trace-one --format markdown
cltap export trace-one --format=per|cltap export trace-one --format=perfetto
cltap diff trace-one trace-one --format ht|cltap diff trace-one trace-one --format html
cltap check --format sa|cltap check --format sarif
cltap baseline --outp|cltap baseline --output
cltap baseline --by t|cltap baseline --by test
cltap calibrate --dev|cltap calibrate --device
cltap doctor --he|cltap doctor --help
cltap pack --red|cltap pack --redact
cltap pack --symbols tra|cltap pack --symbols trace-one
cltap run --timing h|cltap run --timing host
cltap run -o out --stacks -- whoam|cltap run -o out --stacks -- whoami
cltap run --timing host whoam|cltap run --timing host whoami
cltap run -- cat tra|cltap run -- cat trace-one
END
}

@test "bash completes commands, options, choices, files and the program to run" {
    expect_completions bash
}

@test "zsh completes the same" {
    expect_completions zsh
}

@test "each command's help fits 80 columns and has an example" {
    [[ $(cltap --help | sed -nE 's/^  ([a-z]+)  .*/\1/p' | sort | xargs) == "${VERBS[*]}" ]]
    for verb in "${VERBS[@]}"; do
        cltap "$verb" --help >help
        sed -n '/^Example/,$p' help | grep "cltap $verb"
        (($(wc -L <help) <= 80))
    done
}

@test "the manual page has every option and variable, and formats without a warning" {
    MANWIDTH=90 LC_ALL=C.UTF-8 man --warnings -l "$BATS_FILE_TMPDIR/share/man/man1/cltap.1" \
        >page 2>warnings
    diff /dev/null warnings
    for verb in "${VERBS[@]}"; do
        cltap "$verb" --help
    done | grep -oE -- '--[a-z-]+' | sort -u >words
    strings --data "$(cltap --print-library)" | grep -xE 'CLTAP_[A-Z_]+' >>words
    grep -x CLTAP_OUTPUT words
    while read -r word; do
        grep -qF -- "$word" page || { echo "the page lacks $word" && false; }
    done <words
}
