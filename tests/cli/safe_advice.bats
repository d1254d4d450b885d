#!/usr/bin/env bats
# Advice is safe only where the trace shows it, and never asks for what cannot be done.

load analysis

# waits CASE [RUN OPTION]..., and the same for leads: records it into a folder of its name.
waits() {
    simulate "$1" "${@:2}" -- "$PROGRAMS/needed_waits" "$1"
}

leads() {
    simulate "$1" "${@:2}" -- "$PROGRAMS/false_leads" "$1"
}

# edits_at MARK: a jq filter for the edits of that line of needed_waits.c, each with its safety.
edits_at() {
    echo "[.findings[] | .safety as \$safety | .edits[] | select(.inherited | not) |
        select(.site.line == $(line_of tests/programs/needed_waits.c "/* $1 */")) |
        .safety = \$safety]"
}

# expect_needed CASE SAFETY PHRASE: its wait is offered only with that safety, and with the reason.
expect_needed() {
    waits "$1"
    expect_report "$1" ".safe_saving_ns == 0 and ($(edits_at "$1 waits") |
        map(select(.action != \"keep\")) |
        length == 1 and .[0].safety == \"$2\" and (.[0].text | test(\"$3\")))"
}

@test "a wait for a source, a result or shared memory is presumed needed" {
    expect_needed refill redesign 'may refill or free the source of the write at needed_waits.c'
    expect_needed read_first redesign 'may use what the read at'
    waits read_then_write
    expect_report read_then_write ".safe_saving_ns == 0 and
        ($(edits_at 'read_then_write waits') | all(.action != \"remove\"))"
    waits freed_pointer
    expect_report freed_pointer '.safe_saving_ns == 0'
}

@test "so is one for a kernel on fine-grained SVM" {
    use_pocl
    record trace -- "$PROGRAMS/needed_waits" fine_grain
    expect_report trace ".totals.waits == 120 and .safe_saving_ns == 0 and
        ($(edits_at 'fine_grain waits') | all(.safety == \"redesign\"))" --warning 0.0001%
}

@test "a wait that orders queues, or an unordered one, is replaced by an event" {
    expect_needed two_filters check 'Only the wait keeps the kernel at .* wait list'
    expect_needed unordered check 'wait list'
    waits queue_per_batch
    expect_report queue_per_batch "$(edits_at 'queue_per_batch waits') | all(.action != \"remove\")"
}

@test "a wait before an event query, or for another thread's work, is not safe to remove" {
    expect_needed stamps check 'reads the event .* wait once after the loop'
    expect_needed other_thread check 'Other threads use the queue'
}

@test "a queue's last wait stays" {
    waits last_wait
    expect_report last_wait "$(edits_at 'last_wait waits') | .[0] |
        .safety == \"safe\" and .action == \"move\" and (.text | test(\"last time round\"))"
}

@test "one loop is one plan: the safe edit first, an edit for each line, and the read that stays" {
    waits solver
    expect_report solver "
        ($(edits_at 'solver waits') | map([.safety, .action]) == [[\"safe\", \"remove\"]]) and
        ($(edits_at 'solver sends') | map([.safety, .action]) == [[\"check\", \"unblock\"]]) and
        ($(edits_at 'solver reads') | map([.safety, .action]) == [[\"check\", \"unblock\"]]) and
        ($(edits_at 'solver needs') | map(.action) | unique == [\"keep\"])"
    # shellcheck disable=SC2016 # a variable of jq's
    expect_json report.json '([.findings[] | select(.saving_ns > 0)] | reverse) as $steps |
        ($steps | map([.safety, .plan]) == [["safe", 0], ["check", 0]]) and
        .safe_saving_ns == $steps[0].saving_ns and .plans[0].saving_ns == $steps[1].saving_ns and
        $steps[1].stack[0].function == "solver"'
    cltap export solver -o run.db
    [[ $(sqlite3 run.db 'SELECT safety FROM findings WHERE saving_ns > 0' | xargs) == 'check safe' ]]
    cltap report solver -o report.txt
    expect_text report.txt 'Remove the needless wait in solver .* That is safe\. To save .* in all' \
        "That assumes that the host leaves .* 'cltap run --watch -- " 'one plan for the loop' \
        "Keep: The next step's input may come from this data"
}

@test "the JSON has the largest saving first, where the text starts a plan with its safest step" {
    waits solver
    expect_report solver '.findings | map(.saving_ns) == (map(.saving_ns) | sort | reverse) and
        .[0].saving_ns > .[1].saving_ns and (.[:2] | map(.safety)) == ["check", "safe"]'
    cltap report solver | grep -E '^1\. .*; safe$'
}

@test "steps that take an argument from the last read are not told to batch" {
    waits computed_argument
    expect_report computed_argument 'all(.findings[]; .saving_ns == null)'
}

@test "on NVIDIA, unblocking a read includes pinning its memory" {
    SIM_VENDOR=nvidia waits outputs
    expect_report outputs "$(edits_at 'outputs reads') |
        any(.text | test(\"all but the last read.* only with pinned memory\"))"
    rm -r outputs
    SIM_VENDOR=amd waits outputs
    expect_report outputs "$(edits_at 'outputs reads') |
        any(.text | test(\"all but the last read\") and (test(\"pinned\") | not))"
}

@test "where a driver waits for a flush, removing a wait adds one" {
    SIM_VENDOR=intel waits solver
    expect_report solver "$(edits_at 'solver waits') | .[0].text | test(\"clFlush in its place\")"
}

@test "a single wait that ends the set-up is no finding" {
    waits set_up
    expect_report set_up 'all(.findings[]; .rule != "blocking-stall")'
}

@test "a part of a run shows nothing to be safe" {
    waits solver
    expect_report solver '.safe_saving_ns == 0 and
        any(.findings[]; .assumes // "" | test("not in this report"))' --from 12ms
}

@test "--watch: a wait that is seen to be needed is not offered" {
    for name in refill read_first; do
        waits $name --watch
        expect_report $name "$(edits_at "$name waits") | all(.action == \"keep\")"
    done
}

@test "--watch: one whose data is left alone is offered, with what was sampled" {
    waits constant_source --watch
    expect_report constant_source "$(edits_at 'constant_source waits') |
        map([.safety, .action, .watched]) == [[\"check\", \"remove\", true]]"
    expect_json report.json '.findings[0].assumes | test("hold for [0-9]+ sampled transfers")'
    waits solver --watch
    expect_report solver "($(edits_at 'solver reads') | .[0] | .action == \"unblock\" and .watched) and
        ($(edits_at 'solver needs') | all(.action == \"keep\" and (.text | test(\"was seen\"))))"
}

@test "reads that are never used are suspected without --watch, and priced with it" {
    waits unused_reads
    expect_report unused_reads 'any(.findings[]; .rule == "unused-read" and .saving_ns == null and
        (.settled_by | test("--watch")))'
    rm -r unused_reads
    waits unused_reads --watch
    expect_report unused_reads '.findings[0] | .rule == "unused-read" and .edits[0].action == "move"
        and (.message | test("never used 11"))'
    expect_json report.json '.findings[0].saving_ns > 0.6 * .unprofiled_span_ns and
        all(.findings[]; .rule != "pageable-memory" or .outdone)'
}

@test "no write is called redundant where the host or a kernel has changed the data" {
    leads undo_kernel --hash
    use_pocl
    record reset_shared_memory --hash -- "$PROGRAMS/false_leads" reset_shared_memory
    for name in reset_shared_memory undo_kernel; do
        expect_report $name '.totals.h2d_bytes > 4e7 and
            all(.findings[]; .rule != "redundant-transfer")'
    done
}

@test "the advised call exists: no copy between contexts, and no rect call on a pointer" {
    leads two_contexts --hash
    expect_report two_contexts '.totals.d2h_bytes > 4e7 and all(.findings[]; .rule != "round-trip")'
    leads strided_pointer
    expect_report strided_pointer 'any(.findings[]; .pattern == "scattered") and
        all(.findings[]; .advice | test("Rect") | not)'
}

@test "a program that loads binaries is not told to cache them" {
    leads from_binary
    expect_report from_binary '.findings[] | select(.pattern == "once") | .advice | test("cache") | not'
    leads release_nothing
    expect_report release_nothing '.findings[] | select(.pattern == "once") | .advice | test("cache")'
}

@test "sizes are given as they occur, never as a mean" {
    leads mixed_sizes
    expect_report mixed_sizes '.findings[] | select(.rule == "small-transfers") |
        (.message | test("reads of 4 B to 8 KiB")) and
        (.sequence | test("^16 x blocking read 4 B, blocking read 8 KiB"))'
}

@test "a copy on the device is no small transfer, and churn is not paid once" {
    leads copy_each_step
    expect_report copy_each_step 'all(.findings[]; .rule != "small-transfers")'
    SIM_BUILD_NS=0 simulate churn -- "$PROGRAMS/pair_churn_scratch" slow
    expect_report churn '.findings[0].rule == "buffer-churn" and all(.findings[]; .pattern != "once")'
}

@test "maps that pin memory are no finding, and those that invalidate are not told to" {
    leads pinned_slots
    expect_report pinned_slots 'all(.findings[]; .function != "clEnqueueMapBuffer")'
    leads invalidating_maps
    expect_report invalidating_maps 'any(.findings[]; .pattern == "map") and
        all(.findings[]; .advice | test("INVALIDATE") | not)'
}

@test "one write is not its own standard, and failed releases are not the verdict" {
    leads one_odd_write
    expect_report one_odd_write 'all(.findings[]; .message | test("best seen") | not)'
    leads release_nothing
    expect_report release_nothing '(.verdict | test("failed") | not) and
        any(.findings[]; .rule == "failed-call" and .count == 4 and .severity == "warning")'
}

@test "a wait inside a binding is offered only if the program's own call is the wait" {
    for name in finish copy; do
        {
            printf '#include "tests/programs/support.h"\n#line 1 "opencl.hpp"\n'
            printf 'static int %s(cl_command_queue q) { return clFinish(q); }\n#line 1 "app.c"\n' $name
            sed "s/clFinish(queue)/$name(queue)/" "$ROOT/tests/programs/pair_stall_finish.c"
        } >app.c
        cc -g -DCL_TARGET_OPENCL_VERSION=300 -I"$ROOT" -o $name.app \
            app.c "$ROOT/tests/programs/support.c" -lOpenCL
        simulate $name -- ./$name.app slow
    done
    expect_report finish '.findings[0] | .safety == "safe" and .site.function == "main"'
    expect_report copy '.totals.waits == 3000 and all(.findings[]; .rule != "blocking-stall")'
}
