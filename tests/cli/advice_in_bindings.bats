#!/usr/bin/env bats
# Advice for a line that reaches OpenCL through a binding or a library can be followed to the letter.

load analysis

SCRIPT=tests/cli/advice/rows.py

rows() {
    /usr/bin/python3 -c 'import sys, pyopencl; sys.exit(sys.version_info < (3, 11))' ||
        skip 'there is no pyopencl under Python 3.11 or later'
    PYOPENCL_NO_CACHE=1 simulate "$1" -- /usr/bin/python3 -B "$ROOT/$SCRIPT" "$1"
}

# edits_at MARK: a jq filter for what blocking-stall asks of that line, with each edit's safety.
edits_at() {
    echo "[.findings[] | select(.rule == \"blocking-stall\") | .safety as \$safety | .edits[] |
        select((.inherited | not) and .site.line == $(line_of $SCRIPT "# $1")) | .safety = \$safety]"
}

@test "pyopencl: the wait for a blocking copy's event is no edit of its own" {
    rows blocking
    expect_report blocking "
        ($(edits_at waits) | map([.safety, .action]) == [[\"safe\", \"remove\"]]) and
        ($(edits_at blocks) | length == 1 and (.[0] | .safety == \"check\" and
            (.text | test(\"is_blocking=False.*Keep the copy's event\"))))"
}

@test "pyopencl: a copy whose event is dropped is told to keep it, and then has no such finding" {
    rows dropped
    rows kept
    expect_report dropped "$(edits_at drops) | length == 1 and (.[0] | .safety == \"check\" and
        .action == \"replace\" and (.text | test(\"The copy stays\")))"
    expect_report kept '.findings | all(.rule != "blocking-stall")'
}

@test "an edit of a call inside a library names it, and the library's own waits are left alone" {
    simulate trace -- "$PROGRAMS/demo" slow
    expect_report trace '[.findings[].edits[] | select(.action != "keep")] |
        any(.text | test("The call is inside slow_frame")) and all(.function != "clFinish")' \
        --library-code slow_frame
}
