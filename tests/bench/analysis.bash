# The section of scripts/bench that measures `cltap report` on long and awkward traces.

# record_stream FOLDER STREAM-OPTION...: on the simulated GPU, in its virtual time. Blocking calls
# and hashes give the rules work.
record_stream() {
    env "LD_PRELOAD=$LIBRARY $BUILD/tests/driver/libsimclock.so" "CLTAP_OUTPUT=$WORK/cases/$1" \
        CLTAP_REPORT=0 CLTAP_HASH=1 "OCL_ICD_VENDORS=$SIMULATED_DRIVER" OCL_ICD_FILENAMES= \
        "$TOOLS/stream" --blocking "${@:2}" >/dev/null
}

# synthesize FOLDER COMMANDS SIZES SITES
synthesize() {
    mkdir -p "$WORK/cases/$1"
    "$TOOLS/synthesize" "$WORK/cases/$1" "${@:2}"
}

# Keeps the report and the peak memory, and prints the nanoseconds.
sample_report() {
    "$TOOLS/measure" "$CLTAP" report "$WORK/cases/$1" --format json -o "$WORK/cases/$1.json" |
        tee "$WORK/cases/$1.peak"
}

# Sets `commands` from what the report itself counted, then `ns` for each, and `mib`.
read_case() {
    commands=$(awk '/^  "totals"/ { inside = 1 } inside && /"commands"/ { print $2 + 0; exit }' \
        "$WORK/cases/$1.json")
    ns=$(calc "${MEDIAN[$1]} / $commands")
    mib=$(awk '{ print $2 / 1024 }' "$WORK/cases/$1.peak")
}

# measure_shape TITLE RECORDER: RECORDER FOLDER COMMANDS makes a trace of that shape.
measure_shape() {
    local commands ns mib short_ns length
    "$2" short "$(scaled 1000000)"
    "$2" long "$(scaled 10000000)"
    interleave sample_report short long
    for length in short long; do
        read_case "$length"
        printf '| %s | %s | %.2f | %.2f | %.0f |\n' "$1" "$commands" \
            "$(calc "${MEDIAN[$length]} / 1e9")" "$(calc "1000 / $ns")" "$mib"
        short_ns=${short_ns:-$ns}
    done
    judge "Analysis, $1: commands a second" "$(calc "1000 / $ns")" 'at least 2 million' \
        "$ns <= 500" ' million'
    target "Analysis, $1: memory at ten million" "$mib" 1024 ' MiB'
    target "Analysis, $1: time a command, ten million against one" "$(calc "$ns / $short_ns")" 1.3 x
    rm -rf "$WORK/cases"
}

shape_plain() {
    record_stream "$1" --commands "$2"
}

shape_sizes() {
    synthesize "$1" "$2" 1000000 3
}

shape_queues() {
    record_stream "$1" --commands "$2" --queues "$(scaled 10000)"
}

shape_sites() {
    synthesize "$1" "$2" 1 10000
}

shape_processes() {
    local i
    for ((i = 0; i < 512; i++)); do
        record_stream "$1" --commands $(($2 / 512 + 1))
    done
}

section_analysis() {
    local ROUNDS=$(((ROUNDS + 2) / 3))
    "$CLTAP" report --help >/dev/null 2>&1 || {
        not_measured Analysis 'cltap report does not run here'
        return
    }
    table "## Analysis with all rules on (medians of $ROUNDS)" Trace Commands Seconds \
        'Millions a second' 'Peak MiB'
    measure_shape 'one queue' shape_plain
    measure_shape 'a million sizes' shape_sizes
    measure_shape '10,000 queues' shape_queues
    measure_shape '10,000 sites' shape_sites
    measure_shape '512 processes' shape_processes
}
