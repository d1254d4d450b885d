# A baseline by test: which commits it fails, in which test and at which line, and which it passes.

load common
load gate/checkout
load gate/suite

setup_file() {
    make_good_suite
}

setup() {
    set_up_suite
}

commit() {
    suite_checkout "$BATS_TEST_TMPDIR/elsewhere" "$@"
}

# fails 'TEST...' KEY MARK: only those tests fail, and that figure at the marked line.
fails() {
    local place
    place=$(grep -n -F "/* $3 */" suite.c library.h | cut -d: -f1,2)
    run -1 check --format json -o check.json
    says "Start at $place in"
    expect_json check.json "[.tests[] | select(.result == \"failed\") | .name[7:]] | join(\" \") == \"$1\""
    expect_json check.json "[.checks[] | select(.key == \"$2\") | .sites[].site | \"\\(.file):\\(.line)\"]
        | unique == [\"$place\"]"
}

# always_fails TEST KEY MARK: also where a test is removed and one added, or all run apart.
always_fails() {
    run_suite "${ALL[*]}"
    fails "$@"
    run_suite 'added scale lookup sum copy'
    fails "$@"
    run_suite 'lookup copy' 'scale sum'
    fails "$@"
}

@test "tests pass in any order and in any processes, though set-up falls to other ones" {
    run_suite 'spare scale lookup sum copy'
    run -0 check
    says 'Passed: 5 tests of 1 run.'
    says 'Set-up that tests share fell to suite: scale and suite: spare'
    [[ $output != *Improved* ]]
    run_suite "${ALL[@]}"
    run -0 check
    cltap baseline --by test trace -o apart.json
    run_suite 'scale copy' 'lookup sum spare' 'sum lookup'
    run -0 check
    BASELINE=apart.json run -0 check
}

@test "a new test passes with a note, and a removed one is no improvement" {
    run_suite 'added sum scale'
    run -0 check --format json -o check.json
    expect_json check.json '.improvements == [] and (.tests | map(.result)) ==
        ["new", "absent", "absent", "passed", "absent", "passed"]'
    run -0 check
    says '1 new test is not judged: suite: added.'
    run_suite added
    run -2 check
    says "None of the baseline's tests ran."
}

@test "renamed, split and inlined helpers pass, and moved lines leave the file as it was" {
    commit '1i\\n\n'
    run_suite "${ALL[*]}"
    cltap baseline --by test trace -o - | cmp - "$GOOD/baseline.json"
    commit 's/\<put(/send(/' 's/\<table(/constants(/' 's/test_sum/check_sum/' \
        '/^static void get/i static void get_later(cl_mem from, size_t size);' \
        '/clEnqueueReadBuffer/i get_later(from, size); } static void get_later(cl_mem from, size_t size) {' \
        '/copy down/c clEnqueueReadBuffer(default_queue(), data, CL_TRUE, 0, SIZE, host, 0, NULL, NULL);'
    run_suite "${ALL[*]}"
    run -0 check
}

@test "fails: a larger transfer, at the test's line and not the helper's" {
    commit '/copy down/s/SIZE/2 * SIZE/'
    always_fails copy d2h_bytes 'copy down'
    says 'The call is at library.h:'
}

@test "fails: an extra read in the library, at its line and then its callers" {
    commit '/\* sum \*/i get(data, 8); /* new */'
    always_fails 'lookup scale sum' d2h_bytes new
    says 'in sum fails 3 tests: suite: lookup, suite: scale and suite: sum.'
    cltap baseline "$GOOD/trace" -o whole.json
    run_suite "${ALL[*]}"
    BASELINE=whole.json run -1 check --format json -o check.json
    expect_json check.json '.checks[] | select(.key == "d2h_bytes") | .sites | length == 1 and
        .[0].site.function == "sum" and (.[0].callers | map(.function) | sort) ==
        ["test_lookup", "test_scale", "test_sum"]'
}

@test "fails: a flag in a helper, in every test that uses it" {
    commit '/\* put \*/s/CL_FALSE/CL_TRUE/'
    run_suite "${ALL[*]}"
    fails 'copy lookup spare sum' blocking_calls put
}

@test "fails: a wait, which a removed test also had" {
    commit '/copy down/i clFinish(default_queue()); /* new */'
    always_fails copy waits new
}

@test "fails: a buffer, a context, a queue and a polling loop" {
    local case poll='for (cl_int s = 1; s > 0;) clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof s, &s, NULL);'
    commit "/scale launch/a clFlush(default_queue()); $poll /* polling_loops */" \
        '/scale launch/a clReleaseMemObject(new_buffer(0, SIZE)); /* buffers */' \
        '/scale launch/a clCreateContext(NULL, 1, &device, NULL, NULL, NULL); /* contexts */' \
        '/scale launch/a clCreateCommandQueue(context, device, 0, NULL); /* queues */'
    run_suite 'scale sum added'
    run -1 check --format json -o check.json
    for case in polling_loops buffers contexts queues; do
        expect_json check.json "[.checks[] | select(.key == \"$case\") | .test, .change, .sites[].site.line] ==
            [\"suite: scale\", 1, $(grep -n -F "/* $case */" suite.c | cut -d: -f1)]"
    done
}

@test "fails: a larger buffer, and one that uses the host's memory" {
    commit '/copy buffer/s/CL_MEM_READ_WRITE, 2L/CL_MEM_USE_HOST_PTR, 3L/'
    always_fails copy host_ptr_bytes 'copy buffer'
    fails copy buffer_bytes 'copy buffer'
}

@test "fails: set-up that is no longer shared" {
    commit '/keep kernel/s/cache\[which\]/0/'
    run_suite "${ALL[*]}"
    fails 'lookup scale spare' builds build
    run_suite 'added scale lookup sum copy'
    fails lookup builds build
    commit 's/if (!kept)/if (1)/'
    run_suite "${ALL[*]}"
    run -1 check
    says 'Failed: 1 of 5 tests.'
    says 'suite: scale: total h2d_bytes'
}

@test "fails: an object for one test alone, though the test that made the shared one is gone" {
    commit '/^static cl_command_queue default_queue/i static cl_command_queue new_queue(void) { return clCreateCommandQueue(context, device, 0, NULL); }' \
        's/queue = clCreateCommandQueue.*/queue = new_queue();/'
    run_suite "${ALL[*]}"
    cltap baseline --by test trace -o b.json
    sed -i '/scale launch/a clReleaseCommandQueue(new_queue()); /* new */' suite.c
    build_suite
    run_suite 'added scale'
    BASELINE=b.json fails scale queues new
}

@test "fails: a wait in a binding of the checkout, at its line and not at the like ones beside it" {
    suite_checkout binding 's/^\( *\)sum(.*/& clFinish(default_queue());/' 's/ clFinish(def/\n&/'
    sed -i 's|"library.h"|"boost/compute/library.h"|' suite.c
    mkdir -p boost/compute
    mv library.h boost/compute
    build_suite
    run_suite "${ALL[*]}"
    cltap baseline --by test trace -o b.json
    sed -i '/\* sum \*/i clFinish(default_queue()); /* new */' boost/compute/library.h
    build_suite
    run_suite "${ALL[*]}"
    BASELINE=b.json run -1 check
    says "boost/compute/library.h:$(grep -n -F '/* new */' boost/compute/library.h | cut -d: -f1) in sum fails 3 tests"
}

@test "set-up that a test is rid of pays for nothing" {
    commit '/^    sum(table/i put(table(), host, 8192); /* new */'
    run_suite 'scale lookup'
    fails lookup h2d_bytes new
}

@test "pinning passes, but not anew for each transfer" {
    local pin='cl_mem pin = new_buffer(CL_MEM_ALLOC_HOST_PTR, SIZE); void *p = clEnqueueMapBuffer(default_queue(), pin, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0, NULL, NULL, NULL);'
    local unpin='clEnqueueUnmapMemObject(default_queue(), pin, p, 0, NULL, NULL); clReleaseMemObject(pin);'
    local pinned='/i < 8/,/}/s/host/p/'
    cltap baseline "$GOOD/trace" -o whole.json
    commit "/i < 8/i $pin" "$pinned" "/^    clFinish/i $unpin"
    run_suite "${ALL[*]}"
    run -0 check
    BASELINE=$BATS_TEST_TMPDIR/whole.json run -0 check
    commit "/i < 8/a $pin" "$pinned" "/^        get(data, SIZE);/a $unpin"
    run_suite "${ALL[*]}"
    run -1 check
    says 'suite: spare: total buffers: limit 1, actual 8'
}

@test "in a whole run, a removed test does not pay for work of another kind" {
    cltap baseline "$GOOD/trace" -o whole.json
    commit '/copy down/i clEnqueueCopyBuffer(default_queue(), data, data, 0, SIZE, SIZE, 0, NULL, NULL); /* new */'
    run_suite 'copy sum lookup scale'
    BASELINE=$BATS_TEST_TMPDIR/whole.json run -1 check
    says "Start at suite.c:$(grep -n -F '/* new */' suite.c | cut -d: -f1) in test_copy."
    says 'work of another kind went elsewhere'
    [[ $output != *Improved* ]]
    commit '/copy up/c clEnqueueCopyBuffer(default_queue(), data, data, 0, SIZE, SIZE, 0, NULL, NULL);'
    run_suite 'copy sum lookup scale'
    BASELINE=$BATS_TEST_TMPDIR/whole.json run -0 check
}

@test "an update adds new tests, and takes in no regression until it is accepted" {
    commit '/copy down/s/SIZE/2 * SIZE/'
    run_suite 'copy sum lookup scale added'
    cp "$GOOD/baseline.json" b.json
    run -0 cltap baseline trace --update -o b.json
    says '1 added, 0 written anew, 0 dropped. 1 did not run'
    run ! grep '^<' <(diff "$GOOD/baseline.json" b.json)
    BASELINE=b.json run -1 check
    [[ ${lines[-1]} == "  cltap baseline trace --accept 'suite: copy' -o b.json" ]]
    run -2 cltap baseline trace --accept 'suite: cpy' -o b.json
    says "--accept 'suite: cpy' matches no test"
    cltap baseline trace --accept '*copy' --prune -o b.json
    BASELINE=b.json run -0 check
    expect_json b.json '.tests | keys | map(.[7:]) == ["added", "copy", "lookup", "scale", "sum"]'
    cltap baseline trace -o whole.json
    run -2 cltap baseline trace --update -o whole.json
    says 'is of a whole run, and cannot be updated'
}

@test "JUnit has a case for each test, and SARIF a result for each line" {
    commit '/\* sum \*/i get(data, 8); /* new */'
    run_suite 'copy sum lookup scale added'
    run -1 check --format junit -o check.xml
    [[ $(xmllint --xpath 'concat(//testsuite/@tests, count(//testcase), //testsuite/@failures, count(//failure),
        //testsuite/@skipped, //testcase[skipped]/@name, //testcase[failure]/@name)' check.xml) == \
        '66331suite: sparesuite: lookup' ]]
    run -1 check --format sarif -o check.sarif
    expect_json check.sarif '.runs[0] | [.results[].ruleId] == [.tool.driver.rules[].id] and
        all(.results[]; .message.text | contains("The same line fails 2 more tests."))'
}

@test "a process may be left out or expected to crash, and the baseline remembers it" {
    run_suite "${ALL[*]}" crash
    run -2 check
    says "If that is meant, give --may-crash 'suite crash'."
    run -0 check --leave-out '* crash'
    says '1 process was left out.'
    run -0 check --leave-out '* crash' --leave-out '*: s[uc]*'
    says 'Passed: 3 tests'
    [[ $output != *'did not run'* ]]
    run -2 check --leave-out suite
    says 'no call of a process that is not left out'
    cltap baseline --by test trace --may-crash 'suite crash' -o b.json
    BASELINE=b.json run -0 check
    says 'Passed: 6 tests'
    run_suite "${ALL[*]} crash"
    BASELINE=b.json run -2 check
    run_suite "${ALL[*]}" crash
    cltap baseline trace --leave-out '* crash' -o whole.json
    cltap baseline "$GOOD/trace" -o - | diff - <(grep -v leave_out whole.json)
}

@test "a program that is left out does not come back with the one that it becomes" {
    record trace -- "$BUILD/tests/recording/endings" exec execv
    cltap baseline trace --leave-out '* execv' -o b.json
    expect_json b.json '.totals.commands == 10'
}

@test "a program without tests is one, named with its arguments and no folders" {
    checkout app
    record trace -- sh -c "./app 2; $PWD/app 3 100 --data=$PWD/in.bin"
    cltap baseline --by test trace -o b.json
    expect_json b.json '.tests | keys == ["app 2", "app 3 100 --data=in.bin"]'
}

@test "a version 2 baseline is read, however it was saved" {
    local fixture=$ROOT/tests/fixtures/baseline-v2.json file
    sed '1s/^/\xef\xbb\xbf/;s/$/\r/' "$fixture" >windows.json
    jq --compact-output 'to_entries | reverse | from_entries' "$fixture" >formatted.json
    commit '/copy down/s/SIZE/2 * SIZE/'
    run_suite 'scale lookup sum copy' crash
    for file in "$fixture" ../windows.json ../formatted.json; do
        BASELINE=$file fails 'copy crash' d2h_bytes 'copy down'
    done
    jq 'del(.. | .d2h_bytes?) | .counts -= ["d2h_bytes"]' "$fixture" >fewer.json
    BASELINE=fewer.json run -0 check
}

@test "a spoilt baseline by test is refused with the cause" {
    local case
    for case in '.tests = {}|"tests" must hold at least one test' '.tests = [1]|"tests" is no object' \
        '.tests["suite: sum"] = 1|in the test "suite: sum", there must be a list "sites"' \
        '.tests["suite: sum"].sites[1].wait = 1|in the test "suite: sum", in site 2, "wait" is unknown' \
        'del(.counts)|"counts" must list' '.counts -= ["waits"]|it gives "waits", which is not among' \
        '.may_crash = "x"|"may_crash" must list strings' '.sites = []|it has "tests", and so cannot'; do
        jq "${case%|*}" "$GOOD/baseline.json" >b.json
        run -2 cltap check "$GOOD/trace" --baseline b.json
        says "cannot use the baseline b.json: ${case#*|}"
    done
    sed 's/suite: sum/suite: copy/' "$GOOD/baseline.json" >b.json
    run -2 cltap check "$GOOD/trace" --baseline b.json
    says 'it lists the test "suite: copy" twice'
    sed '8s/,$//' "$GOOD/baseline.json" >b.json
    run -2 cltap check "$GOOD/trace" --baseline b.json
    says 'it is not JSON (line 9'
}
