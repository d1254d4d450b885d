#!/usr/bin/env bats
# A finding shows its source line only from the file that was built.

load analysis

build_and_record() {
    cc -g -DCL_TARGET_OPENCL_VERSION=300 -I"$ROOT" -o app app.c "$ROOT/tests/programs/support.c" -lOpenCL
    simulate trace -- ./app slow
}

@test "the line is shown in text and JSON, whatever its line ends, until the file changes" {
    sed 's/$/\r/; s/^    /\t/' "$ROOT/tests/programs/pair_stall_finish.c" >app.c
    build_and_record
    line='CHECK(clFinish(queue)); /* wasteful: blocking-stall */'
    expect_report trace ".findings[0] | .source == \"$line\" and .edits[0].source == .source"
    cltap report trace | grep -F "> $line"
    cltap pack trace -o trace.cltap
    expect_report trace.cltap '.findings[0] | .site.line > 0 and .source == null'
    touch -d '1 minute' app.c
    expect_report trace '.findings[0] | .site.line > 0 and .source == null'
    rm app.c
    mkfifo app.c
    expect_report trace '.findings[0] | .site.line > 0 and .source == null'
}

@test "a long line is cut between two characters" {
    for padding in '' x; do
        sed "/wasteful/s|\$| // $padding$(printf 'é%.0s' {1..100})|" "$ROOT/tests/programs/pair_stall_finish.c" >app.c
        rm -rf trace
        build_and_record
        expect_report trace '.findings[0].source | endswith("éé...")'
    done
}

@test "an older file that is moved into place is not shown, nor any for a saved line" {
    cp "$ROOT/tests/programs/pair_stall_finish.c" app.c
    cp app.c older.c
    build_and_record
    simulated cltap run --quiet -o saved -- ./app slow
    mv app elsewhere
    expect_report saved '.findings[0] | .site.line > 0 and .source == null'
    mv elsewhere app
    expect_report saved '.findings[0].source != null'
    mv older.c app.c
    expect_report saved '.findings[0] | .site.line > 0 and .source == null'
}
