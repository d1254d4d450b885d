#!/usr/bin/env bats
# `cltap try` and `cltap apply`, on the virtual clock.

load common
source "$BATS_TEST_DIRNAME/../apply/plans.bash"

setup() {
    isolate
    use_simulated_driver
    export TMPDIR=$PWD/tmp SIM_TICK_NS=100
    mkdir tmp
}

# try [OPTION]... -- PROGRAM...: leaves try.json.
try() {
    on_virtual_clock cltap try --repeats 1 -o try.json "$@" </dev/null
}

span_of() {
    on_virtual_clock "$@" | sed -n 's/^span_ns=//p'
}

# expect_win PAIR ACTION: it wins most of what the fix by hand wins.
expect_win() {
    local program=$PROGRAMS/pair_$1
    try -- "$program" slow
    expect_json try.json ".result == \"faster\" and .same_results and .changes[0].action == \"$2\"
        and .after_ns < 0.2 * $(span_of "$program" slow) + 0.8 * $(span_of "$program" fixed)"
}

@test "the demo is tried, and its plan gives the same output sooner" {
    run -0 --separate-stderr try --save-plan demo.plan --check 'grep checksum' -- "$PROGRAMS/demo" slow
    # shellcheck disable=SC2154
    [[ $stderr == *'will be run many times'* && -z $output ]]
    expect_json try.json '.schema == 1 and .result == "faster" and .same_results == true
        and .after_ns < .before_ns / 2 and .plan == "demo.plan"'
    expect_json try.json "[.changes[] | [.action, .function, .site.line, .count, .made]] | sort == [
        [\"merge-writes\", \"clEnqueueWriteBuffer\", $(line_of tests/programs/demo.c small-transfers), 5120, 5120],
        [\"put-off-wait\", \"clFinish\", $(line_of tests/programs/demo.c blocking-stall), 40, 40]]"
    expect_json try.json '.changes[] | select(.action == "merge-writes")
        | .measured_ns / .predicted_ns | . > 0.8 and . < 1.25'
    [[ -z $(ls tmp) ]]

    diff <("$PROGRAMS/demo" slow | grep checksum) \
        <(cltap apply demo.plan -- "$PROGRAMS/demo" slow 2>&1 | grep -e checksum -e cltap)
    (($(span_of cltap apply demo.plan -- "$PROGRAMS/demo" slow) < $(span_of "$PROGRAMS/demo" slow) / 2))
}

@test "each kind of change wins most of what the fix by hand wins" {
    expect_win small_adjacent merge-writes
    expect_win small_strided merge-writes
    expect_win stall_finish put-off-wait
    expect_win stall_wait put-off-wait
    expect_win stall_polling put-off-wait
    expect_win churn_requests reuse-buffer
    expect_win small_scalar stage-write
}

@test "a transfer is unblocked only if it was seen to be left alone, and never in a plan" {
    try --save-plan plan --check 'grep checksum' -- "$PROGRAMS/pair_stall_blocking" slow
    expect_json try.json '.result == "faster" and .same_results and
        [.changes[] | [.action, .effect, .in_plan]]
        == [["stage-write", "faster", true], ["unblock-write", "faster", false]]'
    run -1 grep unblock plan
    try --check 'grep checksum' -- "$PROGRAMS/pair_stall_overlap" slow
    expect_json try.json '.changes[] | select(.action == "unblock-read")
        | .fate == "not-tried" and (.remark | contains("the host may use the data"))'
}

@test "text and Markdown show the prediction beside the measurement" {
    on_virtual_clock cltap try --repeats 2 -- "$PROGRAMS/demo" slow >try.txt </dev/null
    grep -E '^With 2 lines changed it ran in .* ms, not .* with the same' try.txt
    grep -E 'merge-writes.*: saves [0-9.]+ ms \(predicted [0-9.]+ ms\)' try.txt
    grep -E '^1 and 2 together: saves .*predicted' try.txt
    on_virtual_clock cltap try --repeats 1 -o try.md -- "$PROGRAMS/demo" slow </dev/null
    grep -E '^\| *Unchanged *\|' try.md
}

@test "a line with two changes counts once, and no change is credited with another's saving" {
    on_virtual_clock cltap try --repeats 1 -- "$PROGRAMS/pair_stall_blocking" slow >try.txt </dev/null
    grep '^With 1 line changed' try.txt
    tr -s ' \n' ' ' <try.txt | grep 'the same as in 1. A call gets only one change'
    try -- "$PROGRAMS/needed_waits" refill
    expect_json try.json '.changes[0] | .action == "put-off-wait" and .timed_with != []
        and .effect == "no-difference" and .together.effect == "faster"'
}

@test "a program that fails unchanged is said to first, and gets no plan" {
    # shellcheck disable=SC2016 # for the inner shell
    local failing=(sh -c '"$0" slow; seq 20 >&2; printf "no \033[2Jkernel\n" >&2; exit 3'
        "$PROGRAMS/pair_stall_finish")
    run -0 --separate-stderr on_virtual_clock cltap try --repeats 1 --save-plan plan -- \
        "${failing[@]}" </dev/null
    [[ $output == 'The program failed'*'status 3'*'no \x1b[2Jkernel'*'No plan was saved'* ]]
    [[ $output != *'same results'* && ! -e plan ]]
    run -0 try -- "${failing[@]}"
    [[ $output == *kernel*'warning: sh exited with status 3'* ]]
    expect_json try.json '.failure.stderr[-2] == "20" and (.summary | startswith("The program failed"))'
    try --expect-status 3 --save-plan plan -- "${failing[@]}"
    expect_json try.json '.failure == null and .plan == "plan" and .compared == ["status", "data"]'
}

@test "writes with events are not merged, and neither the report nor the headline says more" {
    local calls=(env LSAN_OPTIONS=detect_leaks=0 "$BUILD/tests/apply/calls" write-event:{0..2000..4} finish)
    try -- "${calls[@]}"
    expect_json try.json '.compared == ["status"] and (.summary | contains("Only its exit status"))
        and (.changes[0].remark | contains("only staged"))'
    on_virtual_clock record trace -- "${calls[@]}"
    expect_report trace 'any(.findings[]; .pattern == "adjacent") and (tostring | contains("cltap try") | not)'
}

@test "a change that wins less than was predicted says why" {
    try -- "$PROGRAMS/pair_churn_scratch" slow
    expect_json try.json 'any(.changes[].remark; . and test("wait came back.*edit by hand may still save"))'
}

@test "try is not recommended for a wait whose event the program reads" {
    # shellcheck disable=SC2046 # a list of words
    LSAN_OPTIONS=detect_leaks=0 on_virtual_clock record trace -- \
        "$BUILD/tests/apply/calls" $(printf 'launch finish stamps %.0s' {1..300})
    expect_report trace 'any(.findings[]; .rule == "blocking-stall" and .safety == "check")
        and (tostring | contains("cltap try") | not)'
}

@test "with nothing to try, no plan is saved" {
    try --save-plan none.plan -- "$PROGRAMS/healthy_compute"
    expect_json try.json '.result == "nothing-to-try" and .plan == null and .before_ns == null'
    [[ ! -e none.plan ]]
}

@test "a change that is never right says why" {
    export ASAN_OPTIONS=detect_leaks=0
    # shellcheck disable=SC2046 # a list of words
    try -- "$BUILD/tests/apply/calls" $(printf 'launch-shared finish %.0s' {1..100})
    expect_json try.json '.result == "nothing-to-try" and (.changes[0] | .fate == "not-made"
        and (.remark | contains("the host'"'"'s memory")))'
}

@test "results that differ are status 1, and no plan" {
    run -1 try --save-plan bad.plan --check 'grep span_ns' -- "$PROGRAMS/pair_stall_finish" slow
    expect_json try.json '.result == "results-differ" and .same_results == false
        and (.summary | contains("--check")) and .changes[0].fate == "results-differ"'
    [[ ! -e bad.plan ]]
}

@test "a program that differs from itself is said to" {
    try --check 'echo >>runs; wc -l runs' -- "$PROGRAMS/pair_stall_finish" slow
    expect_json try.json '.result == "faster" and .same_results == null
        and (.comparison | contains("differs from itself"))'
}

@test "each run reads a file on stdin from the same place" {
    echo slow >input
    # shellcheck disable=SC2016 # for the inner shell
    SIM_ROUND_NS=0 cltap try --repeats 1 -o try.json -- \
        sh -c 'read -r word; "$0" "$word"' "$PROGRAMS/pair_stall_finish" <input
    expect_json try.json '.changes[0].made > 0 and .same_results'
}

@test "a path that cannot be preloaded is named as the cause" {
    mkdir a:b
    cp "$(command -v cltap)" "$LIBRARY" "${LIBRARY%.so}-apply.so" a:b
    run -2 a:b/cltap try -- true </dev/null
    [[ $output == *'cannot be loaded from a path with a colon'* ]]
}

@test "a pipe, a crash, a hang and a program with no OpenCL each get their message" {
    # shellcheck disable=SC2016 # for the inner shell
    run -2 bash -c 'cltap try -- "$0" slow <<<input' "$PROGRAMS/demo"
    [[ $output == *'input from a pipe'* ]]
    run -2 cltap try -- sh -c 'echo last words >&2; kill -KILL $$' </dev/null
    [[ $output == *'last words'*'sh crashed (Killed)'* ]]
    run -2 cltap try --timeout 200ms -- sleep 100 </dev/null
    [[ $output == *'sleep did not end within 200 ms'* ]]
    run -2 cltap try -- true </dev/null
    [[ $output == *'no OpenCL commands were seen'* ]]
    run -2 cltap try -- ./missing </dev/null
    [[ $output == *'cannot run ./missing'* ]]
    run -2 try --check false -- "$PROGRAMS/demo" fixed
    [[ $output == *'--check command exited with status 1 after an unchanged run'* ]]
    [[ -z $(ls tmp) ]]
}

@test "bad options are refused before anything runs" {
    cp "$PROGRAMS/demo" app
    for options in '--repeats 0' '--repeats 1.5' '--format html' '--save-plan nowhere/plan' \
        '--save-plan app' '-o same --save-plan ./same' '-o tmp'; do
        # shellcheck disable=SC2086 # a list of words
        run -2 cltap try $options -- ./app slow </dev/null
        [[ $output != *'many times'* ]]
    done
    cmp app "$PROGRAMS/demo"
}

@test "apply ends as the program does, and refuses what is not a plan" {
    cp "$ROOT/tests/fixtures/plan-v1.plan" plan
    run -7 cltap apply plan -- sh -c 'exit 7'
    run -127 cltap apply plan -- ./missing
    run -125 cltap apply plan
    run -125 cltap apply missing.plan -- true
    run -125 cltap apply "$PROGRAMS/demo" -- true
    [[ $output == *'not a plan'* ]]
    sed 's/plan 1/plan 2/' plan >newer
    run -125 cltap apply newer -- true
    [[ $output == *'a newer cltap'* ]]
    sed 's/0x1531/here/' plan >broken
    run -125 cltap apply broken -- true
    [[ $output == *'line 6: a change needs an address'* ]]
}

@test "a plan works as editors save it, and by a preload and a variable" {
    local program=$PROGRAMS/pair_stall_finish
    plan_everywhere "$program" put-off-wait >plan
    { printf '\xef\xbb\xbf\r\n' && sed 's/.*/  \U&\t\r/' plan; } >edited
    local span=$(($(span_of cltap apply plan -- "$program" slow) / 1000000))
    ((span < $(span_of "$program" slow) / 1000000))
    ((span == $(span_of cltap apply edited -- "$program" slow) / 1000000))
    ((span == $(span_of env CLTAP_PLAN=plan \
        LD_PRELOAD="$APPLIER $BUILD/tests/driver/libsimclock.so" "$program" slow) / 1000000))
}

@test "on another build a plan does nothing, and says so" {
    local program=$PROGRAMS/pair_stall_finish name
    for name in pair_stall_finish renamed; do
        printf 'cltap-plan 1\nmodule 0123 %s\nput-off-wait *\n' $name >plan
        (($(span_of cltap apply plan -- "$program" slow 2>said) * 100 > 99 * $(span_of "$program" slow)))
        [[ $(wc -l <said) == 1 ]]
        grep -E "(another|a) build of $name" said
    done
}

@test "a trace of a changed run shows what reached the driver, and the gate refuses it" {
    local program=$PROGRAMS/pair_stall_finish
    plan_everywhere "$program" put-off-wait >plan
    record plain -- "$program" slow
    cltap baseline plain -o baseline.json
    record outer -- cltap apply plan -- "$program" slow 2>said
    cltap apply plan -- cltap run -q -o inner -- "$program" slow 2>>said
    diff /dev/null said
    for trace in outer inner; do
        expect_report $trace '.functions.clFinish.calls < 30 and .functions.clFlush.calls > 2900'
        run -2 cltap check $trace --baseline baseline.json
        [[ $output == *plan* ]]
    done
}

@test "a program that finds OpenCL with dlsym, or in a plugin, is changed too" {
    local host=$BUILD/tests/recording/host plugin=$BUILD/tests/recording/libplugin.so way
    for way in 'dlsym libOpenCL.so.1' "plugin $plugin"; do
        { plan_everywhere "$host" && plan_everywhere "$plugin" | tail -n +2; } >plan
        # shellcheck disable=SC2086 # a list of words
        on_virtual_clock cltap apply plan -- "$host" $way >changed.out 2>&1
        # shellcheck disable=SC2086
        diff <("$host" $way) changed.out
    done
}
