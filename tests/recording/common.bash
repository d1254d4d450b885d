# Shared by the tests of the library.

source "${BASH_SOURCE[0]%/*}/../cli/common.bash"

PATH=$BUILD/tests/recording:$PATH
export CLOCK=$BUILD/tests/driver/libsimclock.so PLUGIN=$BUILD/tests/recording/libplugin.so

setup() {
    isolate
    use_simulated_driver
    export CLTAP_REPORT=0
}

# record_anew [RUN OPTION]... -- PROGRAM...: into `trace`, with its output in recorded.out.
record_anew() {
    echo "recording $*"
    record trace --force "$@" >recorded.out
}

# expect_unchanged [RUN OPTION]... -- PROGRAM...: its output is what it is without cltap.
expect_unchanged() {
    record_anew "$@"
    while [[ $1 != -- ]]; do shift; done
    "${@:2}" >bare.out
    [[ -s bare.out ]]
    diff bare.out recorded.out
}

# expect_outcomes 'COUNT OUTCOME ...': how many commands are failed, timed, unavailable, untimed.
# The analysis may distrust stamps on a busy machine, so this asks the trace itself.
expect_outcomes() {
    local found
    found=$(dump trace | awk '/^clEnqueue/ { print $NF }' | sort | uniq -c | xargs)
    [[ $found == "$1" ]] || { echo "expected $1, found $found" && false; }
}
