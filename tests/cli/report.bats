#!/usr/bin/env bats
# cltap report: what it shows, and how it takes bad input.

load analysis

record_demo() {
    simulate slow -- "$PROGRAMS/demo" slow
    WASTEFUL=$(line_of tests/programs/demo.c 'wasteful: small-transfers')
}

on_terminal() {
    script --quiet --return --command "$*" /dev/null
}

@test "the first screen has the verdict, the split of time and the wasteful line" {
    record_demo
    cltap report slow | head -n 24 >screen.txt
    expect_text screen.txt "^Merge the small writes in slow_frame \\(demo.c:$WASTEFUL\\), and the run ends" \
        'Kernels [0-9.]+ ms' 'Device idle: latency' '1\. small-transfers, critical: saves' 'Fix: Merge'
}

@test "the verdict does not hide a run that is mostly compilation" {
    SIM_BUILD_NS=9000000000 record_demo
    expect_report slow '.verdict | test("^Compilation takes 9.00 s, or 98%.* Merge the small writes.* sooner, start-up aside")'
}

@test "a run that finds no driver is sent to the doctor" {
    mkdir no-drivers
    OCL_ICD_VENDORS=$PWD/no-drivers run record trace -- "$BUILD/tests/programs/demo" slow
    expect_report trace '(.verdict | test("found no OpenCL driver; .cltap doctor")) and
        .findings[0].pattern == "CL_PLATFORM_NOT_FOUND_KHR"'
}

@test "with nothing to save, the verdict names a stall that is a small part of the run" {
    simulate trace -- "$PROGRAMS/rhythms" busy-stall
    expect_report trace '.verdict | test("^The largest cost.* ran for 1.02 s")' --silence '*'
}

@test "a kernel's rate is not estimated where no device could reach it" {
    SIM_ROUND_NS=0 simulate trace -- "$PROGRAMS/case_offset"
    expect_report trace '.kernels[0] | .device_ns > 0 and .gb_per_s == null'
}

@test "ranks are merged, and the busiest is named" {
    PMI_RANK=0 simulate job -- "$PROGRAMS/demo" fixed
    PMI_RANK=1 simulate job --append -- "$PROGRAMS/demo" slow
    PMI_RANK=2 simulate job --append -- "$PROGRAMS/demo" fixed
    expect_report job '([.processes[].rank] | sort) == [0, 1, 2] and
        (.imbalance | .busiest_rank == 1 and .times_the_mean > 1.5 and .times_the_mean < 3)'
    cltap report job -o report.txt
    expect_text report.txt 'Imbalance: rank 1 spends'
}

@test "a process's time leaves out the same in text as in JSON" {
    simulate job -- "$PROGRAMS/rhythms" service
    simulate job --append -- "$PROGRAMS/rhythms" service
    expect_report job '.processes | length == 2' --scope upload
    cltap report job --scope upload --format markdown -o report.md
    shown=$(grep "^| $(jq '.processes[0].pid' report.json) |" report.md | cut -d '|' -f 6)
    [[ $shown == *' ms ' ]]
    expect_json report.json ".processes[0].totals.wall_ns / 1e6 / ${shown% ms } | . > 0.99 and . < 1.01"
}

@test "no line is wider than the terminal" {
    record_demo
    simulate offset -- "$PROGRAMS/case_offset"
    for width in 80 120; do
        widest=$(for trace in slow offset; do COLUMNS=$width cltap report "$trace"; done | wc -L)
        ((widest <= width && widest > width - 20))
    done
}

@test "colour needs a terminal, and no NO_COLOR" {
    record_demo
    [[ $(on_terminal cltap report slow) == *$'\e[1'* ]]
    [[ $(NO_COLOR=1 on_terminal cltap report slow) != *$'\e[1'* ]]
    [[ $(cltap report slow) != *$'\e'* ]]
}

@test "the JSON has exact counts under the promised names" {
    record_demo
    expect_report slow '.schema == 1 and .complete and
        (.processes[0] | .pid > 0 and .complete and .unfinished_calls == []) and
        (.devices | map({name, driver_version})) == [{name: "Simulated GPU", driver_version: "1.0"}]'
    expect_json report.json '.totals | .wall_ns > .blocked_ns and .blocked_ns > 0 and
        {commands, failed_calls, blocking_calls, h2d_bytes, d2h_bytes, d2d_bytes, untimed_commands,
            dropped_records} == {commands: 5163, failed_calls: 0, blocking_calls: 5121,
            h2d_bytes: 20480, d2h_bytes: 32, d2d_bytes: 0, untimed_commands: 0, dropped_records: 0}'
    expect_json report.json '.functions.clEnqueueWriteBuffer | .host_ns > .device_ns and
        {calls, failed, blocking, bytes} == {calls: 5120, failed: 0, blocking: 5120, bytes: 20480}'
    expect_json report.json '.kernels | map({name, launches, device_ns}) ==
        [{name: "filter", launches: 40, device_ns: (40 * 602000)}]'
    expect_json report.json ".findings[0] | .function == \"clEnqueueWriteBuffer\" and .count == 5120 and
        (.site | .module == \"demo\" and .function == \"slow_frame\" and .line == $WASTEFUL)"
    expect_json report.json '[.findings[] | select(.outdone | not).saving_ns] | . == (sort | reverse)'
}

@test "every key of the JSON is in the manual" {
    record_demo
    simulate slow --append -- "$PROGRAMS/case_offset"
    simulate slow --append -- "$PROGRAMS/case_copy_host_ptr"
    simulate slow --append -- "$PROGRAMS/pair_pageable_upload" slow
    cltap report slow --format json | jq -r '.functions |= [.[]] | [paths[] | strings] | unique[]' |
        while read -r key; do grep -qF "\`$key\`" "$ROOT/docs/report.md" || echo "$key"; done >missing
    diff /dev/null missing
}

@test "Markdown shows the same findings and tables" {
    record_demo
    cltap report slow --format markdown -o report.md
    expect_text report.md 'small.?-transfers, critical' '\| write \| 16 B \| 5,120 \|'
}

@test "a stripped program's sites are its module and an offset" {
    strip -o stripped "$PROGRAMS/demo"
    simulate trace -- ./stripped slow
    expect_report trace '(.verdict | test("in stripped\\+0x[0-9a-f]+")) and
        (.findings[0].site | .module == "stripped" and .file == null and .line == null)'
}

@test "a report can be narrowed by time, process and queue" {
    record_demo
    expect_report slow '.functions.clBuildProgram == null and .totals.commands < 5163 and
        any(.notes[]; test("narrowed"))' --from 50ms
    later=$(jq .totals.commands report.json)
    expect_report slow ".totals.commands == 5163 - $later" --to 50ms
    pid=$(jq '.processes[0].pid' report.json)
    simulate slow --append -- "$PROGRAMS/healthy_threads"
    expect_report slow '(.processes | length) == 1 and .totals.commands == 5163' --process "$pid"
    expect_report slow '.queues | length == 4'
    queue=$(jq '.queues[] | select(.commands == 5163).number' report.json)
    expect_report slow '.totals.commands == 5163' --queue "$queue"
    run -2 cltap report slow --process 1
    run -2 cltap report slow --from 1h
}

@test "a missing, empty or foreign trace is refused with its cause" {
    run -2 cltap report nowhere
    [[ $output == *'nowhere'*'No such file'* ]]
    mkdir empty
    run -2 cltap report empty
    [[ $output == *'empty'*'no .cltrace file'* ]]
    echo 'some notes' >notes.txt
    run -2 cltap report notes.txt
    [[ $output == *'notes.txt'*'not a cltap'* ]]
}

@test "bad options name the fix, and leave an earlier output as it was" {
    record_demo
    echo earlier >kept.txt
    run -2 cltap report slow --format xml -o kept.txt
    [[ $output == *json*markdown* ]]
    run -2 cltap report slow --from 2MB -o kept.txt
    [[ $output == *'unit of time'* ]]
    run -2 cltap report nowhere -o kept.txt
    [[ $(<kept.txt) == earlier ]]
    run -2 cltap report slow -o nowhere/report.txt
    [[ $output == *'nowhere/report.txt'* ]]
    run -2 cltap report slow -o /dev/full
    run -2 cltap report
}

@test "a part of a run may begin at any call, even between a buffer's making and its first use" {
    simulate trace -- "$PROGRAMS/pair_churn_scratch" slow
    cltap export trace -o run.db
    local start
    for start in $(sqlite3 run.db 'SELECT start_ns FROM calls ORDER BY start_ns LIMIT 20'); do
        expect_report trace '.totals.commands > 0' --from "${start}ns"
    done
    [[ $start ]]
}
