#!/usr/bin/env bats
# `make test-threads` builds the library, the driver and the program with ThreadSanitizer.

source "$BATS_TEST_DIRNAME/../cli/common.bash"

setup() {
    isolate
    export OCL_ICD_VENDORS=$BUILD/tsan/tests/driver/libsimcl.so CLTAP_OUTPUT=trace CLTAP_REPORT=0
    export TSAN_OPTIONS=halt_on_error=1
    WATCHED=$BUILD/tsan/libcltap.so
}

# stress VARIABLE=VALUE...
# The sanitizer's fixed layout needs less address randomisation than newer kernels use.
stress() {
    setarch -R env "$@" "$BUILD/tsan/tests/recording/crowds" stress 300
    "$BUILD/tests/recording/dump" trace >dump.txt
    (($(grep -c ^clEnqueue dump.txt) == 4 * 300 * 7))
    (($(grep -c ' timed$' dump.txt) == 4 * 300 * 7))
}

@test "threads that share queues, events and callbacks race on nothing" {
    stress LD_PRELOAD="$WATCHED"
}

@test "nor when the driver takes no time and shares no lock" {
    stress LD_PRELOAD="$WATCHED" SIM_MODE=null
}

@test "nor with stacks and hashes" {
    stress LD_PRELOAD="$WATCHED" SIM_MODE=null CLTAP_STACKS=1 CLTAP_HASH=1
}

@test "nor as a layer" {
    stress OPENCL_LAYERS="$WATCHED" SIM_MODE=null
}
