#!/usr/bin/env bats
# The demo on each driver that runs without a GPU.

source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    isolate
}

# What the program asks for is the same on every driver, so the simulated one gives the counts.
# expect_demo DEVICE-NAME-PATTERN
expect_demo() {
    local counts='[.totals | .commands, .failed_calls, .blocking_calls, .h2d_bytes, .d2h_bytes]'
    (use_simulated_driver && SIM_MODE=null record reference -- "$PROGRAMS/demo" slow)
    expect_report reference '.totals.commands > 0'
    counts="$counts == $(jq -c "$counts" report.json)"
    "$PROGRAMS/demo" slow >bare.out
    record trace -- "$PROGRAMS/demo" slow >recorded.out
    diff <(grep -v span_ns bare.out) <(grep -v span_ns recorded.out)
    expect_report trace ".complete and $counts and (.devices[0].name | test(\"$1\"))"
}

expect_wasteful_line() {
    expect_json report.json 'any(.findings[]; (.site.file // "" | endswith("demo.c"))
        and (.rule == "small-transfers" or .rule == "blocking-stall"))'
}

# expect_commands SCENARIO...: as tests/cli checks them on the simulated driver and PoCL.
expect_commands() {
    local scenario programs=$BUILD/tests/recording
    record trace --force -- "$programs/observer" old-queues >recorded.out
    # These two give stamps even without profiling; cltap refuses them, as the standard says.
    "$programs/observer" old-queues | diff -I '[Ss]tamp\|Profiling' - recorded.out
    for scenario in "$@"; do
        record trace --force -- "$programs/commands" "$scenario" >recorded.out
        # A map's alignment is the driver's choice.
        "$programs/dump" trace | tail -n +4 | sed 's/ host=64n+\(16\|32\|48\)//' | diff recorded.out -
    done
}

@test "PoCL: every command is timed, and the wasteful line is named" {
    isolate_on_pocl
    expect_demo 'pthread|cpu'
    expect_json report.json '.totals.untimed_commands == 0'
    expect_wasteful_line
}

@test "rusticl: counts are exact, and its stamps are used or called bad" {
    needs /etc/OpenCL/vendors/rusticl.icd 'mesa-opencl-icd with rusticl'
    export OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe
    expect_demo llvmpipe
    # Mesa 22 stamps every command 0, 1, 2, 3.
    expect_json report.json '(.totals.untimed_commands == .totals.commands
        and any(.findings[]; .rule == "bad-timestamps"))
        or (.devices[0].driver_version | startswith("22.") | not)'
    expect_wasteful_line
    expect_commands buffers memories images kernels waits
}

# It interprets kernels, far too slowly for the demo, and its clFlush waits for user events.
@test "Oclgrind: every command is recorded exactly, and unseen" {
    OCL_ICD_VENDORS=$(find /usr/lib -maxdepth 3 -name liboclgrind-rt-icd.so -print -quit)
    needs "$OCL_ICD_VENDORS" oclgrind
    export OCL_ICD_VENDORS
    expect_commands buffers memories images kernels
    expect_report trace '.devices[0].name | test("Oclgrind")'
}
