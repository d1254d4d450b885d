# For tests of the analysis: programs run on the simulated driver's virtual clock, so their times
# are the same on every run.

load common

# RECORDER names the build that records. Only the analysis is tested here, so that build may be a
# quicker one than BUILD.
RECORDER=$(cd "$ROOT" && realpath "${RECORDER:-$BUILD}")
PROGRAMS=$RECORDER/tests/programs

setup() {
    isolate
    use_simulated_driver
}

# simulated COMMAND...: runs it on the simulated driver and the virtual clock.
simulated() {
    OCL_ICD_VENDORS=$RECORDER/tests/driver/libsimcl.so SIM_TICK_NS=${SIM_TICK_NS:-100} \
        on_virtual_clock "$@"
}

# simulate DIR [RUN OPTION]... -- PROGRAM...: records it so.
simulate() {
    CLTAP_REPORT=0 simulated "$RECORDER/cltap" run --quiet -o "$@" >/dev/null
}

# span_of PROGRAM VARIANT: the time that it takes without cltap.
span_of() {
    simulated "$PROGRAMS/$1" "$2" | sed -n 's/^span_ns=//p'
}

# marked_finding PROGRAM: a jq filter for the finding that the program's source marks as wasteful.
marked_finding() {
    grep -no 'wasteful: [a-z-]*' "$ROOT/tests/programs/$1.c" |
        sed -E 's/([0-9]+):wasteful: (.*)/.findings[] | select(.rule == "\2" and .site.line == \1)/'
}

# expect_pair NAME PATTERN [RUN OPTION]...: the slow program is warned of at its marked line, with a
# saving within 25% of what the fix gains, and the fixed one is not warned of.
expect_pair() {
    local name=pair_$1 finding gain
    finding=$(marked_finding "$name")
    gain=$(($(span_of "$name" slow) - $(span_of "$name" fixed)))
    simulate slow "${@:3}" -- "$PROGRAMS/$name" slow
    simulate fixed "${@:3}" -- "$PROGRAMS/$name" fixed
    expect_report slow "$finding | .severity != \"info\" and (.pattern // \"\") == \"$2\" and
        (.saving_ns / $gain - 1 | fabs) < ${TOLERANCE:-0.25}"
    expect_report fixed "[.findings[] | select(.severity != \"info\" and
        .rule == $(jq "$finding | .rule" <(cltap report slow --format json)))] == []"
}

# expect_text FILE PHRASE...: each is there, however the lines were wrapped.
expect_text() {
    local text phrase
    text=$(tr -s ' \n' ' ' <"$1")
    for phrase in "${@:2}"; do
        [[ $text =~ $phrase ]] || {
            echo "not in $1: $phrase"
            cat "$1"
            return 1
        }
    done
}
