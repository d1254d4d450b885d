#!/usr/bin/env bats
# Ordinary slips on the command line get what was meant, or a message that names it.

load common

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
