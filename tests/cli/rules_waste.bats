#!/usr/bin/env bats
# The rules on work that need not be done, or could overlap, against the simulated driver's truth.

load analysis

# expect_first PROGRAM SAFETY: the marked finding has that safety, and leads the text.
expect_first() {
    expect_report slow "$(marked_finding "$1") | .safety == \"$2\""
    cltap report slow | grep "^1\. $(jq -r "$(marked_finding "$1") | .rule" report.json),"
}

@test "small-work-groups: on a GPU, by the lanes that stand idle" {
    SIM_WARP=32 expect_pair groups_small ''
    expect_first pair_groups_small check
}

@test "missed-overlap: transfers and kernels in one queue" {
    expect_pair overlap_one_queue one-queue
    expect_first pair_overlap_one_queue redesign
}

@test "missed-overlap: a missing flush, only where the driver waits for one" {
    SIM_SUBMISSION=flush expect_pair overlap_flush flush
    expect_first pair_overlap_flush safe
    simulate eager -- "$PROGRAMS/pair_overlap_flush" slow
    expect_report eager 'all(.findings[]; .rule != "missed-overlap")'
}

@test "repeated-call: a context, with all that is built in it again" {
    SIM_CONTEXT_NS=5000000 expect_pair repeated_context context
    expect_first pair_repeated_context check
}

@test "repeated-call: a queue, whose wait must stay" {
    SIM_QUEUE_NS=200000 expect_pair repeated_queue queue
    expect_first pair_repeated_queue check
}

@test "repeated-call: a kernel, which is worth a word even where it seems free" {
    SIM_MAKE_KERNEL_NS=10000 expect_pair repeated_kernel kernel
    simulate free -- "$PROGRAMS/pair_repeated_kernel" slow
    expect_report free "$(marked_finding pair_repeated_kernel) | .severity == \"info\" and .count == 499"
}

@test "repeated-call: a query, though quick calls are only counted" {
    SIM_QUERY_NS=2000 expect_pair repeated_query query
    expect_report slow '.hot_lines[0] | .function == "clGetDeviceInfo" and .part == "opencl_calls_ns"'
}

@test "leaked-objects: events and buffers, by the line that makes them" {
    simulate slow -- "$PROGRAMS/leaks" slow
    expect_report slow "(.verdict | test(\"^1,200 .* never released\")) and
        ([.findings[] | select(.rule == \"leaked-objects\") | [.site.line, .pattern, .count]] | sort) ==
        [[$(line_of tests/programs/leaks.c 'leaks a buffer'), \"buffer\", 1200],
         [$(line_of tests/programs/leaks.c 'leaks an event'), \"event\", 1200]]"
    expect_report slow 'all(.findings[]; .rule != "leaked-objects")' --to 500ms
    simulate fixed -- "$PROGRAMS/leaks" fixed
    expect_report fixed 'all(.findings[]; .rule != "leaked-objects")'
}

@test "tiny-commands: launches over one slice after another" {
    expect_pair tiny_launches slices
    expect_first pair_tiny_launches check
}

@test "tiny-commands: barriers in an in-order queue" {
    SIM_ENQUEUE_NS=10000 expect_pair tiny_barriers barriers
    expect_first pair_tiny_barriers safe
}

@test "needless-transfer: a constant, which comes before pinning" {
    expect_pair needless_constant constant
    expect_first pair_needless_constant check
    expect_report slow '.findings[] | select(.rule == "pageable-memory") | .outdone'
}

@test "needless-transfer: contents that take turns, or without hashes a hint" {
    expect_pair needless_cycle cycling --hash
    expect_first pair_needless_cycle check
    simulate plain -- "$PROGRAMS/pair_needless_cycle" slow
    expect_report plain "$(marked_finding pair_needless_cycle) | .saving_ns == null and
        (.advice | test(\"--hash\"))"
}

@test "needless-transfer: a map that fetches what the host overwrites" {
    expect_pair needless_fetch fetch
    expect_report slow "$(marked_finding pair_needless_fetch) | .upper_bound"
    on_virtual_clock cltap calibrate
    expect_report slow "$(marked_finding pair_needless_fetch) | .upper_bound | not"
}

# Each saving there is the mean of two runs, and the smallest are a millisecond.
@test "on an H200, each slow program's line comes first, priced within 55%, and no fixed one has it" {
    local traces=$ROOT/tests/fixtures/h200-waste name rule line saving count=0
    while read -r name rule line saving; do
        expect_report "$traces/$name.slow.cltap" ".findings[0] | .rule == \"$rule\" and
            .site.line == $line and (.saving_ns / $saving - 1 | fabs) <= 0.55"
        expect_report "$traces/$name.fixed.cltap" "all(.findings[]; .rule != \"$rule\")"
        count=$((count + 1))
    done < <(grep -v '^#' "$traces/savings.tsv")
    ((count == 6))
}
