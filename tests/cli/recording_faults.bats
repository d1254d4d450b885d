#!/usr/bin/env bats
# No fault crashes, hangs or changes the program, and the report says what was lost.

source "$BATS_TEST_DIRNAME/../recording/common.bash"

SCARCITY=$BUILD/tests/recording/libscarcity.so

# preloaded [VARIABLE=VALUE]... PROGRAM...
preloaded() {
    rm -rf trace
    env LD_PRELOAD="$LIBRARY" CLTAP_OUTPUT=trace "$@"
}

# expect_loss CAUSE: of 2,000 writes, some were kept, and the others are counted.
expect_loss() {
    [[ $output == *'cannot grow'*'done' ]]
    expect_report trace "(.complete | not) and any(.losses[]; contains(\"$1\"))
        and (.totals | .commands > 0 and .commands < 2000 and .commands + .dropped_records >= 2000)"
}

@test "the size cap, however it is written" {
    for size in 64K 65536 ' 64 kib ' $'0.0625M\r'; do
        run -0 preloaded CLTAP_MAX_SIZE="$size" habits write 2000
        expect_loss CLTAP_MAX_SIZE
        [[ $(cat trace/*.cltrace | wc -c) == 65536 ]]
    done
}

@test "ulimit -f" {
    run -0 preloaded bash -c 'ulimit -f 64 && exec habits write 2000'
    expect_loss 'ulimit -f'
    run -0 preloaded bash -c 'ulimit -f 0 && exec habits write 1'
    [[ $output == *'ulimit -f'*'done' ]]
}

@test "a full disk" {
    skip_if_sanitized 'the test replaces malloc'
    run -0 preloaded LD_PRELOAD="$LIBRARY $SCARCITY" DISK_BYTES=65536 habits write 2000
    expect_loss 'disk was full'
    run -0 preloaded LD_PRELOAD="$LIBRARY $SCARCITY" DISK_BYTES=0 habits write 1
    [[ $output == *'No space left'*'done' ]]
}

@test "no descriptor to be had" {
    run -0 preloaded habits no-descriptors 2000
    expect_loss 'could not be extended'
}

@test "each allocation fails in turn, alone and with all that follow" {
    skip_if_sanitized 'the test replaces malloc'
    observer queues >bare.out
    for once in 0 1; do
        for first in {1..90}; do
            echo "allocation $first, once $once"
            preloaded LD_PRELOAD="$LIBRARY $SCARCITY" FAIL_ALLOCATION="$first" FAIL_ONCE="$once" \
                observer queues 2>/dev/null >recorded.out
            diff bare.out recorded.out
        done
    done
    preloaded LD_PRELOAD="$LIBRARY $SCARCITY" FAIL_ALLOCATION=30 observer queues
    expect_report trace '(.complete | not) and any(.losses[]; contains("out of memory"))'
}

@test "a program that closes every descriptor, and reuses them" {
    preloaded CLTAP_REPORT=0 habits close 2000
    [[ -e own-file && ! -s own-file ]]
    expect_outcomes '2000 timed'
}

@test "a change of folder" {
    preloaded habits chdir 2000
    expect_outcomes '2000 timed'
}

@test "a folder that cannot be written is named, with the fix, and the program runs" {
    touch file
    run -0 preloaded CLTAP_OUTPUT=file/trace habits write 1
    [[ $output == *"$PWD/file/trace: Not a directory"*CLTAP_OUTPUT*'done' ]]
    run -0 preloaded CLTAP_OUTPUT=/sys/new/trace habits write 1
    [[ $output == *'/sys/new/trace: '* && $output != *'No such file'* ]]
    observer queues >bare.out
    preloaded CLTAP_OUTPUT=/proc/trace observer queues | diff bare.out -
}

@test "a bad variable is named, with what to write, and its default is used" {
    for setting in CLTAP_TIMING=gpu CLTAP_STACKS=2 CLTAP_HASH=maybe CLTAP_REPORT=never \
        CLTAP_MAX_SIZE=lots CLTAP_MAX_SIZE=-1 CLTAP_MAX_SIZE=0; do
        run -0 preloaded "$setting" habits write 1
        [[ $output == *"$setting is not"*Using*'done'* ]]
        expect_outcomes '1 timed'
    done
    run -0 preloaded CLTAP_TIMING=$' Host\r' CLTAP_HASH=Yes habits write 1
    [[ $output == 'done' ]]
    expect_report trace '.processes[0] | .timing == "host" and .hash'
}

@test "programs that only poll, only use callbacks, or never wait or release get device times" {
    for habit in poll callbacks immediate-callbacks never-wait; do
        LD_PRELOAD=$CLOCK record_anew -- habits "$habit" 300
        expect_outcomes '300 timed'
    done
}

@test "the same on PoCL" {
    use_pocl
    for habit in poll callbacks immediate-callbacks; do
        record_anew -- habits "$habit" 50
        expect_outcomes '50 timed'
    done
}

@test "a command that never completes hides no other, and is counted" {
    LD_PRELOAD=$CLOCK record_anew -- habits never-complete 100
    expect_outcomes '100 timed 1 untimed'
    expect_report trace '.totals.untimed_commands == 1 and any(.notes[]; contains("1 of 101"))'
}

@test "a command that fails on the device is reported" {
    expect_unchanged -- habits failing-command 5
    expect_outcomes '1 failed 5 timed'
    expect_report trace 'any(.findings[]; .rule == "failed-call")'
}

@test "bad stamps of each kind are reported, and host times still find the waste" {
    for kind in zero constant reversed unavailable wrapping drifting; do
        LD_PRELOAD=$CLOCK SIM_STAMPS=$kind record_anew -- habits write 5000
        expect_report trace "any(.findings[]; .rule == \"bad-timestamps\" and .pattern == \"$kind\")
            and .totals.untimed_commands > 0 and any(.findings[]; .saving_ns > 0)"
    done
}

@test "a clock that runs fast drifts too, but a QUEUED that is now and then late does not" {
    LD_PRELOAD=$CLOCK SIM_STAMPS=drifting SIM_DRIFT_PPM=5000 record_anew -- habits write 5000
    expect_report trace 'any(.findings[]; .pattern == "drifting")'
    LD_PRELOAD=$CLOCK SIM_STAMPS=late SIM_STAMPS_EVERY=7 SIM_LATENCY_NS=3e6 \
        record_anew -- habits never-wait 701
    expect_report trace '.totals.untimed_commands == 0'
}
