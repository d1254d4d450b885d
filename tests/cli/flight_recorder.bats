#!/usr/bin/env bats
# Rings, pauses and windows: what is kept is small, whole in itself, and known to be a part.

source "$BATS_TEST_DIRNAME/../recording/common.bash"

SERVICE=tests/recording/service.c

teardown() {
    [[ -z ${server:-} ]] || kill -9 "$server"
}

trace_bytes() {
    cat trace/*.cltrace | wc -c
}

# count_in TRACE PATTERN: the lines of its dump that match.
count_in() {
    dump "$1" | grep -c -- "$2" || true
}

# expect_all_named TRACE: each command has its objects, and the report its lines and kernel.
expect_all_named() {
    dump "$1" >dump.txt
    grep -q '^clEnqueueNDRangeKernel' dump.txt
    grep -q '^argument kernel=[1-9].* memory=[1-9]' dump.txt
    run -1 grep -m3 '^clEnqueue.* \(queue\|memory\|kernel\)=0' dump.txt
    expect_report "$1" '[.kernels[].name] == ["bump"] and .devices[0].name == "Simulated GPU"
        and all(.sites[]; .site.file != null)'
}

# start_server [VARIABLE=VALUE]...: a program that serves as many requests as `ask` tells it to.
start_server() {
    mkfifo requests answers
    env LD_PRELOAD="$LIBRARY" CLTAP_OUTPUT=trace "$@" service on-demand <requests >answers 3>&- &
    server=$!
    exec {requests}>requests {answers}<answers
    ask 0
}

ask() {
    echo "$1" >&"$requests"
    read -r -t 60 <&"$answers"
}

stop_server() {
    exec {requests}>&-
    wait "$server"
    server=
}

@test "a ring keeps its size through a hundred times as much, and names all that it holds" {
    SIM_MODE=null record_anew --keep-last 128K -- service serve 50000
    (($(trace_bytes) <= 128 * 1024))
    expect_all_named trace
    [[ $(count_in trace '^interval') == 1 ]]
    local commands
    commands=$(count_in trace '^clEnqueue')
    ((commands > 600 && commands < 3000))
    [[ $(count_in trace ' timed$') == "$commands" ]]
}

@test "a ring that never filled is the whole run" {
    record_anew -- service serve 300
    dump trace >plain.txt
    record_anew --keep-last 1M -- service serve 300
    dump trace | diff plain.txt -
    expect_report trace '.complete'
}

@test "threads share a ring, and one that idles costs it nothing" {
    SIM_MODE=null record_anew --keep-last 512K -- service threads 10000
    (($(trace_bytes) <= 512 * 1024))
    expect_all_named trace
    (($(count_in trace '^clEnqueue') > 2000))
    [[ $(count_in trace ' timed-twice$') == 0 ]]
}

expect_heirs() {
    expect_all_named "$1"
    grep -q '^memory .* sub-buffer .* parent=[1-9][0-9]*+1024' dump.txt
    grep -q "^argument $(grep -om1 'NDRangeKernel queue=1 kernel=[0-9]*' dump.txt | cut -d' ' -f3) " dump.txt
    expect_report "$1" '[.scopes[].name] == ["opening hours"]'
}

@test "a ring or a window keeps a clone's arguments, a released parent and an old range" {
    SIM_MODE=null record_anew --keep-last 128K -- service heirs 5000
    expect_heirs trace
    on_virtual_clock record_anew -- service heirs 500
    cltap pack trace -o end.cltap --from -2ms
    expect_heirs end.cltap
    cltap pack end.cltap -o sent.cltap --redact
    expect_report sent.cltap '[.scopes[].name] == ["scope-1"]'
    expect_report sent.cltap '[.scopes[].name] == ["opening hours"]' --key sent.cltap.key
}

@test "a forked child has a ring of its own" {
    SIM_MODE=null record_anew --keep-last 128K -- service fork 3000
    local files=(trace/*.cltrace) file
    [[ ${#files[@]} == 2 ]]
    for file in "${files[@]}"; do
        (($(stat -c %s "$file") <= 128 * 1024))
        dump "$file" >dump.txt
        grep -q '^clEnqueueNDRangeKernel queue=1 kernel=1' dump.txt
        expect_report "$file" '.kernels[0].name == "bump" and all(.sites[]; .site.file != null)'
    done
}

@test "a ring can be read and packed while it runs, and after a kill, in steady memory" {
    start_server SIM_MODE=null CLTAP_KEEP_LAST=256K
    ask 5000
    local before after
    before=$(awk '/^RssAnon/ { print $2 }' "/proc/$server/status")
    ask 50000
    after=$(awk '/^RssAnon/ { print $2 }' "/proc/$server/status")
    is_sanitized || ((after - before < 256))

    echo 100000000 >&"$requests"
    for _ in 1 2 3; do
        cltap pack trace -o live.cltap
        expect_report live.cltap 'any(.losses[]; contains("still running"))
            and all(.losses[]; contains("damaged") | not)'
    done
    kill -9 "$server"
    wait "$server" || server=
    expect_all_named trace
    expect_report trace 'any(.losses[]; contains("killed"))
        and all(.losses[]; contains("damaged") | not)'
}

@test "a zeroed page in a ring is noticed" {
    SIM_MODE=null record_anew --keep-last 128K -- service serve 5000
    expect_report trace 'all(.losses[]; contains("damaged") | not)'
    dd if=/dev/zero of="$(echo trace/*.cltrace)" bs=4096 seek=5 count=1 conv=notrunc status=none
    expect_report trace 'any(.losses[]; contains("damaged"))'
}

@test "--keep-slow saves an early stall, which a small pack shows elsewhere" {
    record_anew --keep-last 256K -- service stall 8000
    [[ $(count_in trace clEnqueueMarker) == 0 ]]

    record_anew --keep-last 256K --keep-slow 200ms -- service stall 8000
    (($(trace_bytes) <= 512 * 1024))
    cltap pack trace -o sent.cltap
    (($(stat -c %s sent.cltap) < 200000))
    rm -r trace
    (($(count_in sent.cltap '^interval') >= 2))
    expect_all_named sent.cltap
    grep -q '^clEnqueueMarker' dump.txt
    expect_report sent.cltap "any(.sites[]; .host_ns > 250e6
        and .site.line == $(line_of $SERVICE clEnqueueReadBuffer))"
}

@test "when everything is slow, what is set apart still fits" {
    SIM_MODE=null record_anew --keep-last 256K --keep-slow 1ns -- service serve 30000
    (($(trace_bytes) <= 512 * 1024))
    expect_all_named trace
}

@test "start and stop choose what is recorded, and a pause takes no room" {
    start_server SIM_MODE=null CLTAP_PAUSED=1
    ask 100
    run -0 cltap start trace
    [[ $output == 'Recording is on in 1 process'* ]]
    ask 10
    cltap stop trace
    ask 1
    local size
    size=$(trace_bytes)
    ask 20000
    ask renew
    [[ $(trace_bytes) == "$size" ]]
    cltap start trace
    ask 5
    stop_server
    expect_outcomes '45 timed'
    [[ $(count_in trace '^interval') == 2 ]]
    expect_all_named trace
    grep -q '^clEnqueueNDRangeKernel queue=2 kernel=2' dump.txt
    grep -q '^argument kernel=2' dump.txt
}

@test "a ring can be paused too" {
    start_server SIM_MODE=null CLTAP_KEEP_LAST=128K
    ask 3000
    cltap stop trace
    ask 3000
    cltap start trace
    ask 7
    stop_server
    [[ $(count_in trace '^interval') == 2 ]]
    expect_all_named trace
}

@test "a process that starts later follows the folder's switch, but a new run does not" {
    mkdir trace
    run -0 cltap stop trace
    [[ $output == 'No process'*off* ]]
    record_anew -- service serve 5
    expect_outcomes ''
    record_anew -- service serve 5
    expect_outcomes '15 timed'
    record_anew --paused -- sh -c 'service serve 1 && cltap start trace && service serve 2'
    expect_outcomes '6 timed'
}

@test "the folder's switch is found however long the folder's path is" {
    local folder
    folder=$(printf 'deep/%.0s' {1..100})trace
    mkdir -p "$folder"
    cltap stop "$folder"
    record "$folder" --force -- service serve 5
    [[ $(count_in "$folder" '^clEnqueue') == 0 ]]
    [[ $(find "$folder" -name '*.cltrace') ]]
}

@test "mistakes with these are named" {
    run -2 cltap start absent
    [[ $output == *'cannot open absent'* ]]
    touch notes
    run -2 cltap stop .
    [[ $output == *'holds no .cltrace'* && ! -e recording.txt ]]
    run -125 cltap run --keep-slow 1s -- true
    [[ $output == *--keep-last* ]]
    run -125 cltap run --keep-last lots -- true
    run -0 cltap run --keep-last 1K -o trace -- service serve 1
    [[ $output == *'too small for a ring'* ]]
}

# commands_in [REPORT OPTION]...: how many a report of `trace` counts.
commands_in() {
    cltap report trace --format json "$@" | jq .totals.commands
}

@test "--from and --to take a time into the run, before its end, or of the day" {
    on_virtual_clock record_anew -- service serve 2000
    local span start half expected form
    span=$(cltap report trace --format json | jq .time.total_ns)
    half=$((span - 10000000))
    expected=$(commands_in --from "${half}ns")
    ((expected > 50 && expected < 5000))
    ((($(commands_in --from -10ms) - expected) ** 2 <= 9))

    start=$(od -An -td8 -j40 -N8 trace/*.cltrace)
    half=$((start + half))
    half=@${half:0:-9}.${half: -9}
    export TZ=XXX-05:30
    for form in '%T.%N' '%F %T.%N' '%FT%T,%N%:z' ' %T.%N %z '; do
        [[ $(commands_in --from "$(date -d "$half" +"$form")") == "$expected" ]]
    done
    [[ $(commands_in --from "$(date -ud "$half" +%Ft%T.%Nz)") == "$expected" ]]
    [[ $(commands_in --to "$(date -d "$half" +%T.%N)") == $((6000 - expected)) ]]

    run -2 cltap report trace --from 25:61
    [[ $output == *'no time of day'* ]]
    run -2 cltap report trace --from -30
    [[ $output == *'needs a unit'* ]]
    run -2 cltap report trace --from -1ms --to -2ms
    [[ $output == *'later than --from'* ]]
    run -2 cltap pack trace -o none.cltap --from 1h
    [[ $output == *'no call lies'* && ! -e none.cltap ]]
}

@test "a pack of a window holds that window, with the arguments that were set before it" {
    on_virtual_clock record_anew -- service serve 2000
    cltap pack trace -o whole.cltap
    cltap pack trace -o end.cltap --from -2ms
    (($(stat -c %s end.cltap) < $(stat -c %s whole.cltap)))
    expect_all_named end.cltap
    local expected found
    expected=$(commands_in --from -2ms)
    found=$(count_in end.cltap ' timed$')
    # A pack also keeps the call that is under way as the window opens.
    ((expected > 10 && found >= expected && found <= expected + 1))

    cltap pack end.cltap -o less.cltap --from -1ms
    expect_all_named less.cltap
    cltap pack trace -o all.cltap --from -1h
    diff <(dump trace) <(dump all.cltap)
}

@test "report --key shows a redacted pack's names to the one who has its key" {
    on_virtual_clock record_anew -- service serve 20
    cltap pack trace -o sent.cltap --redact
    cltap pack trace -o other.cltap --redact
    expect_report sent.cltap '.kernels[0].name == "kernel-1"'
    local names='[.kernels[].name, .sites[].site, .processes[0].command]'
    diff <(cltap report trace --format json | jq "$names") \
        <(cltap report sent.cltap --key sent.cltap.key --format json | jq "$names")

    run -2 cltap report sent.cltap --key other.cltap.key
    [[ $output == *'would give wrong names'* ]]
    run -2 cltap report sent.cltap --key absent
    [[ $output == *'cannot read the key'* ]]
    run -2 cltap report trace --key sent.cltap.key
    [[ $output == *'not a redacted pack'* ]]
    expect_report "$ROOT/tests/fixtures/redacted-v1.cltap" \
        'all(.kernels[].name; startswith("kernel-") | not)' \
        --key "$ROOT/tests/fixtures/redacted-v1.cltap.key"
}
