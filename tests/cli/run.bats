#!/usr/bin/env bats
# cltap run, as a launcher.
# shellcheck disable=SC2016 # the inner shells expand these

load common

setup() {
    isolate
    use_simulated_driver
    APP=$PROGRAMS/case_latency
}

@test "the program has stdout to itself, and the report goes to stderr and the folder" {
    cltap run -- "$APP" >out.txt 2>err.txt
    diff <(cut -d= -f1 out.txt) <("$APP" | cut -d= -f1)
    grep -q 'Simulated GPU' err.txt
    grep -q 'Simulated GPU' cltap-case_latency-*/report.txt
    cltap run --quiet -o a/new/folder -- "$APP" 2>err.txt
    [[ ! -s err.txt && -s a/new/folder/report.txt ]]
}

@test "CLTAP_REPORT turns the report off in the words that the library takes" {
    for value in 0 Off $' no\r'; do
        CLTAP_REPORT=$value cltap run --force -o trace -- "$APP" 2>err.txt
        [[ ! -s err.txt && ! -e trace/report.txt ]]
    done
}

@test "it ends as the program did" {
    run -7 record trace -- sh -c '"$0"; exit 7' "$APP"
    run -143 record killed -- sh -c 'kill -TERM $$'
    run -127 record missing -- ./no-such-program
    touch unrunnable
    run -126 record refused -- ./unrunnable
    run -125 cltap run --timing never -- true
    [[ $output == *device*host* ]]
    run -125 cltap run
}

@test "a folder that holds a trace is replaced or added to only when asked" {
    record trace -- "$APP"
    echo mine >trace/notes.txt
    run -125 record trace -- touch ran
    [[ $output == *--force*--append* && ! -e ran ]]
    record trace --append -- "$APP"
    expect_report trace '.processes | length == 2'
    for file in trace/*.cltrace; do mv "$file" "${file%.*}.CLTRACE"; done
    record trace --force -- "$APP"
    expect_report trace '.processes | length == 1'
    [[ $(<trace/notes.txt) == mine ]]
}

@test "a folder that cannot be made is refused before the program starts" {
    touch file
    run -125 record file/trace -- touch ran
    [[ $output == *'cannot record into file/trace'*-o* && ! -e ran ]]
}

@test "a program with no OpenCL gets a hint, and leaves no folder" {
    run -0 cltap run -- true
    [[ $output == *'no OpenCL calls were seen'*'cltap doctor true'* && -z $(ls) ]]
}

@test "an existing LD_PRELOAD is kept" {
    clock=$BUILD/tests/driver/libsimclock.so
    LD_PRELOAD=$clock record trace -- printenv LD_PRELOAD >preload.txt
    [[ $(<preload.txt) == *"$LIBRARY"* && $(<preload.txt) == *"$clock"* ]]
}

@test "a signal is passed on, and the report is still written" {
    mkfifo output
    cltap run -o trace -- "$PROGRAMS/case_link_rate" >output 2>err.txt 3>&- &
    grep -qm1 span_ns output
    kill -TERM $!
    status=0
    wait $! || status=$?
    ((status == 143))
    grep -q 'Incomplete' err.txt
}
