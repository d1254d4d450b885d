#!/usr/bin/env bats
# However a process ends, its trace holds every call, and says how it ended.

source "$BATS_TEST_DIRNAME/../recording/common.bash"

# expect_processes '[[ENDING, COMMANDS], ...]'
expect_processes() {
    expect_report trace "(.processes | map([.ending, .totals.commands])) == $1
        and .complete == all(.processes[]; .ending != \"killed\")"
}

@test "SIGKILL, a segfault and an abort lose nothing" {
    ulimit -c 0
    for signal in 9 11 6; do
        run "-$((128 + signal))" record_anew -- endings signal "$signal"
        expect_processes '[["killed", 10]]'
        expect_outcomes '10 timed'
    done
}

@test "_exit and its kin are normal endings" {
    for way in _exit _Exit quick_exit; do
        run -7 record_anew -- endings exit "$way"
        expect_processes '[["_exit", 10]]'
        expect_json report.json '.processes[0].exit_status == 7 and any(.notes[]; test("exited with status 7"))'
    done
}

@test "exec is a normal ending, and the new program gets a file of its own" {
    for way in execl execle execlp execv execvp; do
        record_anew -- endings exec "$way"
        expect_processes '[["exec", 10], ["exit", 10]]'
        expect_json report.json '[.processes[].exit_status] == [null, 0]'
    done
}

@test "an exec that fails is no ending, and keeps its errno" {
    run -137 record_anew -- endings failed-exec
    [[ $output == *'exec: No such file or directory'* ]]
    expect_processes '[["killed", 10]]'
}

@test "a forked child has its own file, if it uses OpenCL, and never ends its parent's" {
    record_anew -- endings fork
    expect_processes '[["exit", 20], ["exit", 3]]'
    expect_outcomes '23 timed'
    expect_json report.json '.processes[1].parent_pid == .processes[0].pid'
    run -137 record_anew -- endings fork then-die
    expect_processes '[["killed", 20], ["exit", 3]]'
}

@test "a shell's programs make one run" {
    record_anew -- sh -c 'habits write 1 && cd / && (habits write 2; true) && exec habits write 3'
    expect_processes '[["exit", 1], ["exit", 2], ["exit", 3]]'
}

@test "a hung program shows the call that it is in, while it runs and once killed" {
    LD_PRELOAD=$LIBRARY CLTAP_OUTPUT=trace endings hang 3>&- &
    hung=$!
    stuck="(.complete | not) and .totals.commands == 11 and (.processes[0].unfinished_calls
        | map([.function, .site.line])
        == [[\"clFinish\", $(line_of tests/recording/endings.c 'never returns')]])"
    for _ in {1..600}; do
        ! expect_report trace "$stuck" &>/dev/null || break
        sleep 0.05
    done
    kill -KILL "$hung"
    wait "$hung" || true
    expect_json report.json "$stuck and .processes[0].ending == \"running\""
    expect_report trace "$stuck and .processes[0].ending == \"killed\""
}

@test "calls from exit handlers and destructors are recorded and timed" {
    record_anew -- endings after-main
    expect_processes '[["exit", 13]]'
    expect_outcomes '13 timed'
}

@test "a driver that shuts down first is asked nothing more" {
    SIM_FAULT=unload record_anew -- endings after-driver
    expect_outcomes '10 timed'
}

@test "a thread may still be calling as the process exits and is reported on" {
    CLTAP_REPORT=1 LD_PRELOAD=$LIBRARY CLTAP_OUTPUT=trace endings busy-thread
    expect_report trace '.complete and .totals.commands >= 10'
    [[ -s trace/report.txt ]]
}

@test "LD_PRELOAD alone makes a folder, writes the report, and sums it up on stderr" {
    unset CLTAP_REPORT
    run -0 --separate-stderr env LD_PRELOAD="$LIBRARY" habits chdir 300
    [[ $output == 'done' ]]
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == *"the full report is $PWD/cltap-habits-"*/report.txt* ]]
    grep write_blocking cltap-habits-*/report.txt
    [[ -z $(ls elsewhere) ]]
}

@test "and so a shell's programs share one folder and one report" {
    unset CLTAP_REPORT
    LD_PRELOAD=$LIBRARY sh -c 'habits write 1; habits write 2; true'
    folders=(cltap-*)
    [[ ${#folders[@]} == 1 ]]
    expect_report "${folders[0]}" '.totals.commands == 3'
    grep 'and 1 more process' cltap-*/report.txt
}

@test "without the program beside it, the library says what to run" {
    cp "$LIBRARY" .
    CLTAP_REPORT=1 LD_PRELOAD=./libcltap.so run -0 habits write 1
    [[ $output == *"run: cltap report '$PWD/cltap-habits-"* ]]
}
