#!/usr/bin/env bats
# Where the time goes when no rule explains it: hot lines, sleep, slow moments, ranges and windows.

load analysis

play() {
    simulate trace "${@:2}" -- "$PROGRAMS/rhythms" "$1"
    STEP=$(line_of tests/programs/rhythms.c 'each step')
}

@test "each part of the time is the sum of its lines" {
    simulate trace -- "$PROGRAMS/demo" slow
    # shellcheck disable=SC2016 # jq's variables
    expect_report trace '. as $report | (.hot_lines | map(.ns) | . == (sort | reverse)) and
        all("kernels_ns", "latency_ns", "compilation_ns"; . as $part |
            ([$report.hot_lines[] | select(.part == $part).ns] | add) == $report.time[$part])'
}

@test "the host's time is named by the call that it follows, and sleep is told from work" {
    play naps
    expect_report trace "(.verdict | test(\"^The largest cost is the host's sleep after .*rhythms.c:$STEP\")) and
        (.hot_lines[0] | .part == \"host_code_ns\" and .site.line == $STEP and .count == 200 and
            .asleep_ns > 0.9 * .ns) and .sleep.rest_ns == 0"
    play works --force
    expect_report trace "(.verdict | test(\"^The largest cost is the host's own code after .*rhythms.c:$STEP\")) and
        .sleep.total_ns == 0"
}

@test "the keys of time add up even for a program that sleeps" {
    play service
    expect_report trace 'all(., .processes[]; .sleep.total_ns > 0 and
        (.time | .total_ns == (del(.total_ns, .hidden_transfers_ns) | add)))'
}

@test "with no finding, the verdict names the kernel, or compilation" {
    simulate trace -- "$PROGRAMS/healthy_compute"
    expect_report trace '.verdict | test("^The largest cost is kernel work, launched in")'
    SIM_BUILD_NS=9000000000 simulate cold -- "$PROGRAMS/healthy_compute"
    expect_report cold '.verdict | test("^Compilation takes 9.00 s, .* clBuildProgram in begin")'
}

@test "a service's shares are of its busy time, and its savings are for each request" {
    play service
    expect_report trace '.sleep.rest_ns > 0.99 * .totals.span_ns and (.verdict | test("sleeps for 100%")) and
        (.findings[] | select(.rule == "small-transfers") | .severity == "critical" and
            .each == {name: "request", count: 200, saving_ns: (.saving_ns / 200 | floor)})'
    cltap report trace -o report.txt
    expect_text report.txt 'Time: [0-9.]+ ms busy' 'us for each request' 'request 200' '- upload 200'
}

@test "ranges have totals, with the ranges inside them, and narrow a report" {
    play service
    expect_report trace '.window == null and
        (.scopes | map([.name, .kind, .parent, .count, .totals.commands, .totals.h2d_bytes])) ==
        [["request", "range", null, 200, 1800, 6400], ["upload", "range", "request", 200, 1600, 6400]]'
    expect_report trace '.totals.commands == 1600 and .time.total_ns < 1.1 * .scopes[-1].time.total_ns and
        (.window.message | test("Only scope up\\*"))' --scope 'up*'
    run -2 cltap report trace --scope download
    [[ $output == *'no range or test named download'* ]]
}

@test "exports have the ranges and the stacks" {
    play service
    cltap export trace --format sqlite -o run.db --to 1s
    [ "$(sqlite3 run.db "SELECT count(*) FROM scopes WHERE name = 'upload'")" = 20 ]
    [ "$(sqlite3 run.db "SELECT DISTINCT scope, frames.caller FROM commands JOIN frames USING (stack)
        WHERE kind = 'write' AND frames.caller = 'main'")" = 'upload|main' ]
    cltap export trace --format perfetto -o timeline.json --to 1s
    python3 "$BATS_TEST_DIRNAME/check_timeline.py" timeline.json
    expect_json timeline.json '([.traceEvents[] | select(.cat == "range")] | length) == 40 and
        any(.traceEvents[]; .args.scope == "upload" and (.args.stack // "" | test(" < main ")))'
}

@test "a stall is listed once, with its time of day and its like, and is the verdict" {
    play stall
    TZ=UTC-2 expect_report trace "(.verdict | test(\"^One slow moment .* kernel step .* ran for 1.02 s\")) and
        .kernels[0].steady.max_ns == .slowest[0].duration_ns and (.slowest | length == 1) and
        (.slowest[0] | .site.line == $STEP and .kernel == \"step\" and .usual_ns < 30000 and
            (.wall_clock | test(\"^20..-..-..T..:..:..[.]...[+]02:00\")))"
    read -ra options < <(jq -r '.slowest[0].command | ltrimstr("cltap report TRACE ")' report.json)
    expect_report trace '.kernels[0].steady.max_ns > 1e9' "${options[@]}"
    run -0 cltap report trace
    [[ $output == *"run 'cltap report' with ${options[*]}"* ]]
}

@test "with no device times, a stall shows in the wait for it" {
    play stall --timing host
    expect_report trace ".slowest[0] | .slow_in == \"wait\" and .duration_ns > 1e9 and
        .site.line == $(line_of tests/programs/rhythms.c 'waits for a step')"
}

@test "a steady program has no slow moment" {
    simulate trace -- "$PROGRAMS/demo" slow
    expect_report trace '.slowest == []'
}

@test "a narrowed report names its window first, and invents no first use" {
    play service
    for format in text markdown; do
        cltap report trace --from 2s --to 4s --format $format | head -n 1 |
            grep 'Part of the run.* 2.000 s to 4.000 s into it'
    done
    expect_report trace '(keys_unsorted | index("window") < index("verdict")) and
        (.window | .from_ns == 2e9 and .to_ns == 4e9) and .time.first_use_ns == 0' --from 2s --to 4s
    expect_report trace '.window | (.to_ns - .from_ns - 1e9 | fabs) < 1e6' --from -1s
}

@test "a stall that a ring kept is the verdict, though each request's buffer is new" {
    # On the real clock, as the stall is one thread's wait for another.
    CLTAP_REPORT=0 record trace --keep-last 256K --keep-slow 200ms -- \
        "$BUILD/tests/recording/service" stall 8000
    expect_report trace '(.verdict | test("One slow moment")) and .slowest[0].duration_ns > 2e8 and
        (.window.message | test("is a ring.*it lacks")) and
        .time.total_ns < .window.to_ns - .window.from_ns - 1e7'
}

@test "sampled timing estimates the time split, and marks it" {
    simulate whole -- "$RECORDER/tests/bench/stream" --blocking --commands 20000
    simulate sampled --timing sampled -- "$RECORDER/tests/bench/stream" --blocking --commands 20000
    expect_report whole '.estimated_commands == 0'
    expect_report sampled "(.time.kernels_ns / $(jq .time.kernels_ns report.json) - 1 | fabs) < 0.1 and
        .estimated_commands > 10000 and (.kernels[0].device_ns / .time.kernels_ns - 1 | fabs) < 0.1 and
       
        .processes[0].timing == \"sampled\" and any(.notes[]; test(\"--timing sampled\"))"
    cltap report sampled -o report.txt
    expect_text report.txt 'Kernels ~[0-9]'
}

@test "a growing work size explains a kernel's times, and a part of a buffer gives no rate" {
    play growing
    expect_report trace '(.kernels[0] | .gb_per_s == null and (.groups | length > 3) and
        all(.groups[]; (.label | test("work-items$")) and .device.count > 1)) and
        all(.findings[]; .rule != "kernel-variance")'
}
