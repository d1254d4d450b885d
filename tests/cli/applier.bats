#!/usr/bin/env bats
# What reaches the driver under each change. Capitals block; B and C are the other queues.

load common
source "$BATS_TEST_DIRNAME/../apply/plans.bash"

CALLS=$BUILD/tests/apply/calls HAZARDS=$BUILD/tests/hazards/hazards

setup() {
    isolate
    use_simulated_driver
    # The program releases nothing, so that its exit has to pay.
    export SIM_BUILD_NS=0 ASAN_OPTIONS=detect_leaks=0
}

# heard CHANGES CALLS: the changes are separated by commas.
heard() {
    local changes calls
    IFS=, read -ra changes <<<"$1"
    read -ra calls <<<"$2"
    plan_everywhere "$CALLS" "${changes[@]}" >plan
    CLTAP_PLAN=plan LD_PRELOAD="$APPLIER $BUILD/tests/apply/liblistener.so" "$CALLS" "${calls[@]}" |
        sed -n 's/^calls: \(.*\) $/\1/p'
}

# expect CHANGES CALLS HEARD
expect() {
    diff <(echo "$3") <(heard "$1" "$2" && echo)
}

@test "a wait of any kind is put off, and paid at the exit or by a blocking read" {
    expect put-off-wait 'launch finish launch wait launch poll say' \
        'launch flush launch flush launch flush | finish'
    expect put-off-wait 'launch finish read' 'launch flush READ'
    expect put-off-wait 'finish' 'finish'
}

@test "it is paid before whatever could show it" {
    local call
    for call in stamps user-event callback release-queue unknown-extension; do
        expect put-off-wait "launch finish $call say" 'launch flush finish |'
    done
    expect put-off-wait 'launch finish launch:1' 'launch flush finish launchB'
    expect put-off-wait 'create launch-temporary finish release say' 'create launch flush finish |'
    expect put-off-wait 'launch finish known-extension fork say' 'launch flush | finish'
}

@test "it is not put off where the host could tell" {
    expect put-off-wait 'launch read-async finish' 'launch read finish'
    expect put-off-wait 'write-async launch finish' 'write:4 launch finish'
    expect put-off-wait 'launch-shared finish launch finish' 'launch finish launch flush finish'
    expect put-off-wait 'launch-loud finish' 'launch finish'
    expect put-off-wait 'build-with-printf launch finish' 'launch finish'
    expect put-off-wait 'build-with-header launch finish' 'launch finish'
    expect put-off-wait 'launch:2 finish:2' 'launchC finishC'
    expect put-off-wait 'user-event launch finish set-user-event launch finish' \
        'launch finish launch flush finish'
    expect put-off-wait 'create destructor launch finish' 'create launch finish'
    expect put-off-wait 'unknown-extension launch finish' 'launch finish'
}

@test "the host runs only so far ahead" {
    heard put-off-wait "$(printf 'launch finish %.0s' {1..600})" | tr ' ' '\n' >calls
    [[ $(grep -c flush calls) == 598 && $(grep -c finish calls) == 3 ]]
}

@test "an error that comes late reaches the next wait, or else stderr" {
    FAIL_FINISH=1 expect put-off-wait 'launch finish launch:1 finish:1 say finish:1' \
        'launch flush finish launchB finishB error-5 | finishB'
    FAIL_WRITE=1 expect merge-writes 'write write:4 launch read' 'write:8 launch READ error-4'
    FAIL_FINISH=1 run --separate-stderr heard put-off-wait 'launch finish'
    # shellcheck disable=SC2154
    [[ $stderr == *'put off ended in OpenCL error -5'* ]]
}

@test "a bad call gets its own error" {
    expect merge-writes,skip-write 'write:1048575 say' 'WRITE:4 error-30 |'
    FAIL_WRITE=1 expect stage-write 'write show' 'write:4 flush WRITE:4 READ =7'
    expect reuse-buffer 'create launch-temporary release release' 'create launch error-38'
}

@test "a staged write takes its bytes at the call" {
    expect stage-write 'write refill show' 'write:4 flush READ =7'
    expect stage-write,put-off-wait 'write-async launch finish refill show' \
        'write:4 launch flush READ =7'
}

@test "but not while a read may still bring them, nor past the limit on memory" {
    expect stage-write 'read-async write-async show' 'read write:4 READ =0'
    expect stage-write 'read-async write write show' 'read finish WRITE:4 write:4 flush READ =0'
    expect stage-write 'create-large write-temporary:0:70000000' 'create WRITE:70000000'
    expect stage-write "$(printf 'write:0:1048576 %.0s' {1..5}) say" \
        "$(printf 'write:1048576 flush %.0s' {1..4})finish write:1048576 flush | finish"
}

@test "adjacent and strided writes are merged, and sent before the next command" {
    expect merge-writes 'write refill write:4 write:8:16 launch show:4' 'write:24 launch READ =8'
    expect merge-writes 'write:8 write:108 refill write:208 write:300 show:208' \
        'rows:3 flush write:4 READ =8'
    expect merge-writes 'write write:4 launch:1' 'write:8 finish launchB'
    expect merge-writes 'write refill write show' 'write:4 flush write:4 READ =8'
    expect merge-writes 'write write-event:4 wait' 'write:4 write:4 flush wait'
}

@test "a write is skipped only if its bytes are still there" {
    expect skip-write 'write write write-async show' 'WRITE:4 flush READ =7'
    expect skip-write 'write write-event wait write-event show' \
        'WRITE:4 write:1 flush wait write:1 flush READ =7'
    expect skip-write 'write refill write show' 'WRITE:4 WRITE:4 READ =8'
    expect skip-write 'write launch-into-input write' 'WRITE:4 launch WRITE:4'
    expect skip-write 'write write:4 write' 'WRITE:4 WRITE:4 WRITE:4'
}

@test "a kernel that declares its argument const leaves it there, and the build options look the same" {
    use_pocl
    expect skip-write 'write launch write show options' 'WRITE:4 launch flush READ =7 [-DOWN]'
    expect skip-write 'write launch-into-input write' 'WRITE:4 launch WRITE:4'
}

@test "a kernel's output keeps its place, also if its program is a binary" {
    use_pocl
    [[ $(heard put-off-wait 'from-binaries launch finish launch-loud finish say') == \
        'launch flush launch '@('finish printed'|'printed finish')' |' ]]
}

@test "an unblocked transfer ends at the next wait" {
    expect unblock-read 'write read result finish result' 'WRITE:4 read flush =0 wait finish =7'
    expect unblock-read,put-off-wait 'write read launch finish result' \
        'WRITE:4 read flush launch wait flush =7 finish'
    expect unblock-read,put-off-wait 'write read-later finish result launch finish result' \
        'WRITE:4 read flush =0 launch wait flush =7 finish'
    expect unblock-write 'write say write say' 'write:4 flush | write:4 flush wait | finish'
}

@test "a reused buffer is as good as new" {
    expect reuse-buffer 'create write-temporary release create show-temporary' \
        'create WRITE:4 READ =0'
    expect reuse-buffer 'create-copy launch-temporary release refill create-copy refill show-temporary' \
        'create launch write:1048576 READ =8'
    expect reuse-buffer 'create launch-temporary release create launch-temporary:1' \
        'create launch finish launchB'
    expect reuse-buffer 'create launch-temporary release create:64' 'create launch create'
    expect reuse-buffer 'create launch-temporary destructor release create' 'create launch create'
}

@test "spares are given up when the driver runs out of memory" {
    FAIL_WRITE=1 expect reuse-buffer 'create launch-temporary release write create show' \
        'create launch WRITE:4 WRITE:4 create READ =7'
}

@test "results are compared in host memory that has the address of freed SVM or USM" {
    local way reads_offset=24 # in struct cltap_scorecard
    for way in 0 1 2 3; do
        mkdir "$way"
        CLTAP_SCORECARDS=$way CLTAP_SCORECARD_DIGEST=1 heard put-off-wait "read-into-freed:$way"
        (($(od -An -tu8 -j"$reads_offset" -N8 "$way"/*) == 1))
    done
}

@test "a jump out of a change loses no earlier write, and leaves no thread locked out" {
    expect merge-writes 'write write-and-jump:4 show finish-on-thread write' \
        'write:4 finish READ =7 finish WRITE:4'
}

@test "forks, and handlers that exit, call or jump, do not hang a changed program" {
    skip_if_sanitized 'the allocator of a sanitizer cannot be interrupted'
    local program=$BUILD/tests/recording/interruptions scenario
    plan_everywhere "$program" >plan
    for scenario in fork-handlers-call fork-handlers-lock children-call handler-calls \
        jump-at-random 'handler-exits '{1000..1900..100}; do
        # shellcheck disable=SC2086 # a list of words
        SIM_MODE=null timeout -s KILL 60 cltap apply plan -- "$program" $scenario
    done
}

@test "random programs keep their results with every change forced on" {
    use_pocl
    plan_for_hazards "$HAZARDS" >plan
    "$HAZARDS" --late --seeds 150 1 >bare.out
    cltap apply plan -- "$HAZARDS" --late --seeds 150 1 >changed.out 2>changed.err
    (($(grep -c checksum bare.out) == 150))
    diff bare.out changed.out
    diff /dev/null changed.err
}

@test "and lose them when a change is forced on where it does not claim to be safe" {
    use_pocl
    plan_everywhere "$HAZARDS" unblock-read >plan
    "$HAZARDS" --seeds 20 1 >bare.out
    run cltap apply plan -- "$HAZARDS" --seeds 20 1
    [[ $output == *seed=1* && $output != "$(<bare.out)" ]]
}
