# A team's checkout of pipeline.c, for the gate's tests. Load it after common.

# checkout FOLDER [SED SCRIPT]...: makes the checkout with those edits, and enters it.
checkout() {
    local edits=("${@:2}")
    mkdir -p "$1/src" "$1/.git"
    cd "$1" || return
    sed -e '' "${edits[@]/#/--expression=}" "$ROOT/tests/cli/gate/pipeline.c" >src/pipeline.c
    if (($# > 1)) && cmp -s src/pipeline.c "$ROOT/tests/cli/gate/pipeline.c"; then
        echo "the edits changed nothing: ${edits[*]}"
        return 1
    fi
    # A sanitized library can only be preloaded into a sanitized program.
    ! is_sanitized || local FLAGS="${FLAGS:--g} -fsanitize=address,undefined"
    # shellcheck disable=SC2086 # a word for each flag
    cc ${FLAGS:--g} src/pipeline.c -lOpenCL -o app
}

# Call from setup_file: $GOOD holds the unedited program, its `trace` and its `baseline.json`.
make_good_checkout() {
    export GOOD=$BATS_FILE_TMPDIR/good
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR isolate
    use_simulated_driver
    checkout "$GOOD"
    record_exactly trace -- ./app
    cltap baseline trace -o baseline.json
}

# record_exactly DIR [RUN OPTION]... -- PROGRAM...: on the virtual clock.
record_exactly() {
    on_virtual_clock record "$@"
}

# says TEXT: the last `run` printed it, however its lines were wrapped.
says() {
    # shellcheck disable=SC2154 # bats sets it
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] || {
        echo "does not say '$1': $output"
        return 1
    }
}
