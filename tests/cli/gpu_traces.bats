#!/usr/bin/env bats
# The rules on what an NVIDIA H200 recorded of tests/programs.

load common

TRACES=$ROOT/tests/fixtures/h200

setup() {
    isolate
}

# for_each_pair COMMAND: calls it with a name, a rule, a line and the saving that was measured.
for_each_pair() {
    local name rule line saving count=0
    while read -r name rule line saving; do
        echo "$name"
        "$1" "$name" "$rule" "$line" "$saving"
        count=$((count + 1))
    done < <(grep -v '^#' "$TRACES/savings.tsv")
    ((count >= 12))
}

judge_slow() {
    expect_report "$TRACES/$1.slow.cltap" ".findings[] | select(.rule == \"$2\" and .site.line == $3)
        | .severity != \"info\" and (.saving_ns / $4 - 1 | fabs) <= 0.35" "${OPTIONS[@]}"
    expect_json report.json '(.modelled_span_ns / .totals.span_ns - 1 | fabs) <= 0.15'
    expect_json report.json '(.replayed_span_ns / .totals.span_ns - 1 | fabs) <= 0.02'
}

judge_fixed() {
    expect_report "$TRACES/$1.fixed.cltap" "all(.findings[]; .rule != \"$2\" or .severity == \"info\")"
}

@test "calibrated, each slow program is warned of at its line, with a saving within 35%" {
    OPTIONS=(--calibration "$TRACES/calibration.json")
    for_each_pair judge_slow
}

@test "uncalibrated, NVIDIA's cost of profiling is still taken out, and said to be typical" {
    OPTIONS=()
    for_each_pair judge_slow
    expect_json report.json 'any(.notes[]; test("typical of its make"))'
}

@test "no fixed program is warned of" {
    for_each_pair judge_fixed
}

@test "no healthy program is warned of, and no stamp is rejected" {
    for pack in "$TRACES"/healthy_*.cltap; do
        echo "$pack"
        expect_report "$pack" '.devices[0].name == "NVIDIA H200" and
            all(.findings[]; .severity == "info" and .rule != "bad-timestamps")'
    done
}

@test "one cold read does not set a latency above what whole reads take" {
    expect_report "$TRACES/stall_overlap.slow.cltap" \
        '.devices[0] | (.calibrated | not) and all(.costs[]; .latency_ns < 52000)'
}

# 1,500 kernels of 12 us on an H100, each with a clFinish. Without cltap, leaving those out gained
# 9.9 us each before the next kernel, and nothing before a blocking read.
@test "a removed wait that only moves to the next one saves nothing" {
    expect_report "$ROOT/tests/fixtures/h100/finish_before_kernel.cltap" \
        '(.safe_saving_ns / 1500 / 9900 - 1 | fabs) < 0.1'
    expect_report "$ROOT/tests/fixtures/h100/finish_before_read.cltap" \
        '.totals.waits == 1500 and .safe_saving_ns / 1500 < 1500' --warning 0.01%
}

@test "after the safe saving, a verdict gives that of all the advice, and no redacted command" {
    expect_report "$TRACES/churn_scratch.slow.cltap" '.combined_saving_ns > .safe_saving_ns and
        (.verdict | test("That is safe. All the advice together saves 12.9 ms.*try -- PROGRAM"))'
}
