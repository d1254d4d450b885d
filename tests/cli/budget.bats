load common
load gate/checkout

setup_file() {
    make_good_checkout
}

setup() {
    isolate
    use_simulated_driver
    TRACE=$GOOD/trace BUDGET=$ROOT/tests/fixtures/budget-v1.ini
}

# judge LINE...: checks $TRACE against a budget of those lines.
judge() {
    printf '%s\n' "$@" >b.ini
    cltap check "$TRACE" --budget b.ini --root "$GOOD"
}

# refuses MESSAGE LINE...
refuses() {
    run -2 judge "${@:2}"
    says "$1"
}

limits_of() {
    cltap check "$TRACE" --budget "$1" --format json | jq -c '[.checks[] | [.scope, .key, .limit]]'
}

@test "a version 1 budget is read as meant" {
    run -0 limits_of "$BUDGET"
    [[ $output == '[["total","h2d_bytes",819200],["total","d2h_bytes",655360],["total","blocking_calls",10],["function clEnqueueWriteBuffer","calls",20],["kernel blur","launches",10],["kernel blur","device_ns",20000000],["rules","failed-call",0],["rules","small-transfers",0]]' ]]
    cltap check "$TRACE" --budget "$BUDGET"
}

@test "a budget reads the same however it was typed or saved" {
    local edit expected
    expected=$(limits_of "$BUDGET")
    for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/.*/\U&/' 's/.*/\L&/' 's/^/ \t/' 's/$/  /' \
        's/ = /=/;s/\([0-9]\) /\1/' 's/ = /: /' 's/ /\t /g' 's/\[/[ /;s/]/ ]/' 's/$/ # why/' 's/$/;why/' G \
        's/\([0-9]\) \([A-Z]\)/\1\xc2\xa0\2/' "1s/\$/ $(printf %0500d 0)/"; do
        sed "$edit" "$BUDGET" >b.ini
        [[ $(limits_of b.ini) == "$expected" ]] || { echo "misread after $edit" && false; }
    done
    tr '\n' '\r' <"$BUDGET" | head -c -1 >b.ini
    [[ $(limits_of b.ini) == "$expected" ]]
}

@test "every number in the report's totals, functions and kernels can be limited, at its value" {
    cltap report "$TRACE" --format json -o report.json
    # shellcheck disable=SC2016 # jq's variable
    local program='def limits: to_entries[] | "\(.key) = \(.value - $less | if . < 0 then 0 else . end)";
        "[total]", (.totals | limits), "[function clEnqueueReadBuffer]",
        (.functions.clEnqueueReadBuffer | limits), "[kernel blur]",
        (.kernels[0] | {launches, device_ns} | limits)'
    jq -r --argjson less 0 "$program" report.json >b.ini
    cltap check "$TRACE" --budget b.ini --format json -o check.json
    expect_json check.json '.checks | length > 20 and all(.actual == .limit)'
    jq -r --argjson less 1 "$program" report.json >b.ini
    run -1 cltap check "$TRACE" --budget b.ini --format json -o check.json
    expect_json check.json '.checks | all(.actual == 0 or (.failed and .change == 1 and .sites != []))'
}

@test "a failure gives limit, actual, change, the budget's line, and sites largest first" {
    local line
    line=$(line_of tests/cli/gate/pipeline.c '/* image */')
    run -1 judge '[total]' '' 'h2d_bytes = 0.5 MiB'
    says 'total h2d_bytes: limit 512 KiB, actual 800 KiB, change +288 KiB (56%). Set at b.ini:3.'
    says "640 KiB from clEnqueueWriteBuffer at src/pipeline.c:$line in upload 160 KiB from"
    run -1 judge '[total]' 'h2d_bytes = 0.8 MB'
    run -0 judge '[total]' 'h2d_bytes = 0.8 MiB'
}

@test "a function that was never called is within any limit" {
    run -0 judge '[function clEnqueueCopyBuffer]' 'calls = 0' 'device_ns = 0'
}

@test "an unknown name is refused, with file, line and the nearest valid one" {
    refuses "b.ini:1: unknown section 'totals'; did you mean 'total'?" '[totals]' 'commands = 1'
    refuses "b.ini:3: unknown section 'rule'; did you mean 'rules'?" '[total]' 'commands = 99' '[rule]'
    refuses "b.ini:2: unknown [total] key 'blocking'; did you mean 'blocking_calls'?" '[total]' 'blocking = 1'
    refuses "b.ini:2: unknown [kernel] key 'device_ms'; did you mean 'device_ns'?" '[kernel blur]' 'device_ms = 1'
    refuses "b.ini:1: unknown OpenCL function 'clEnqueueWriteBufer'; did you mean 'clEnqueueWriteBuffer'?" \
        '[function clEnqueueWriteBufer]' 'calls = 1'
    refuses "b.ini:2: unknown rule 'small_transfer'; did you mean 'small-transfers'?" '[rules]' 'small_transfer = fail'
    refuses "b.ini:2: kernel 'blurr' never ran; did you mean 'blur'?" '' '[kernel blurr]' 'launches = 1' 'device_ns = 1 s'
    ((${#lines[@]} == 1))
}

@test "a wrong value is refused, and every faulty line is named" {
    refuses "b.ini:2: h2d_bytes: '5 ms' needs a unit of size" '[total]' 'h2d_bytes = 5 ms' \
        'wall_ns = 1 MiB' 'commands = 1,000' 'waits = -1' 'calls =' 'span_ns = 0.5'
    says "b.ini:3: wall_ns: '1 MiB' needs a unit of time"
    says "b.ini:4: commands: '1,000' is ambiguous"
    says "b.ini:5: waits: '-1' is negative"
    says "b.ini:6: calls: '' is not a number"
    says "b.ini:7: span_ns: '0.5' needs a unit of time"
    refuses "b.ini:2: first-use cannot be 'yes': use fail or ignore" '[rules]' 'first-use = yes'
}

@test "a budget that is malformed, or would pass anything, is refused" {
    refuses "b.ini:1: 'commands' needs a section" 'commands = 1'
    refuses "b.ini:2: 'commands 5' is neither" '[total]' 'commands 5'
    refuses 'b.ini:1: a section stands alone' '[total' 'commands = 1'
    refuses 'b.ini:1: write this section as [kernel NAME]' '[kernel]' 'launches = 1'
    refuses 'b.ini:4: commands is already set on line 2' '[total]' 'commands = 99' '[Total]' 'COMMANDS = 1'
    refuses "b.ini:2: 'blocking' is never measured for clFinish" '[function clFinish]' 'blocking = 0'
    refuses 'b.ini:2: the line is over' '[total]' "commands = $(printf %0300d 1)"
    refuses 'b.ini sets no limit' '[total]' '[rules]' 'first-use = ignore'
    iconv -t UTF-16 "$BUDGET" >b.ini
    run -2 cltap check "$TRACE" --budget b.ini
    says 'UTF-16'
    truncate -s 2M b.ini
    run -2 cltap check "$TRACE" --budget b.ini
    says 'over the limit of 1 MiB'
    run -2 cltap check "$TRACE" --budget missing.ini
    says 'missing.ini: No such file'
}

@test "a kernel may have a long name" {
    local name
    name=$(printf 'very_long_%.0s' {1..12})name
    checkout long "s/void blur(/void $name(/" "s/\"blur\"/\"$name\"/"
    TRACE=trace
    record trace -- ./app
    run -1 judge "[kernel $name]" 'launches = 9'
}

@test "a limit on what was not measured is not judged" {
    TRACE=trace
    record trace --timing host -- "$GOOD/app"
    refuses 'b.ini:2: device_ns of kernel blur was not measured: the run was recorded with --timing host' \
        '[kernel blur]' 'device_ns = 1 h'
    refuses 'b.ini:2: bad-timestamps cannot be judged' '[rules]' 'bad-timestamps = fail'
    refuses 'b.ini:2: round-trip cannot be judged: it needs a run recorded with --hash' '[rules]' 'round-trip = fail'
    run -0 judge '[kernel blur]' 'launches = 10'
    SIM_STAMPS=zero SIM_STAMPS_EVERY=8 record_exactly trace --force -- "$GOOD/app"
    refuses 'device_ns of total was not measured: 5 of 40 commands have no usable timestamps' \
        '[total]' 'device_ns = 1 h'
    run -1 judge '[rules]' 'bad-timestamps = fail'
}

@test "a rule fails the build from the level of a warning" {
    TRACE=trace
    record_exactly trace -- "$PROGRAMS/demo" slow
    run -1 judge '[rules]' 'small-transfers = fail' 'buffer-churn = fail'
    says 'Failed: 1 of 2 checks.'
    says "demo.c:$(line_of tests/programs/demo.c 'wasteful: small') in slow_frame 5,120 writes of 4 B"
    run -0 cltap check trace --budget b.ini --warning 99% --critical 99%
    run -0 cltap check trace --budget b.ini --silence small-transfers:slow_frame
    record_exactly trace --force -- "$PROGRAMS/case_offset"
    run -1 judge '[rules]' 'kernel-variance = fail'
}

@test "of several runs, a count is the highest, a time the median, and a rule needs half" {
    record_exactly slow -- "$PROGRAMS/demo" slow
    record_exactly a -- "$PROGRAMS/demo" fixed
    record_exactly b -- "$PROGRAMS/demo" fixed
    printf '%s\n' '[total]' 'waits = 0' 'span_ns = 60 ms' '[rules]' 'small-transfers = fail' >b.ini
    run -1 cltap check a slow b --budget b.ini --format json -o check.json
    expect_json check.json '[.checks[].failed] == [true, false, false]'
    run -1 cltap check a slow --budget b.ini --format json -o check.json
    expect_json check.json '.checks[2].failed'
}

@test "a build before the first command is blamed for the run's length, but not for its span" {
    SIM_BUILD_NS=1e9 record_exactly slow-build -- "$GOOD/app"
    TRACE=slow-build run -1 judge '[total]' 'wall_ns = 1 us'
    says 'from clBuildProgram'
    TRACE=slow-build run -1 judge '[total]' 'span_ns = 1 us'
    says 'from clEnqueue'
    [[ $output != *clBuildProgram* ]]
}
