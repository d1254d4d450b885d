# Which commits the baseline gate fails, at which line, and which it lets through.

load common
load gate/checkout

READ='clEnqueueReadBuffer(queue, output, CL_TRUE, 0, SIZE, host, 0, NULL, NULL);'

setup_file() {
    make_good_checkout
}

setup() {
    isolate
    use_simulated_driver
}

commit() {
    checkout "$BATS_TEST_TMPDIR/elsewhere" "$@"
    record trace --force -- ./app
}

# fails_on KEY CHANGE MARK: that figure rose so much, and the marked line alone is blamed.
fails_on() {
    local line
    line=$(grep -n -F "/* $3 */" src/pipeline.c | cut -d: -f1)
    run -1 cltap check trace --baseline "$GOOD/baseline.json"
    says "Start at src/pipeline.c:$line in"
    run -1 cltap check trace --baseline "$GOOD/baseline.json" --format json -o check.json
    expect_json check.json "any(.checks[]; .failed and .key == \"$1\" and .change == $2)"
    expect_json check.json "[.checks[].sites[].site.line] | unique == [$line]"
}

passes() {
    run -0 cltap check trace --baseline "$GOOD/baseline.json"
    says Passed
}

@test "fails: an extra read-back" {
    commit "/finish \*/a ${READ/SIZE/64} /* new */"
    fails_on d2h_bytes 640 new
}

@test "fails: a flag turned blocking" {
    commit '/\* table /s/CL_FALSE/CL_TRUE/'
    fails_on blocking_calls 10 table
}

@test "fails: a transfer split into pieces" {
    commit '/image \*/s/^/for (size_t at = 0; at < SIZE; at += 1024)/' '/image \*/s/0, SIZE/at, 1024/'
    fails_on small_transfers 640 image
}

@test "fails: a doubled size" {
    commit '/result \*/s/SIZE/2 * SIZE/'
    fails_on d2h_bytes 655360 result
}

@test "fails: a new clFinish, in a function that had one" {
    commit '/launch \*/i clFinish(queue); /* new */'
    fails_on waits 10 new
}

@test "fails: a new wait for an event" {
    commit '/result \*/i clWaitForEvents(1, &done); /* new */'
    fails_on waits 10 new
}

@test "fails: a buffer that is now made from host data" {
    commit '/create \*/s/CL_MEM_READ_WRITE, sizeof host, NULL/CL_MEM_COPY_HOST_PTR, sizeof host, host/'
    fails_on h2d_bytes 262144 create
}

@test "fails: a copy on the device" {
    commit '/launch \*/i clEnqueueCopyBuffer(queue, input, output, 0, 0, SIZE, 0, NULL, NULL); /* new */'
    fails_on d2d_bytes 655360 new
}

@test "fails: a map" {
    commit '/Object(input/i clEnqueueUnmapMemObject(queue, output, clEnqueueMapBuffer(queue, output, CL_TRUE, CL_MAP_READ, 0, SIZE, 0, NULL, NULL, NULL), 0, NULL, NULL); /* new */'
    fails_on mapped_bytes 65536 new
}

@test "fails: a call that is now refused, though less is moved" {
    commit '/\* table /s/0, TABLE_SIZE/sizeof host, TABLE_SIZE/'
    fails_on failed_calls 10 table
}

@test "fails: one byte more, once" {
    commit '/image \*/i static int later;' '/image \*/s/SIZE/SIZE + !later++/'
    fails_on h2d_bytes 1 image
}

@test "fails: a size raised to that of the line next to it" {
    commit '/\* table /s/TABLE_SIZE/SIZE/'
    fails_on h2d_bytes 491520 table
}

@test "fails: a rise at one line that a saving at another hides in the total" {
    commit '/image \*/s/SIZE/SIZE \/ 2/' '/\* table /s/TABLE_SIZE/TABLE_SIZE + 100/'
    fails_on h2d_bytes 1000 table
    expect_json check.json '.checks[0].scope == "clEnqueueWriteBuffer in upload"'
}

@test "fails: a rise in one function that a saving in another hides in the total" {
    commit '/result \*/s/CL_TRUE/CL_FALSE/' '/\* table /s/CL_FALSE/CL_TRUE/'
    fails_on blocking_calls 10 table
    expect_json check.json 'any(.checks[]; .failed and .scope == "function clEnqueueWriteBuffer")'
}

@test "fails: a regression in a function that was renamed and moved" {
    commit 's/upload/send_frame/' '1i\\n\n' '/\* table /s/TABLE_SIZE/2 * TABLE_SIZE/'
    fails_on h2d_bytes 163840 table
}

@test "fails: a repeated line, and either copy may be the new one" {
    commit "/result \*/a $READ /* new */"
    fails_on d2h_bytes 655360 new
    says "its twin at line $(line_of tests/cli/gate/pipeline.c '/* result */')"
}

@test "fails: several edits in one function, at their own lines and not at its caller's" {
    commit '/image \*/a clFinish(queue); /* edit */' '/\* table /a clWaitForEvents(0, NULL); /* edit */' \
        "/\* table /a $READ /* edit */" '/\* table /s/^/for (int i = 0; i < 3; i++) \/* edit *\//'
    run -1 cltap check trace --baseline "$GOOD/baseline.json" --format json -o check.json
    expect_json check.json "[.checks[].sites[].site.line] | unique ==
        [$(grep -n -F '/* edit */' src/pipeline.c | cut -d: -f1 | paste -sd,)]"
}

@test "fails: a caller that runs a whole function again, at the caller" {
    commit 's|^        upload();|for (int i = 0; i < 2; i++) upload(); /* new */|'
    fails_on commands 20 new
    commit '/Object(input/i upload(); /* new */'
    fails_on commands 2 new
}

@test "sites are listed largest first" {
    commit '/image \*/s/SIZE/SIZE + 1/' '/\* table /s/TABLE_SIZE/TABLE_SIZE + 2/'
    run -1 cltap check trace --baseline "$GOOD/baseline.json" --format json -o check.json
    expect_json check.json '[.checks[0].sites[] | .actual - .baseline] == [20, 10]'
}

@test "passes: moved lines in another folder, and the baseline is the same file" {
    commit '1i\\n\n\n' '/image \*/a\\n\n'
    passes
    [[ $output != *Improved* ]]
    cltap baseline trace -o - | cmp - "$GOOD/baseline.json"
}

@test "passes: other compiler flags, with or without lines" {
    local flags
    for flags in '-g -O2' '-g -O3 -funroll-loops -no-pie' -O0 '-O2 -s'; do
        FLAGS=$flags commit
        passes
    done
}

@test "passes: renamed functions" {
    commit 's/upload/send/' 's/download/fetch/' 's/compute/draw/'
    passes
}

@test "passes: lines that change places" {
    commit '/image \*/{h;d}' '/\* table /G'
    passes
    commit '/image \*/{s/SIZE/SIZE - 1/;h;d}' '/\* table /G'
    passes
}

@test "passes: two lines gathered in a helper" {
    commit '/^static void upload/i static void put(cl_mem to, size_t size) { clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, size, host, 0, NULL, NULL); }' \
        '/image \*/c put(input, SIZE);' '/\* table /c put(table, TABLE_SIZE);'
    passes
}

@test "passes: two lines turned into a loop" {
    commit '/image \*/d' '/\* table /s/^/for (int i = 0; i < 2; i++)/' '/\* table /s/TABLE_SIZE/i ? SIZE : TABLE_SIZE/'
    passes
}

@test "passes: the last frame read from a line of its own" {
    commit "/frame \*/c if (frames > 1) download(); else $READ"
    passes
}

@test "passes: the same wait by other means" {
    commit '/finish \*/c clWaitForEvents(1, &done);'
    passes
    commit '/result \*/{s/CL_TRUE/CL_FALSE/;s/$/ clFinish(queue);/}'
    passes
}

@test "passes: failed queries, which do not repeat" {
    commit '/finish \*/i for (cl_ulong end; clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, 1, &end, NULL) && rand() % 9;);'
    expect_report trace '.totals.failed_calls > 0'
    passes
}

@test "fails: polling in place of a wait, by its loops and not its spins; the reverse passes" {
    commit '/finish \*/c clFlush(queue); for (cl_int s = 1; s > 0;) clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof s, &s, NULL); /* new */'
    fails_on polling_loops 10 new
    cltap baseline trace -o polling.json
    cltap check "$GOOD/trace" --baseline polling.json
}

@test "passes: a copy on the device in place of a transfer" {
    commit '/\* table /c clEnqueueCopyBuffer(queue, input, table, 0, 0, TABLE_SIZE, 0, NULL, NULL);'
    passes
}

@test "passes: a transfer that became small by moving less, and asks for a new baseline" {
    commit '/\* table /s/TABLE_SIZE/64/'
    passes
    says 'Improved: h2d_bytes fell from 800 KiB to 641 KiB (20%).'
    says "write a new baseline and commit it: cltap baseline trace -o $GOOD/baseline.json"
}
