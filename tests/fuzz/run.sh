#!/bin/bash
# run.sh [SECONDS [TARGET]...]: fuzzes each target for that long, and keeps its corpus for the next
# time. With no argument, makes a short run from a fixed seed. Prints TAP. `make fuzz` builds first.
set -euo pipefail
cd "$(dirname "$0")/../.."

BUILD=$(realpath "${BUILD:-build}")
WORK=$BUILD/fuzz
export FUZZ_SEEDS=$WORK/seeds XDG_CACHE_HOME=$WORK/cache
export OCL_ICD_VENDORS=$BUILD/tests/driver/libsimcl.so
MAX_BYTES=32768 SEED_BYTES=20480
declare -A SHORT_RUNS=([trace]=250 [pack]=80 [calibration]=60 [plan]=300 [baseline]=150)

simulated() {
    LD_PRELOAD=$BUILD/tests/driver/libsimclock.so "$@" >/dev/null 2>>"$WORK/seeds.log"
}

# seed NAME PROGRAM [RUN OPTION]...: the start of a real recording, and a pack of that.
seed() {
    local trace=$FUZZ_SEEDS/traces/$1.cltrace arguments=()
    [[ $2 == healthy_* ]] || arguments=(slow)
    simulated "$BUILD/cltap" run --quiet --force -o "$WORK/run" --hash "${@:3}" -- \
        "$BUILD/tests/programs/$2" "${arguments[@]}"
    head -c $SEED_BYTES "$WORK"/run/*.cltrace >"$trace"
    "$BUILD/cltap" pack "$trace" -o "$FUZZ_SEEDS/packs/$1.cltap" >/dev/null \
        --calibration "$FUZZ_SEEDS/calibrations/simulated.json"
}

seed_baselines() {
    cp tests/fixtures/{baseline-v?.json,budget-v1.ini} "$FUZZ_SEEDS/baselines"
    cc -g -Iinclude tests/cli/gate/suite.c -lOpenCL -o "$WORK/suite"
    simulated "$BUILD/cltap" run --quiet --force -o "$WORK/run" -- "$WORK/suite" added scale lookup sum copy
    "$BUILD/cltap" pack "$WORK/run" -o "$FUZZ_SEEDS/suite.cltap" >/dev/null
    simulated "$BUILD/cltap" baseline "$WORK/run" -o "$FUZZ_SEEDS/baselines/whole.json"
}

# make_seeds SOURCE...
make_seeds() {
    local source name
    rm -rf "$FUZZ_SEEDS" "$WORK/seeds.log"
    mkdir -p "$FUZZ_SEEDS"/{traces,packs,calibrations,plans,baselines}
    cp tests/fixtures/plan-v1.plan "$FUZZ_SEEDS/plans"
    jq '.devices[0] += {name: "Simulated GPU", driver_version: "1.0"}' \
        tests/fixtures/calibration-v1.json >"$FUZZ_SEEDS/calibrations/simulated.json"
    for source; do
        name=$(basename "$source" .c)
        # case_link_rate never ends.
        [[ $name == case_link_rate ]] || seed "$name" "$name"
    done
    seed_baselines
    seed stacks demo --stacks
    seed host-timing demo --timing host
    SIM_STAMPS=wrapping seed wrapping demo
    SIM_STAMPS=drifting seed drifting pair_stall_wait
    seed sampled demo --timing sampled
    seed ring demo --keep-last 64K
    head -c $MAX_BYTES tests/fixtures/trace-v1.cltrace >"$FUZZ_SEEDS/traces/format1.cltrace"
    cp tests/fixtures/pack-v1.cltap "$FUZZ_SEEDS/packs"
    seed whole case_copy_host_ptr
    cp "$WORK"/run/*.cltrace "$FUZZ_SEEDS/whole.cltrace"
    cp "$FUZZ_SEEDS/traces/pair_stall_overlap.cltrace" "$FUZZ_SEEDS/calibrated.cltrace"
}

# fuzz TARGET CORPUS LIBFUZZER_OPTION...
fuzz() {
    local log=$WORK/$1.log
    mkdir -p "$2"
    if "${FUZZERS:-$WORK/O1}/fuzz_$1" -max_len=$MAX_BYTES -len_control=0 -timeout=25 \
        -malloc_limit_mb=128 -close_fd_mask=2 -artifact_prefix="$WORK/$1-" "${@:3}" \
        "$2" "$FUZZ_SEEDS/$1s" 2>"$log"; then
        echo "ok - fuzz $1: $(grep -a DONE "$log")"
    else
        echo "not ok - fuzz $1"
        grep -av '^#[0-9]' "$log" | tail -n 60
        status=1
    fi
}

status=0
targets=("${@:2}")
((${#targets[@]})) || targets=(trace pack calibration plan baseline)
if (($#)); then
    make_seeds tests/programs/{pair,healthy,case}_*.c
else
    make_seeds tests/programs/{pair_{small,stall}_*,pair_round_trip_copy,healthy_{threads,event_graph}}.c
fi
for target in "${targets[@]}"; do
    if (($#)); then
        fuzz "$target" "$WORK/corpus/$target" -max_total_time="$1"
    else
        rm -rf "$WORK/short"
        fuzz "$target" "$WORK/short" -seed=1 -runs="${SHORT_RUNS[$target]}"
    fi
done
exit $status
