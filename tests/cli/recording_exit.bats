#!/usr/bin/env bats
# Normal endings of every kind, and the report that a bare preload writes once the program is over.
# shellcheck disable=SC2016 # the inner shells expand these

source "$BATS_TEST_DIRNAME/../recording/common.bash"

preloaded() {
    env LD_PRELOAD="$LIBRARY" CLTAP_OUTPUT=trace CLTAP_REPORT=1 "$@"
}

# expect_normal_ending [STATUS]
expect_normal_ending() {
    expect_report trace ".complete and (.processes | map([.ending, .exit_status, .totals.commands])) ==
        [[\"_exit\", ${1:-7}, 10]]"
}

@test "an exit by a bare system call is normal, if run or a recorded parent sees the status" {
    run -7 record_anew -- daemons raw-exit
    expect_normal_ending
    run -7 record_anew --via layer -- endings exit _exit
    expect_normal_ending
    for shell in sh bash; do
        record_anew -- "$shell" -c 'daemons raw-exit; true'
        expect_normal_ending
    done
    run -137 record_anew -- sh -c 'endings signal 9; exit $?'
    expect_report trace '.complete | not'
}

@test "so are syscall(SYS_exit_group) and daemon, with no launcher" {
    run -7 preloaded daemons syscall-exit
    expect_normal_ending
    rm -r trace
    preloaded daemons daemon
    expect_normal_ending 0
}

# Puts the library beside a `cltap` that runs this script, and so stands for a slow or broken one.
use_report_program() {
    skip_if_sanitized 'the copy would not find its runtime first'
    cp "$LIBRARY" . && LIBRARY=$PWD/libcltap.so
    printf '#!/bin/sh\n%s\n' "$1" >cltap
    chmod +x cltap
}

@test "the program is over before its report begins, and nothing then changes its status" {
    use_report_program 'ls /proc/$PPID/task | wc -l >threads; cat result.txt out.txt >seen
        ls -l /proc/$PPID/fd >files; kill -ALRM $PPID; kill -SEGV $$'
    run -7 preloaded sh -c 'exec daemons loose-ends >out.txt'
    [[ $(<threads) == 1 && $(<seen) == $'42\nthe oldest handler saw 7' ]]
    [[ $output == *'run: cltap report'* && $(<files) != *.txt* ]]
}

@test "a long wait says what it is, and a signal skips it" {
    use_report_program 'exec sleep 600'
    mkfifo errors
    env LD_PRELOAD="$LIBRARY" CLTAP_OUTPUT=trace CLTAP_REPORT=1 daemons loose-ends 2>errors 3>&- &
    exec {lines}<errors
    read -r -t 60 -u "$lines" line
    kill -TERM $!
    [[ $line == *'report is being written'*Ctrl-C*CLTAP_REPORT=0* ]]
    status=0
    wait $! || status=$?
    ((status == 7))
    [[ $(cat <&"$lines") == *'run: cltap report'* && $(<result.txt) == 42 ]]
}

@test "a lock on the folder holds nothing up" {
    mkdir trace
    preloaded timeout 30 flock trace habits write 1
    [[ -s trace/report.txt ]]
}

# start_ranks COUNT: they all stay until `gate` is closed.
start_ranks() {
    mkfifo input ready
    exec {gate}<>input {lines}<>ready
    for ((i = 0; i < $1; i++)); do
        preloaded daemons rank <input >ready 2>>errors {gate}>&- 3>&- &
        ranks+=($!)
    done
    for ((i = 0; i < $1; i++)); do read -r -t 60 -u "$lines"; done
}

@test "many processes of one program make one report, of them all" {
    start_ranks 20
    exec {gate}>&-
    wait "${ranks[@]}"
    [[ $(grep -c 'the full report is' errors) == 1 && $(echo trace/report*) == trace/report.txt ]]
    grep 'and 19 more processes' trace/report.txt
}

@test "one that leaves first says so, but another program does not wait for them" {
    start_ranks 1
    run -0 preloaded daemons rank </dev/null
    [[ $output == *'the last process of this run to exit will write'* ]]
    grep "run: cltap report $PWD/trace" trace/report.txt
    run -0 preloaded habits write 1
    exec {gate}>&-
    [[ $output == *'the full report is'* ]]
    wait "${ranks[@]}"
    grep 'and 2 more processes' trace/report.txt
}

@test "programs that run in turn stop reading the whole folder once it is large" {
    for _ in {1..16}; do preloaded CLTAP_REPORT=0 habits write 1; done
    preloaded habits write 1
    grep 'and 16 more processes' trace/report.txt
    run -0 preloaded habits write 1
    [[ $output == *"/report-"*'of this process alone'* ]]
}
