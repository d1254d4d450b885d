# Shared by every bats file. BUILD names the build under test.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(cd "$ROOT" && realpath "${BUILD:-build}")
export ROOT BUILD
export LIBRARY=$BUILD/libcltap.so PROGRAMS=$BUILD/tests/programs PATH=$BUILD:$PATH

# Call from setup: an empty folder, and none of the user's settings or calibrations.
isolate() {
    cd "$BATS_TEST_TMPDIR" || return
    unset "${!CLTAP_@}" "${!SIM_@}" OCL_ICD_FILENAMES OPENCL_LAYERS NO_COLOR COLUMNS
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache POCL_CACHE_DIR=$ROOT/build/pocl-cache
}

use_simulated_driver() {
    export OCL_ICD_VENDORS=$BUILD/tests/driver/libsimcl.so
}

use_pocl() {
    # PoCL and its compiler leak.
    export OCL_ICD_VENDORS=pocl.icd ASAN_OPTIONS=detect_leaks=0
}

is_sanitized() {
    [[ $(readelf -d "$LIBRARY") == *libasan* ]]
}

# skip_if_sanitized REASON
skip_if_sanitized() {
    ! is_sanitized || skip "$1"
}

on_virtual_clock() {
    LD_PRELOAD=$BUILD/tests/driver/libsimclock.so ASAN_OPTIONS=verify_asan_link_order=0 "$@"
}

# record DIR [RUN OPTION]... -- PROGRAM...
record() {
    cltap run --quiet -o "$@"
}

# expect_json FILE FILTER: fails, showing the file, unless the jq filter gives values and all are
# true. A plain `jq -e` would judge only the last value, and jq 1.6 would pass an empty file.
expect_json() {
    jq -ne "[inputs | ($2)] | length > 0 and all" "$1" >/dev/null || {
        echo "not true of $1: $2"
        head -c 6000 "$1"
        return 1
    }
}

# expect_report TRACE FILTER [REPORT OPTION]...
expect_report() {
    cltap report "$1" --format json -o report.json "${@:3}"
    expect_json report.json "$2"
}

# line_of FILE MARK: the number of the line of a source file that holds the mark.
line_of() {
    grep -n -m1 -F -- "$2" "$ROOT/$1" | cut -d: -f1
}
