#!/usr/bin/env bats
# The problems of docs/recipes.md. That of the newer card is tested with diff.

load analysis

@test "a link that seems slow: the gap is explained, from a run that was killed" {
    on_virtual_clock cltap calibrate
    mkfifo output
    CLTAP_OUTPUT=trace LD_PRELOAD=$LIBRARY:$BUILD/tests/driver/libsimclock.so \
        "$BUILD/tests/programs/case_link_rate" >output 3>&- &
    grep -qm1 span_ns output
    kill -KILL $!
    wait $! || true
    expect_report trace '(.complete | not) and (.bandwidth[0] |
        (.best_gb_per_s / 49 - 1 | fabs) < 0.02 and (.first_use_ns / 1100000 - 1 | fabs) < 0.05 and
        (.pageable_ns / 3656000 - 1 | fabs) < 0.05 and .stalls_ns == 0)'
    cltap report trace -o report.txt
    expect_text report.txt 'was killed' '4.7. GB/s achieved; the device can do 49.0 GB/s \(calibrated' \
        'first use \(inferred\) 1.1. ms' 'pageable memory 3.6. ms' 'latency 15' 'stalls' \
        'clCreateKernel returned CL_INVALID_PROGRAM_EXECUTABLE' \
        'clEnqueueNDRangeKernel returned CL_INVALID_KERNEL'
    run -1 grep Gb report.txt
}

@test "COPY_HOST_PTR: the time shows where the driver spends it" {
    copied='.implicit_transfers[] | select(.kind == "COPY_HOST_PTR") | select(.bytes == 33554432)'
    SIM_COPY_HOST_PTR=create simulate early -- "$PROGRAMS/case_copy_host_ptr"
    expect_report early "$copied | .call_ns > 5e6 and .first_use_ns < 2e6"
    SIM_COPY_HOST_PTR=use simulate late -- "$PROGRAMS/case_copy_host_ptr"
    expect_report late "$copied | .call_ns < 1e6 and .first_use_ns > 5e6"
    cltap report late -o report.txt
    expect_text report.txt 'USE_HOST_PTR 1 32 MiB' 'map 1 32 MiB' 'later uses \(inferred\)' \
        'Traffic inside a kernel cannot be seen'
}

@test "COPY_HOST_PTR: on shared memory the copy is avoidable" {
    SIM_SHARED_MEMORY=1 simulate trace -- "$PROGRAMS/case_copy_host_ptr"
    expect_report trace '.findings[] | select(.pattern == "COPY_HOST_PTR") |
        (.message | test("avoidable")) and (.advice | test("USE_HOST_PTR")) and .saving_ns > 0'
}

@test "a millisecond for any transfer: latency, phases, a kernel argument and too few samples" {
    SIM_LATENCY_NS=1000000 simulate trace -- "$PROGRAMS/case_latency"
    expect_report trace '.commands[] | select(.kind == "write") | .steady.count == 1 and
        .submitted.median_ns == 1000000 and .running.median_ns < 10000'
    expect_json report.json '.devices[0].costs.write_pageable |
        .latency_ns > 1000000 and .latency_source == "fitted" and .break_even_bytes > 1e6'
    cltap report trace -o report.txt
    expect_text report.txt '1 write of 8 B could be passed by value' 'as a kernel argument' \
        'Too few samples to conclude from: write \(2\)' 'First Later p95 Queued Submitted Running' \
        'clGetEventProfilingInfo returned CL_INVALID_EVENT'
}

@test "a kernel whose time changes with an offset: groups, alignment and its rate" {
    simulate trace -- "$PROGRAMS/case_offset"
    expect_report trace '.findings[] | select(.rule == "kernel-variance") |
        .pattern == "alignment" and (.message | test("argument 2 = 1, and .* 2.0 times as long"))'
    cltap report trace -o report.txt
    expect_text report.txt '- argument 2 = 0 ' '- argument 2 = 64 ' 'Enqueue First' '~203[23]'
    cltap report trace --bytes-per-item copy=16 -o report.txt
    expect_text report.txt ' 406[3-5]'
}

@test "offsets that hardly matter are still shown, but are no finding" {
    SIM_OFFSET_FACTOR=1.03 simulate trace -- "$PROGRAMS/case_offset"
    expect_report trace '(.kernels[0].groups | length) == 3 and
        all(.findings[]; .rule != "kernel-variance")'
}
