#!/usr/bin/env bats
# Dependencies run one way.

load common

@test "each folder of report/ includes only those above it in the architecture's table" {
    cd "$ROOT"
    allowed=' '
    while read -r folder; do
        allowed+="$folder "
        grep -ohP '#include "\Kreport/\w+' "$folder"/* | sort -u | while read -r used; do
            [[ $allowed == *" $used "* ]] || echo "$folder includes $used"
        done
    done < <(grep -oP '^\| `\Kreport/\w+' docs/architecture.md) >"$BATS_TEST_TMPDIR/faults"
    for folder in report/*/; do
        [[ "$allowed report/web " == *" ${folder%/} "* ]] || echo "$folder is not in the table"
    done >>"$BATS_TEST_TMPDIR/faults"
    diff /dev/null "$BATS_TEST_TMPDIR/faults"
}

@test "the two halves share only include/, and neither includes the tests" {
    cd "$ROOT"
    run -1 grep -rE '#include "(report|tests)/' interpose include
    run -1 grep -rE '#include "(interpose|tests)/' report include
}
