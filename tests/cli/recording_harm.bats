#!/usr/bin/env bats
# The program comes first: what it does with forks, signals, descriptors and rights still works.
# shellcheck disable=SC2016 # the inner shells expand these
# shellcheck disable=SC2030,SC2031 # run_confined reads what its own `run` has set

source "$BATS_TEST_DIRNAME/../recording/common.bash"

# A hang is the fault under test, and must not stop the other tests.
record_bounded() {
    timeout -k 5 60 cltap run --quiet --force -o trace "$@"
}

preloaded() {
    rm -rf trace
    timeout -k 5 60 env LD_PRELOAD="$LIBRARY" CLTAP_OUTPUT=trace "$@"
}

@test "fork handlers that are older than ours may call OpenCL, in parent and child" {
    for via in preload layer; do
        SIM_MODE=null record_bounded --via "$via" -- interruptions fork-handlers-call
        expect_report trace '.processes | map(.totals.commands) == [7, 1, 1, 1]'
    done
}

@test "a fork may wait for a thread that is using OpenCL, or leave it behind" {
    skip_if_sanitized 'their allocator cannot be forked'
    for scenario in fork-handlers-lock children-call; do
        SIM_MODE=null record_bounded -- interruptions "$scenario"
        expect_report trace '.complete'
    done
}

@test "a signal handler may exit, and exit handlers then call OpenCL" {
    skip_if_sanitized 'their allocator cannot be interrupted'
    for delay in {1000..2900..100}; do
        SIM_MODE=null record_bounded -- interruptions handler-exits "$delay"
    done
    expect_report trace '.processes[0].ending == "exit"'
}

@test "a signal handler may call OpenCL, and spoils no record of the code that it interrupts" {
    skip_if_sanitized 'their allocator cannot be interrupted'
    writes=$(SIM_MODE=null record_bounded -- interruptions handler-calls)
    expect_outcomes "$writes timed"
    expect_report trace 'all(.losses[]; contains("damaged") | not)'
}

@test "after a longjmp out of a wait, later commands are timed, however deep their callers" {
    use_pocl
    for depth in level deep; do
        record_bounded -- interruptions jump-from-wait "$depth"
        expect_outcomes '100 timed'
    done
}

@test "the same after jumps out of the recorder's own code" {
    skip_if_sanitized 'their allocator cannot be interrupted'
    SIM_MODE=null record_bounded -- interruptions jump-at-random
    expect_outcomes '101 timed'
}

@test "a file that the program has made its descriptor 2 gets none of our words" {
    CLTAP_REPORT=1 preloaded daemons reuse-stderr
    [[ $(<data.bin) == DATA && -s trace/report.txt ]]
    preloaded CLTAP_MAX_SIZE=32K daemons reuse-stderr
    [[ $(<data.bin) == DATA ]]
}

@test "closed descriptors stay closed to the program, so its log never reaches the trace" {
    SIM_MODE=null record_bounded -- daemons closed-stdout
    expect_report trace '.complete and .totals.commands == 100000'
}

# run_confined PROGRAM...: status 77 says that this machine does not allow it.
run_confined() {
    skip_if_sanitized 'their runtime makes system calls of its own'
    run "$@"
    ((status != 77)) || skip "$output"
    ((status == 0))
}

@test "a seccomp filter against files, children or some futexes is never tripped, and recording goes on" {
    for scenario in 'forbid-some prctl' 'forbid-some seccomp' forbid-writing forbid-futex; do
        # shellcheck disable=SC2086 # a scenario and its argument
        run_confined preloaded CLTAP_REPORT=1 daemons $scenario
        [[ $output == done*'run: cltap report'* ]]
        expect_report trace '.complete and .totals.commands == 5000'
    done
}

@test "a filter that allows too little stops the recording, which says why, and not the program" {
    SIM_MODE=null run_confined record_bounded -- daemons allow-few
    [[ $output == *'seccomp filter forbids'*'done' ]]
    expect_report trace '(.complete | not) and .processes[0].ending != "killed"
        and any(.losses[]; contains("seccomp"))'
}

@test "recording goes on after setuid and chroot" {
    for way in setuid chroot; do
        run_confined record_bounded -- daemons drop-root "$way"
        expect_report trace '.complete and .totals.commands == 5000'
    done
}

@test "our events never hold back a destructor's callback" {
    use_pocl
    for scenario in 'await-context context-last' 'await-context queue-last' await-buffer; do
        # shellcheck disable=SC2086 # a scenario and its argument
        [[ $(record_bounded -- pipelines $scenario) == destroyed ]]
    done
}

@test "nor on Mesa, where a finished event keeps its buffer alive" {
    [[ -e /etc/OpenCL/vendors/rusticl.icd ]] || skip 'needs mesa-opencl-icd with rusticl'
    export OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe ASAN_OPTIONS=detect_leaks=0
    [[ $(record_bounded -- pipelines await-buffer) == destroyed ]]
}

@test "an event's reference count takes no search of the others" {
    ulimit -t 20 # a search would take minutes
    SIM_MODE=null expect_unchanged -- pipelines count-references 400000
}

# start_counting: runs a program that counts SIGTERMs, under a launcher with a group of its own.
start_counting() {
    mkfifo output
    setsid cltap run --quiet -o trace -- interruptions count-terms >output 3>&- &
    launcher=$!
    exec {lines}<output
    expect_line ready
}

expect_line() {
    read -r -t 60 -u "$lines" line
    [[ $line == "$1" ]] || { echo "expected $1, read $line" && kill -KILL -- "-$launcher" && false; }
}

@test "a signal reaches the program once, whether it is sent to the group or to run alone" {
    start_counting
    # The witness starts just after the program.
    until [[ $(wc -w <"/proc/$launcher/task/$launcher/children") == 2 ]]; do sleep 0.01; done
    # Stopped, the launcher cannot pass its signal on so soon that the two merge.
    kill -STOP "$launcher"
    kill -TERM -- "-$launcher"
    expect_line 'signal 1'
    kill -CONT "$launcher"
    sleep 0.3
    kill -USR2 "$launcher"
    expect_line '1 in all'
    wait "$launcher"

    rm -r output trace
    start_counting
    kill -TERM "$launcher"
    expect_line 'signal 1'
    kill -USR2 "$launcher"
    expect_line '1 in all'
    wait "$launcher"
}

@test "run saves its report, and keeps the program's status, when nothing reads its stderr" {
    unset CLTAP_REPORT
    mkfifo closed
    exec {both}<>closed
    exec {pipe}>closed
    exec {both}<&-
    run -7 bash -c 'exec cltap run -o trace -- daemons syscall-exit 2>&"$0"' "$pipe"
    [[ -s trace/report.txt ]]
}

@test "a size means the same in a variable as in an option" {
    SIM_MODE=null run -0 preloaded CLTAP_MAX_SIZE=1MB habits write 100000
    size=$(cat trace/*.cltrace | wc -c)
    ((size > 1000000 - 4096 && size <= 1000000))
    cltap report trace --small 4K -o short.json
    cltap report trace --small 4KiB -o long.json
    cmp short.json long.json
}

# ending_of COMMAND...: its output and its status. Threads print the plugin's lines in any order.
ending_of() {
    { "$@" 2>/dev/null && echo ' status 0' || echo " status $?"; } | sort
}

@test "random valid programs end alike with and without cltap, and every command is recorded" {
    skip_if_sanitized 'their allocator cannot be interrupted'
    drivers=(SIM_MODE=null SIM_VENDOR=nvidia 'SIM_MODE=null SIM_PLATFORM_NAME=Unknown' SIM_VENDOR=mesa)
    ways=(record_bounded\ -- 'preloaded CLTAP_REPORT=1' 'record_bounded --timing sampled --'
        'record_bounded --via layer --' 'record_bounded --hash --stacks --')
    for ((seed = ${FIRST_SEED:-1}; seed <= ${LAST_SEED:-20}; seed++)); do
        read -ra driver <<<"${drivers[seed % ${#drivers[@]}]} SIM_BUILD_NS=0"
        read -ra way <<<"${ways[seed % ${#ways[@]}]}"
        echo "seed $seed: ${driver[*]} ${way[*]}"
        program=(env "${driver[@]}" habits_at_random seed "$seed")
        ending_of "${program[@]}" >bare.out
        ending_of "${way[@]}" "${program[@]}" | diff bare.out -
        commands=$(awk '$2 == "commands" { print $1 }' bare.out)
        ((commands > 0 && $(dump trace | grep -c ^clEnqueue) == commands))
    done
}
