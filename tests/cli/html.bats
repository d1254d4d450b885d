#!/usr/bin/env bats
# The HTML report. One headless Chromium runs all the checks in page/, and one Firefox the main
# ones. Each test reads a result.

load analysis

# As long as the kernel's name in secrets.c, which it replaces in the trace.
export MARKUP='</script></title></pre><!--<u>&lt;\"@@x'"'"

MAIN_CHECKS=(content zoom jump hover keyboard range back report_widths diff markup)

page() {
    cltap report "$1" --format html -o "$2.html"
}

setup_file() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR isolate
    use_simulated_driver
    simulate demo -- "$PROGRAMS/demo" slow
    simulate untimed --timing host -- "$PROGRAMS/demo" fixed
    SIM_DEVICE_NAME=device$MARKUP SIM_BUILD_NS=50000000 \
        simulate odd -- "$PROGRAMS/secrets" "argument$MARKUP"
    perl -0777 -pi -e 'length $ENV{MARKUP} == 40 or die; s/SECRET_k\w{32}/$ENV{MARKUP}/g' odd/*.cltrace
    simulate queues -- "$RECORDER/tests/bench/stream" --commands 2000 --queues 100
    simulate habits -- "$PROGRAMS/vendor_habits" marker
    simulate service -- "$PROGRAMS/rhythms" service
    simulate stall -- "$PROGRAMS/rhythms" stall
    SIM_MEMORY_BYTES=1 on_virtual_clock cltap calibrate -o idle.json >/dev/null
    SIM_LATENCY_NS=3000000 simulate crowded -- "$PROGRAMS/rhythms" stall
    cltap report crowded --calibration idle.json -o crowded.html
    cltap report stall --from 12ms --to 14ms -o narrowed.html
    cltap report service --scope upload -o scoped.html
    simulate unsure -- "$PROGRAMS/pair_small_scalar" slow
    mkdir million empty
    "$BUILD/tests/bench/synthesize" empty 0 1 1
    "$BUILD/tests/bench/synthesize" million 1000002 1000000 3000
    for name in demo untimed odd queues habits service stall unsure million empty; do
        page $name $name
    done
    cltap report demo --format json -o demo.json
    cltap diff demo untimed -o diff.html
    export TMPDIR=$PWD
    ! has_chromium || timeout 600 node "$ROOT/tests/cli/page/run.mjs" chromium
    ! has_firefox ||
        timeout 600 node --experimental-websocket "$ROOT/tests/cli/page/run.mjs" firefox "${MAIN_CHECKS[@]}"
}

setup() {
    isolate
    cd "$BATS_FILE_TMPDIR" || return
}

# Ubuntu's chromium may be only a script that says how to install it.
has_chromium() {
    command -v node >/dev/null && chromium --version &>/dev/null
}

has_firefox() {
    command -v firefox-esr >/dev/null && node --experimental-websocket -e WebSocket 2>/dev/null
}

passed() {
    cat "$1.result"
    [[ $(<"$1.result") == ok ]]
}

# Each check also fails on a console error, or on any request but that for the page.
in_browser() {
    has_chromium || skip 'Chromium or Node.js is not installed'
    passed "chromium.$1"
}

@test "the page has the verdict, findings, timeline, tables and environment" {
    in_browser content
}

@test "a plan gives each finding's safety, and each edit's line" {
    in_browser plan
}

@test "a finding and a selected call show their stacks" {
    in_browser stacks
}

@test "every call site's name leads to the timeline" {
    in_browser site_links
}

@test "ranges have a table, and bars on the timeline" {
    in_browser ranges
}

@test "a slow moment leads to the timeline, and gives a command for its part of the run" {
    in_browser moments
    read -ra command <moment.txt
    "${command[@]/#TRACE/stall}" --format json -o part.json
    expect_json part.json '.kernels[0].device_ns > 1e9 and .window.to_ns < 1.5e9'
}

@test "a crowded machine is named before the verdict" {
    in_browser crowded
}

@test "a narrowed page names its window first, and invents no first use" {
    in_browser narrowed
}

@test "hot lines lead to the timeline" {
    in_browser hot_lines
}

@test "the timeline zooms and pans by wheel, drag, map and button" {
    in_browser zoom
}

@test "a finding and a table's row jump to an example" {
    in_browser jump
}

@test "a hover gives size, flags, times and call site, or explains a gap" {
    in_browser hover
}

@test "the keyboard alone reaches findings, calls and dots" {
    in_browser keyboard
}

@test "tables sort and filter" {
    in_browser sort
}

@test "light and dark, and one activity at a time" {
    in_browser themes
}

@test "nothing is cut off, broken up or too small at 400, 800 and 1366 px" {
    in_browser report_widths
    in_browser ruler
}

@test "diff's page has a heading, a title and a theme switch, and fits each width" {
    in_browser diff
}

@test "a range that is dragged out gives a command for just that part, and takes the keys" {
    in_browser range
    { read -ra command && read -r start end; } <range.txt
    "${command[@]/#TRACE/demo}" --format json -o part.json
    expect_json part.json "(.totals.wall_ns / ($end - $start) - 1 | fabs) < 0.1"
}

@test "a gap on a thread is explained, and the keys stop at it" {
    in_browser gaps
}

@test "time that a report leaves out is neither host code nor an idle queue" {
    in_browser left_out
}

@test "Back undoes a jump" {
    in_browser back
}

@test "the zoom buttons stay under the pointer" {
    in_browser steady_buttons
}

@test "in a short window a jump shows the call's values, and Esc frees the wheel" {
    in_browser short_window
}

@test "a dot takes a tap" {
    in_browser tap
}

@test "rounding does not put a kernel before its call, or make a rate 0" {
    in_browser figures
}

@test "the main checks pass in Firefox" {
    has_firefox || skip 'Firefox ESR, or Node.js 20.10 or later, is not installed'
    for check in "${MAIN_CHECKS[@]}"; do
        echo "$check"
        passed "firefox.$check"
    done
}

@test "where set-up takes most of a run, the timeline opens on the commands" {
    in_browser setup
}

@test "many queues scroll, and the least busy share a lane" {
    in_browser lanes
}

@test "an assumed cost line says so" {
    in_browser assumed
}

@test "commands with no device times are not drawn on a queue" {
    in_browser untimed
}

@test "a run with no calls gives a page that says so" {
    in_browser empty
}

@test "names with markup stay text" {
    in_browser markup
}

@test "a viewer that runs no scripts shows the text report" {
    in_browser scriptless
}

@test "a million commands take under 10 MB" {
    (($(wc -c <million.html) < 10000000))
}

@test "a million commands are aggregated, and a block's options show just its calls" {
    in_browser million
    read -ra range < <(grep -e --from block.txt)
    expect_report million ".totals.commands == $(grep -oP '^\d+(?= calls)' block.txt)" "${range[@]}"
}

@test "the policy allows the page's own script and style, and nothing else" {
    policy=$(sed -n '/Content-Security-Policy/,/>$/p' demo.html)
    [[ $policy == *"default-src 'none'"* && $policy == *"script-src 'sha256-"* && $policy != *unsafe* ]]
}

data_of() {
    sed -n 's|^<script id="data" [^>]*>\(.*\)</script>$|\1|p' "$1"
}

@test "a plan's safe step comes first, though it saves less, and each step has its own edits" {
    simulate solver -- "$PROGRAMS/needed_waits" solver
    page solver solver
    data_of solver.html >data.json
    expect_json data.json '[.findings.rows[] | select(.saving_ns > 0)] |
        .[0].saving_ns < .[1].saving_ns and map(.safety) == ["safe", "check"] and
        map([.edits.rows[].action] - ["keep"] | unique) == [["remove"], ["unblock"]]'
}

@test "edits spend none of the findings' room on stacks" {
    data_of demo.html >data.json
    expect_json data.json '[.findings.rows[].edits.rows[]] | length > 0 and all(has("stack") | not)'
}

@test "a pack gives the same page as its folder, but for the source lines" {
    cltap pack demo -o demo.cltap
    page demo.cltap packed
    without_source() { sed -E '/^ +&#62; /d; s/"source":("([^"\\]|\\.)*"|null)//g' "$1"; }
    cmp <(without_source demo.html) <(without_source packed.html)
}
