#!/usr/bin/env bats
# Names with markup, quotes, control characters and invalid UTF-8 stay text.

load common

# As long as the names in secrets.c, which it replaces in the program and in its trace.
ODD=$'<b>|*x*[a](b)`"\'\\&lt;\e[2J\r\n\t\xff\xc2\x9b\xe2\x80\xae\xc3\xa9%s#$'
SHOWN=$'<b>|*x*[a](b)`"\'\\&lt;\\x1b[2J\\x0d\\x0a\\x09\\xff\\xc2\\x9b\\xe2\\x80\\xae\xc3\xa9%s#$'
ODD_FILE=program$ODD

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
    use_simulated_driver
    export COLUMNS=500 TRACES=("$BATS_FILE_TMPDIR"/{trace,sent})
}

expect_plain_text() {
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
    LC_ALL=C run -1 grep -naP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' "$1"
}

expect_html_text() {
    run -1 grep -E '<b>|<em>x|<a |<code>"' "$1"
    { echo '<meta charset="utf-8">' && cat "$1"; } | xmllint --html --xpath 'string(/)' - >shown
    grep -qF "device$SHOWN" shown
}

# A function's name is shown without what look like its template arguments and parameters.
@test "in JSON" {
    for trace in "${TRACES[@]}"; do
        cltap report "$trace" --format json -o report.json
        expect_plain_text report.json
        jq -e --arg odd "$SHOWN" '.kernels[0].name == $odd and
            (.devices[0] | .name == "device" + $odd and .driver_version == "driver" + $odd) and
            (.findings[0].site | .function == "|*x*" and .module == "program" + $odd)' report.json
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
    for trace in "${TRACES[@]}"; do
        cltap report "$trace" --format markdown -o report.md
        expect_plain_text report.md
        cmark-gfm --unsafe --extension table --extension strikethrough report.md >report.html
        expect_html_text report.html
        grep -qxF "$SHOWN" shown
    done
}

@test "in a diff" {
    record plain -- "$PROGRAMS/case_latency"
    for format in text json markdown html; do
        cltap diff plain "${TRACES[0]}" --format $format --all -o diff.$format
        expect_plain_text diff.$format
    done
    grep -qF "device$SHOWN" diff.text
    jq -e --arg odd "$SHOWN" 'any(.kernels[]; .name == $odd)' diff.json
    cmark-gfm --unsafe --extension table diff.markdown >markdown.html
    expect_html_text diff.html
    expect_html_text markdown.html
}

@test "in exports" {
    for format in perfetto sqlite csv; do
        cltap export "${TRACES[0]}" --format $format -o $format 2>messages
    done
    for file in perfetto csv messages; do
        expect_plain_text $file
    done
    jq -e --arg odd "$SHOWN" 'any(.traceEvents[]; .cat == "command" and .name == $odd)' perfetto
    query="SELECT kernel FROM commands WHERE kind = 'kernel'"
    [[ $(sqlite3 sqlite "$query") == "$SHOWN" ]]
    [[ $(sqlite3 :memory: '.import --csv csv commands' "$query") == "$SHOWN" ]]
}

@test "a name that a spreadsheet would run is text in CSV" {
    record trace -- "$PROGRAMS/secrets"
    while read -r name shown; do
        cp trace/*.cltrace planted
        NAME=$name perl -0777 -pi -e 's/SECRET_k\w{32}/pack "a40", $ENV{NAME}/e' planted
        cltap export planted --format csv | grep -F ",\"kernel\",\"$shown\","
    done <<'END'
=1+1 '=1+1
+A1 '+A1
-A1 '-A1
@SUM(A1) '@SUM(A1)
a;=1,b a;'=1,b
a-b a-b
END
}

@test "in the HTML report" {
    cltap report "${TRACES[0]}" --format html -o report.html
    expect_plain_text report.html
    grep -qF '|*x*[a](b)' report.html
    run -1 grep -F '<b>|' report.html
}

@test "in a baseline and the gate's formats" {
    cp "$BATS_FILE_TMPDIR"/trace/[!s]*.cltrace whole
    cltap baseline whole -o baseline.json
    expect_plain_text baseline.json
    cltap check whole --baseline baseline.json
    printf '[total]\ncommands = 1\n[rules]\nsmall-transfers = fail\n' >budget
    for format in text json markdown junit sarif; do
        run -1 cltap check whole --budget budget --format $format -o check.$format
        expect_plain_text check.$format
    done
    for file in check.text <(jq -r '.. | strings' check.json) <(jq -r '.. | strings' check.sarif) \
        <(xmllint --xpath 'string(/)' check.junit); do
        grep -E '\|\*x\*|\\\|\\\*x' "$file"
    done
    cmark-gfm --unsafe --extension table check.markdown >check.html
    run -1 grep -E '<b>|<em>x|<a ' check.html
}

@test "a backslash cannot make a link of a name in SARIF" {
    cp "$PROGRAMS/secrets" 'a\[b\](c)'
    strip 'a\[b\](c)'
    record trace -- './a\[b\](c)'
    printf '[total]\ncommands = 1\n' >budget
    run -1 cltap check trace --budget budget --format sarif -o check.sarif
    jq -r '.runs[0].results[0].message.text' check.sarif | grep -F 'a\\\[b\\\](c)'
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
