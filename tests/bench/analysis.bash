# The section of scripts/bench that measures the analysis on long and awkward traces.

MOST_MIB=256

# Each shape_NAME BUILD FOLDER COMMANDS makes a trace with that build's own tools, since an earlier
# release cannot read a later one's traces.

# On the simulated GPU, in its virtual time. Blocking calls and hashes give the rules work.
record_stream() {
    env "LD_PRELOAD=$1/libcltap.so $1/tests/driver/libsimclock.so" "CLTAP_OUTPUT=$2" \
        CLTAP_REPORT=0 CLTAP_HASH=1 CLTAP_MAX_SIZE=60G \
        "OCL_ICD_VENDORS=$1/tests/driver/libsimcl.so" OCL_ICD_FILENAMES= \
        "$1/tests/bench/stream" --blocking --commands "${@:3}" >/dev/null
}

shape_plain() {
    record_stream "$@"
}

shape_sizes() {
    mkdir -p "$2" && "$1/tests/bench/synthesize" "$2" "$3" 1000000 3
}

shape_queues() {
    record_stream "$@" --queues "$(scaled 10000)"
}

shape_sites() {
    mkdir -p "$2" && "$1/tests/bench/synthesize" "$2" "$3" 1 10000
}

shape_buffers() {
    mkdir -p "$2" && "$1/tests/bench/synthesize" "$2" "$3" 1 3 --new-buffers
}

shape_processes() {
    local i
    for ((i = 0; i < 512; i++)); do
        record_stream "$1" "$2" $(($3 / 512 + 1))
    done
}

# Keeps the report and the peak memory, and prints the nanoseconds.
sample_report() {
    local program=$CLTAP
    [[ $1 != before ]] || program=$BEFORE/cltap
    "$TOOLS/measure" "$program" report "$WORK/cases/$1" --format json -o "$WORK/cases/$1.json" |
        tee "$WORK/cases/$1.peak"
}

# report_row TITLE CASE: sets NS[CASE] for each command that the report itself counted, and MIB[CASE].
report_row() {
    local commands
    commands=$(awk '/^  "totals"/ { inside = 1 } inside && /"commands"/ { print $2 + 0; exit }' \
        "$WORK/cases/$2.json")
    NS[$2]=$(calc "${MEDIAN[$2]} / $commands")
    MIB[$2]=$(awk '{ print $2 / 1024 }' "$WORK/cases/$2.peak")
    printf '| %s | %s | %.2f | %.0f | %.0f |\n' "$1" "$commands" \
        "$(calc "${MEDIAN[$2]} / 1e9")" "${NS[$2]}" "${MIB[$2]}"
}

# measure_verbs TITLE CASE: one run of each other command.
measure_verbs() {
    local trace=$WORK/cases/$2 out=$WORK/cases/out verb ns kib
    local -A arguments=(
        [baseline]="baseline $trace -o $out.json" [check]="check $trace --baseline $out.json"
        [diff]="diff $trace $trace -o $out.txt" [pack]="pack $trace -o $out.cltap"
        [export]="export $trace --format csv -o /dev/null"
        [page]="report $trace --format html -o $out.html")
    for verb in baseline check diff pack export page; do
        # shellcheck disable=SC2086 # a word for each argument
        read -r ns kib < <("$TOOLS/measure" "$CLTAP" ${arguments[$verb]} 2>/dev/null | tail -n 1)
        printf '| %s: %s | | %.2f | | %.0f |\n' "$1" "$verb" "$(calc "$ns / 1e9")" \
            "$(calc "$kib / 1024")"
        target "Analysis, $1: memory of $verb" "$(calc "$kib / 1024")" "$MOST_MIB" ' MiB'
    done
    rm -f "$out".*
}

measure_longest() {
    "$2" "$BUILD" "$WORK/cases/longest" "$(scaled 100000000)"
    ROUNDS=1 interleave sample_report longest
    report_row "$1" longest
    target "Analysis, $1: memory at a hundred million" "${MIB[longest]}" "$MOST_MIB" ' MiB'
    target "Analysis, $1: time a command, a hundred million against one" \
        "$(calc "${NS[longest]} / ${NS[short]}")" 1.3 x
    measure_verbs "$1, a hundred million" longest
}

# measure_shape TITLE SHAPE
measure_shape() {
    local -A NS MIB
    local name cases=(short long ${BEFORE:+before})
    "$2" "$BUILD" "$WORK/cases/short" "$(scaled 1000000)"
    "$2" "$BUILD" "$WORK/cases/long" "$(scaled 10000000)"
    [[ ! $BEFORE ]] || "$2" "$BEFORE" "$WORK/cases/before" "$(scaled 10000000)"
    interleave sample_report "${cases[@]}"
    for name in "${cases[@]}"; do
        report_row "$1$([[ $name != before ]] || echo ', by BEFORE')" "$name"
    done
    if [[ $BEFORE ]]; then
        target "Analysis, $1: time against BEFORE's" "$(calc "100 * ${NS[long]} / ${NS[before]}")" 40 %
    else
        not_measured "Analysis, $1: time against BEFORE's" 'BEFORE is not set'
    fi
    target "Analysis, $1: memory at ten million" "${MIB[long]}" "$MOST_MIB" ' MiB'
    target "Analysis, $1: time a command, ten million against one" \
        "$(calc "${NS[long]} / ${NS[short]}")" 1.3 x
    measure_verbs "$1" long
    [[ ! ${LONGEST-} || $2 != shape_plain ]] || measure_longest "$@"
    rm -rf "$WORK/cases"
}

section_analysis() {
    local ROUNDS=$(((ROUNDS + 2) / 3))
    "$CLTAP" report --help >/dev/null 2>&1 || {
        not_measured Analysis 'cltap report does not run here'
        return
    }
    table "## Analysis with all rules on (medians of $ROUNDS)" Trace Commands Seconds \
        'ns a command' 'Peak MiB'
    measure_shape 'one queue' shape_plain
    measure_shape 'a million sizes' shape_sizes
    measure_shape '10,000 queues' shape_queues
    measure_shape '10,000 sites' shape_sites
    measure_shape '512 processes' shape_processes
    # An earlier release cannot make this trace.
    BEFORE='' measure_shape 'a new buffer each round' shape_buffers
}
