#!/usr/bin/env bats
# Names with markup, quotes, control characters and invalid UTF-8 stay text.

load common

# As long as the names in secrets.c, which it replaces in the program and in its trace.
ODD=$'<b>|*x*[a](b)`"\'\\&lt;\e[2J\r\n\t\xff\xc2\x9b\xe2\x80\xae\xc3\xa9%s#$'
SHOWN=$'<b>|*x*[a](b)`"\'\\&lt;\\x1b[2J\\x0d\\x0a\\x09\\xff\\xc2\\x9b\\xe2\\x80\\xae\xc3\xa9%s#$'
# /proc/self/maps, where a module's path comes from, cannot show a line feed.
ODD_FILE=program${ODD/$'\n'/}

plant() {
    ODD=$ODD perl -0777 -pi -e 'length $ENV{ODD} == 40 or die; s/SECRET_[kf]\w{32}/$ENV{ODD}/g' "$1"
}

setup_file() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR isolate
    use_simulated_driver
    cp "$PROGRAMS/secrets" "./$ODD_FILE"
    SIM_DEVICE_NAME=device$ODD SIM_DRIVER_VERSION=driver$ODD POCL_NOTE=$ODD \
        record trace -- "./$ODD_FILE" "argument$ODD"
    plant trace/*.cltrace
    plant "./$ODD_FILE"
    echo text >"trace/stray$ODD.cltrace"
    cltap pack trace -o sent 2>/dev/null
}

setup() {
    isolate
    export COLUMNS=500 TRACES=("$BATS_FILE_TMPDIR"/{trace,sent})
}

expect_plain_text() {
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
    LC_ALL=C run -1 grep -naP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' "$1"
}

# A function's name is shown without what look like its template arguments and parameters.
@test "in JSON" {
    for trace in "${TRACES[@]}"; do
        cltap report "$trace" --format json -o report.json
        expect_plain_text report.json
        jq -e --arg odd "$SHOWN" '.kernels[0].name == $odd and
            (.devices[0] | .name == "device" + $odd and .driver_version == "driver" + $odd) and
            (.findings[0].site | .function == "|*x*" and .module == "program" + ($odd | sub(".x0a"; "")))' report.json
    done
}

@test "in text" {
    for trace in "${TRACES[@]}"; do
        cltap report "$trace" >report.txt 2>&1
        expect_plain_text report.txt
        grep -qF "device$SHOWN" report.txt
        grep -qF '|*x* (secrets.c' report.txt
    done
}

@test "in Markdown, as GitHub renders it" {
    command -v cmark-gfm || skip 'cmark-gfm is not installed'
    for trace in "${TRACES[@]}"; do
        cltap report "$trace" --format markdown -o report.md
        expect_plain_text report.md
        cmark-gfm --unsafe --extension table --extension strikethrough report.md >report.html
        run -1 grep -E '<b>|<em>x|<a |<code>"' report.html
        sed 's/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g; s/&amp;/\&/g' report.html >shown
        grep -qF "<td>$SHOWN</td>" shown
        grep -qF "device$SHOWN" shown
    done
}

@test "in a listing, a key and an error" {
    cltap pack "${TRACES[0]}" -o plain --list >listing 2>&1
    cltap pack "${TRACES[0]}" -o redacted --redact
    cltap report "missing$ODD" 2>error || true
    for file in listing redacted.key error; do
        expect_plain_text $file
    done
    grep -qF "argument$SHOWN" listing
    grep -qF "missing$SHOWN" error
    jq -e --arg odd "$SHOWN" '.names["kernel-1"] == $odd' redacted.key
}
