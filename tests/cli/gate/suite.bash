# A team's checkout of suite.c and library.h, for the tests of baselines by test. Load it after
# gate/checkout.

ALL=(copy sum lookup scale spare)

# suite_checkout FOLDER [SED SCRIPT]...: makes the checkout with those edits, and enters it.
suite_checkout() {
    local edits=("${@:2}") file changes=0
    mkdir -p "$1/.git"
    cd "$1" || return
    for file in suite.c library.h; do
        sed -e '' "${edits[@]/#/--expression=}" "$ROOT/tests/cli/gate/$file" >"$file"
        cmp -s "$file" "$ROOT/tests/cli/gate/$file" || changes=1
    done
    ((changes == ($# > 1))) || { echo "the edits changed nothing: ${edits[*]}" && return 1; }
    build_suite
}

build_suite() {
    local flags=(-g)
    ! is_sanitized || flags+=('-fsanitize=address,undefined')
    cc "${flags[@]}" -I"$ROOT/include" suite.c -lOpenCL -o suite
}

# Call from setup_file: $GOOD holds the unedited suite, its `trace` and its `baseline.json`.
make_good_suite() {
    export GOOD=$BATS_FILE_TMPDIR/good
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR set_up_suite
    suite_checkout "$GOOD"
    record trace -- ./suite "${ALL[@]}"
    cltap baseline --by test trace -o baseline.json
}

# The library keeps its objects to the end.
set_up_suite() {
    isolate
    use_simulated_driver
    export ASAN_OPTIONS=detect_leaks=0
}

# run_suite 'TEST...'...: records `trace`, with a process for each argument.
run_suite() {
    local program=$GOOD/suite
    [[ ! -x suite ]] || program=./suite
    # shellcheck disable=SC2016 # for the inner shell
    record trace --force -- sh -c 'for tests; do "$0" $tests; done; true' "$program" "$@"
}

check() {
    cltap check trace --baseline "${BASELINE:-$GOOD/baseline.json}" "$@"
}
