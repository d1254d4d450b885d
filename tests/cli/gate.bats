# Baselines, tolerances, and what the gate refuses to judge.
# shellcheck disable=SC2016 # a file has $ in its name

load common
load gate/checkout

setup_file() {
    make_good_checkout
}

setup() {
    isolate
    use_simulated_driver
}

frames() {
    local count
    for count in "$@"; do
        record_exactly "$count" -- "$GOOD/app" "$count"
    done
}

check() {
    cltap check --baseline "$GOOD/baseline.json" "$@"
}

# refuses_baseline MESSAGE JQ FILTER
refuses_baseline() {
    jq "$2" "$GOOD/baseline.json" >b.json
    run -2 cltap check "$GOOD/trace" --baseline b.json
    says "cannot use the baseline b.json: $1"
}

@test "a baseline is small, and holds no folder, line, address, time or device" {
    (($(wc -l <"$GOOD/baseline.json") < 50))
    run ! grep -E '/|0x|"line"|address|_ns|Simulated' "$GOOD/baseline.json"
    expect_json "$GOOD/baseline.json" '[.sites[] | select(.from == "main").in] == ["compute", "compute", "download", "upload", "upload"]'
    expect_json "$GOOD/baseline.json" '.totals | .h2d_bytes == 819200 and .commands == 40 and .waits == 10'
}

@test "a version 1 baseline is read, however it was saved" {
    local fixture=$ROOT/tests/fixtures/baseline-v1.json
    frames 15
    sed '1s/^/\xef\xbb\xbf/;s/$/\r/' "$fixture" >windows.json
    jq --sort-keys --compact-output '.sites |= reverse' "$fixture" >formatted.json
    for file in "$fixture" windows.json formatted.json; do
        cltap check "$GOOD/trace" --baseline "$file"
        run -1 cltap check 15 --baseline "$file"
        says 'total commands: limit 56, actual 60, change +12 (25%) from a baseline of 48.'
    done
}

@test "a version 1 baseline judges only what it holds" {
    local fixture=$ROOT/tests/fixtures/baseline-v1.json
    checkout more '/create \*/a clReleaseMemObject(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, host, NULL));'
    record trace -- ./app
    run -1 check trace
    run -0 cltap check trace --baseline "$fixture"
    says 'Passed: 9 checks'
}

@test "a part of a run is not judged" {
    record_exactly ring --keep-last 256K -- "$GOOD/app" 20000 0
    cltap pack "$GOOD/trace" --from 1ms -o late.cltap
    for trace in ring late.cltap; do
        run -2 check "$trace" --tolerance 1000000%
        says "$trace holds only a part of its run"
        run -2 cltap baseline "$trace" -o b.json
    done
}

@test "a pack serves as its folder does" {
    cltap pack "$GOOD/trace" -o run.pack
    cltap baseline run.pack -o - | cmp - "$GOOD/baseline.json"
}

@test "several runs teach the range of a count, which is widened by its own width" {
    frames 8 9 10 11 12 13
    run -0 cltap baseline 9 10 11 -o b.json
    says 'commands varies from 36 to 44.'
    cltap baseline 11 9 10 -o - | cmp - b.json
    run -0 cltap check 8 13 --baseline b.json
    [[ $output != *Improved* ]]
    frames 14
    run -1 cltap check 14 --baseline b.json
    run -1 cltap check 10 14 11 --baseline b.json
}

@test "tolerances allow a share or an amount" {
    frames 11
    run -1 check 11
    run -0 check 11 --tolerance 10%
    run -1 check 11 --tolerance 9.9%
    run -0 check 11 --tolerance 10% --tolerance h2d_bytes=80KiB --tolerance 'Commands = 4'
    run -1 check 11 --tolerance 10% --tolerance commands=3
    says 'Failed: 1 of 16 checks.'
    run -2 check 11 --tolerance command=3
    says "did you mean 'commands'?"
    run -2 check 11 --tolerance 3
    run -2 check 11 --tolerance commands=3ms
}

@test "a run that cannot be judged is neither passed nor made a baseline" {
    checkout crashing '/\* frame /a if (frames == 5) abort();'
    run -134 record crashed -- ./app
    frames 0
    CLTAP_MAX_SIZE=64K record_exactly capped -- "$GOOD/app" 2000 0
    record none -- true
    echo older >b.json
    local case
    for case in 'crashed:was killed or crashed' '0:holds no OpenCL commands' 'capped:raise CLTAP_MAX_SIZE' \
        'none:holds no trace' 'missing:holds no trace'; do
        run -2 check "$GOOD/trace" "${case%%:*}" --tolerance 1000000%
        says "${case#*:}"
        run -2 cltap check "${case%%:*}" --budget "$ROOT/tests/fixtures/budget-v1.ini"
        run -2 cltap baseline "${case%%:*}" -o b.json
        says "${case#*:}"
    done
    [[ $(<b.json) == older ]]
}

@test "a run that exits with a failure is judged, but says so, and is no improvement" {
    checkout failing '/\* frame /a if (frames == 8) return 3;'
    run -3 record trace -- ./app
    cltap pack trace --redact -o trace.cltap
    run -0 check trace.cltap
    says 'exited with status 3'
    local format warning="exited with status 3, so the counts may be of only a part"
    for format in text markdown json junit sarif; do
        run -0 --separate-stderr check trace --format $format
        [[ $output != *fell* && $output != *'cltap baseline'* ]]
        output=$(head -n 15 <<<"$output") says "$warning"
    done
    run -0 check trace -o check.json
    says "Passed: 16 checks of 1 run. The program 'app' $warning"
    run -0 cltap baseline trace -o b.json
    says "warning: this baseline is of a run that failed. The program 'app' $warning"
    run -0 check trace --may-crash app
    [[ $output == *Improved* && $output != *exited* ]]
}

@test "a runner's failure counts, but not a child's that its parent takes well or that is left out" {
    run -5 record runner -- sh -c "$GOOD/app 11; exit 5"
    run -1 check runner
    says 'The recorded command exited with status 5'
    [[ $output != *'cltap baseline'* ]]
    checkout parent '/Object(input/i if (argc == 1 && !system("exec ./app 0")) abort();' 's/return 0;/return argc - 1;/'
    record trace -- ./app
    run -0 cltap baseline trace -o b.json
    [[ $output != *warning* ]]
    run -1 record both -- sh -c "$GOOD/app; ./app 0"
    run -0 check both --leave-out 'app 0'
    [[ $output != *exited* ]]
}

@test "the command that a failure offers can be pasted, and keeps the baseline's patterns" {
    cltap baseline "$GOOD/trace" --leave-out 'other *' -o 'my $base.json'
    record ./-new -- "$GOOD/app" 11
    COLUMNS=40 run -1 cltap check --baseline 'my $base.json' -- -new
    eval "${lines[-1]}"
    run -0 cltap check ./-new --baseline 'my $base.json'
    expect_json 'my $base.json' '.leave_out == ["other *"]'
    mv ./-new "it's"
    run -1 cltap check "it's" --baseline "$GOOD/baseline.json"
    says 'cltap baseline TRACE -o'
}

@test "a baseline without names warns, and blames no line that it cannot compare" {
    local two='/\* create /s/$/ clReleaseMemObject(clCreateBuffer(context, 0, 64, NULL, NULL));/'
    checkout app "$two"
    CLTAP_REPORT=0 CLTAP_OUTPUT=good LD_PRELOAD=$LIBRARY ./app
    checkout . "$two" '/output = /s/sizeof host/2 * sizeof host/' \
        '/result \*/i clWaitForEvents(1, &done); /* new */'
    run -0 cltap baseline good -o b.json
    says 'warning: some calls have no names in this baseline'
    says 'app has changed since the run'
    record trace -- ./app
    run -1 cltap check trace --baseline b.json -o check.json
    says 'The baseline has no names for the calls in app'
    expect_json check.json '[.checks[].sites[].function] == ["clWaitForEvents"]'
}

@test "a spoilt baseline is refused with the cause" {
    refuses_baseline 'it is another kind of JSON file' '{schema: 1}'
    refuses_baseline 'its schema 3 is from a newer cltap' '.schema = 3'
    refuses_baseline 'in "totals", it is missing' 'del(.totals)'
    refuses_baseline 'in "totals", "comands" is unknown (the nearest is "commands")' '.totals.comands = 1'
    refuses_baseline 'in "totals", "waits" must be a whole number' '.totals.waits = -1'
    refuses_baseline 'in "totals", "waits" must be a whole number' '.totals.waits = [2, 1]'
    refuses_baseline 'in "totals", "waits" must be a whole number' '.totals.waits = 1e30'
    refuses_baseline 'in "functions", clFinsh is no OpenCL function' '.functions.clFinsh = {}'
    refuses_baseline 'in site 2, "file" is missing' '.sites[1] = 7'
    refuses_baseline '"sites" must list' '.sites = []'
    refuses_baseline 'in "time", "span_ns" must list' '.time = {device: "", driver_version: "", timing: ""}'
    sed '5i<<<<<<< HEAD' "$GOOD/baseline.json" >b.json
    run -2 cltap check "$GOOD/trace" --baseline b.json
    says 'it holds a merge conflict'
    head -n 9 "$GOOD/baseline.json" >b.json
    run -2 cltap check "$GOOD/trace" --baseline b.json
    says 'it is not JSON (line 10'
}

@test "bad usage names the cause" {
    run -2 cltap check "$GOOD/trace"
    says 'give --baseline, --budget or both'
    run -2 check
    says 'name the trace'
    run -2 check "$GOOD/trace" "$GOOD/trace/"
    says 'is named twice'
    run -2 check "$GOOD/trace" --root missing
    run -2 cltap check "$GOOD/trace" --budget b.ini --time
    says '--time needs --baseline'
    run -2 cltap baseline "$GOOD/trace"
    says 'name the file to write with -o'
}

@test "without debug information a failure names the function, and says how to get lines" {
    FLAGS=-O0 checkout bare '/\* result /s/SIZE/2 * SIZE/'
    record trace -- ./app
    run -1 check trace
    says 'Start at download (app+0x'
    says ' -g'
}

@test "the output never replaces the trace, the baseline or the budget" {
    record kept -- "$PROGRAMS/case_latency"
    cltap pack kept -o kept.cltap
    cltap baseline kept -o kept.json
    echo '[total]' >kept.ini
    sha256sum kept.* >sums
    run -2 cltap baseline kept.cltap -o kept.cltap
    for file in kept.cltap kept.json kept.ini; do
        run -2 cltap check kept.cltap --baseline kept.json --budget kept.ini -o "./$file"
        [[ $output == *"$file"* ]]
    done
    sha256sum --check sums
}
