# Uses an installed cltap as a user would: outside the checkout, with nothing of the build on PATH.

PLAIN_PATH=$PATH
source "${BASH_SOURCE[0]%/*}/../cli/common.bash"
PATH=$PLAIN_PATH

in_checkout() {
    make -s -C "$ROOT" BUILD="$(realpath --relative-base="$ROOT" "$BUILD")" "$@"
}

# expect_main_job PREFIX: records, reports, gates and packs, and reports from a bare preload.
expect_main_job() {
    local cltap=$1/bin/cltap
    local finding='any(.findings[]; .rule == "small-transfers" and (.site.file | endswith("demo.c")))'
    use_simulated_driver
    cp "$PROGRAMS/demo" app
    [[ $("$cltap" --print-library) == "$(realpath "$1/lib/cltap/libcltap.so")" ]]

    "$cltap" run -o slow -- ./app slow 2>report.txt
    grep -E 'demo\.c:[0-9]+' report.txt
    "$cltap" run -o fixed --quiet -- ./app fixed
    "$cltap" baseline fixed -o baseline.json
    run -1 "$cltap" check slow --baseline baseline.json
    "$cltap" pack slow -o slow.pack
    "$cltap" report slow.pack --format json -o report.json
    expect_json report.json ".complete and $finding"

    LD_PRELOAD=$1/lib/cltap/libcltap.so CLTAP_OUTPUT=preloaded ./app slow
    grep -E 'demo\.c:[0-9]+' preloaded/report*.txt
}
