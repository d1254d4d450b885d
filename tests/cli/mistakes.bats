#!/usr/bin/env bats
# Ordinary slips on the command line get what was meant, or a message that names it.

load common
load gate/checkout

setup() {
    isolate
    use_simulated_driver
    APP=$PROGRAMS/case_latency
}

@test "with no --format, the output's ending chooses one" {
    record trace -- "$APP"
    cltap baseline trace -o baseline.json
    while read -r file format words; do
        read -ra command <<<"$words"
        cltap "${command[@]}" -o "$file"
        cltap "${command[@]}" --format "$format" -o expected
        cmp "$file" expected
    done <<'END'
a.HTML html report trace
a.json json report trace
a.csv text report trace
b.md markdown diff trace trace
c.sarif sarif check trace --baseline baseline.json
c.xml junit check trace --baseline baseline.json
d.json perfetto export trace
d.csv csv export trace
d.db sqlite export trace
END
    cltap report trace --format text -o a.json
    cmp a.json a.csv
    run -2 cltap export trace -o d.out
    [[ $output == *'choose --format'* ]]
}

@test "what a killed run with the same pid left behind does not block an output" {
    record trace -- "$APP"
    # shellcheck disable=SC2016 # the inner shell's pid is meant
    bash -c 'touch "out.json.$$.partial"; exec cltap report trace -o out.json'
    expect_json out.json .complete
}

@test "each command's help fits 80 columns" {
    for verb in $(cltap --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'); do
        cltap "$verb" --help
    done >help
    grep -q -e --keep-slow help
    run -1 grep '.\{81\}' help
}

# refuses STATUS TEXT WORD...
refuses() {
    run "-$1" cltap "${@:3}"
    says "$2"
}

@test "an output replaces an earlier one, but not a program or its source" {
    cp "$ROOT/tests/programs/case_latency.c" main.c
    cc -g -w -I"$ROOT" -I"$ROOT/tests/programs" main.c "$ROOT/tests/programs/support.c" \
        -lOpenCL -lm -o app
    echo '#!/bin/sh' >script
    record trace -- ./app
    cltap baseline trace -o baseline.json
    sha256sum app main.c script >sums
    for words in 'report trace' 'diff trace trace' 'export trace --format csv' 'pack trace' \
        'baseline trace' 'check trace --baseline baseline.json'; do
        read -ra command <<<"$words"
        refuses 2 'would replace a program' "${command[@]}" -o app
        refuses 2 'would replace a source file' "${command[@]}" -o main.c
        cltap "${command[@]}" -o earlier.c
    done
    refuses 2 'would replace a program' calibrate -o script
    refuses 2 'would replace a source file' try -o main.c -- ./app </dev/null
    sha256sum -c sums
    refuses 0 'warning: out.pdf will hold plain text' report trace -o out.pdf
    refuses 0 'warning: --symbols nope is ignored' report trace --symbols nope
}

@test "a time needs its unit" {
    refuses 125 'with its unit' run --keep-last 1M --keep-slow 200 -- true
    refuses 2 'needs a unit' try --timeout 3600000 -- true
    CLTAP_KEEP_LAST=1M CLTAP_KEEP_SLOW=200 run -0 record trace -- "$APP"
    says 'CLTAP_KEEP_SLOW=200 is not understood'
}

@test "a mistyped command or option is named, with the likely one" {
    refuses 2 "did you mean 'report'?" reprot trace
    refuses 2 "as in 'cltap run -- ./app'" ./app
    refuses 2 "as in 'cltap run -- ./app'" record ./app
    refuses 125 'did you mean --stacks?' run --stakcs -- true
    refuses 125 'unknown option -stacks; did you mean --stacks?' run --hash -stacks -- true
    refuses 125 'did you mean --output?' run -output trace -- true
    refuses 2 'did you mean --format?' report trace --fromat=json
    refuses 2 'unknown option -format;' report trace -format json
    refuses 2 "unknown option -z; see" report trace -z
    refuses 2 "unknown option --unheard-of; see" report --unheard-of
    refuses 2 "--by belongs to 'cltap baseline'" check trace --by test --baseline baseline.json
    refuses 2 'failed-call or bad-timestamps' report trace --silence small-transfer
    diff <(cltap help run) <(cltap run --help)
}

@test "an option does not take the next one for its value" {
    refuses 125 '-o needs a value before --' run -o -- "$APP"
    refuses 125 '-o needs a value before --quiet' run -o --quiet -- "$APP"
    [[ ! -e ./-- && ! -e ./--quiet ]]
    cltap run -q -o=one -- "$APP"
    cltap run -qotwo -- "$APP"
    [[ -s one/report.txt && -s two/report.txt ]]
}

@test "cltap's option after the program gets a warning, unless -- says whose it is" {
    run -0 cltap run echo -o trace
    [[ $output == *'-o comes after echo'*'-o trace'* ]]
    run -0 cltap run -- echo -o trace
    [[ $output != *'comes after'* ]]
    refuses 2 '--repeats comes after true' try true --repeats 1
}

@test "a program that cannot be run gets the likely cause" {
    echo '#!/no/such/shell' >script
    refuses 126 'name its interpreter' run -- ./script
    chmod +x script
    refuses 127 'interpreter or loader is missing' run -- ./script
    mv script only-here
    refuses 127 'write ./ before' run -- only-here
    refuses 127 "write 'env'" run -- SIZE=1 true
    refuses 127 'do not quote' run -- 'true 1'
}

@test "a mistyped variable is named" {
    CLTAP_STACK=1 run -0 record trace -- "$APP"
    says 'CLTAP_STACK is ignored: the variables are'
    CLTAP_STACKS=1 run -0 record other -- "$APP"
    [[ $output != *ignored* ]]
}

@test "a second bare run into one folder says that the report holds both" {
    run -0 env CLTAP_OUTPUT=bare LD_PRELOAD="$LIBRARY" "$APP"
    [[ $output != *'adds up'* ]]
    run -0 env CLTAP_OUTPUT=bare LD_PRELOAD="$LIBRARY" "$APP"
    says 'adds up the 2 processes'
}

@test "the wrong folder, file or name is told from the right one" {
    record 'runs/first try' -- "$APP"
    refuses 2 'such as runs/first try' report runs
    cltap baseline runs/* -o baseline.json
    refuses 2 'a baseline goes with --baseline' check runs/* --budget baseline.json
    printf '[function upload]\ncalls = 1\n' >budget.ini
    refuses 2 "'upload' is no OpenCL function" check runs/* --budget budget.ini
    refuses 2 'a budget goes with --budget' check runs/* --baseline budget.ini
    refuses 2 "it is a folder; to write one from a good run: cltap baseline TRACE -o FILE" check runs/* --baseline runs
    refuses 2 '--budget takes an INI file' check runs/* --budget missing.ini
    cltap baseline runs/* --by test -o tests.json
    refuses 2 'give a whole name' baseline runs/* --accept latency -o tests.json
    refuses 0 '--silence matched no finding' report runs/* --silence '*:uplaod'
    run -0 cltap report runs/* --silence '*'
    [[ $output != *'matched no'* ]]
}
