# The time gate, on the virtual clock.

load common
load gate/checkout

# runs FOLDER PERCENT...: a run with each amount of kernel work.
runs() {
    local percent number=0
    for percent in "${@:2}"; do
        record_exactly "$1/$((number++))" -- "$GOOD/app" 10 "$percent"
    done
}

setup_file() {
    make_good_checkout
    runs before 98 99 100 101 102
    cltap baseline --time before/* -o timed.json
}

setup() {
    isolate
    use_simulated_driver
}

check() {
    cltap check now/* --baseline "$GOOD/timed.json" --root "$GOOD" "$@"
}

@test "a slower kernel fails only on request, and only past the minimum effect" {
    runs now 128 129 130 131 132
    run -0 check
    run -0 check --time --min-effect 40%
    run -1 check --time
    says 'quiet_ns of kernel blur: limit 8.82 ms, actual 10.4 ms, change +2.40 ms (30%) from a baseline of 8.02 ms.'
    says "+2.40 ms from clEnqueueNDRangeKernel at src/pipeline.c:$(line_of tests/cli/gate/pipeline.c '/* launch */')"
    says "+2.40 ms from clFinish at"
}

@test "slower transfers fail though the span hides them" {
    SIM_TRANSFER_NS=9000 runs now 98 99 100 101 102
    run -1 check --time --format json -o check.json
    expect_json check.json '[.checks[] | select(.failed) | .scope] == ["transfers"]'
}

@test "a slight slowdown and two wild runs pass" {
    runs now 105 105 105 900 900
    run -0 check --time
}

@test "a slowdown that the runs do not agree on passes, and says so" {
    runs now 120 130 200 280 300
    run -0 check --time
    says 'vary too much to be sure'
}

@test "one fast run does not hide a slowdown among ten" {
    runs now 90 150 150 150 150 150 150 150 150 150
    run -1 check --time
}

@test "a faster program passes, and asks for a new baseline" {
    runs now 50 50 50 50 50
    run -0 check --time
    says 'Improved: The time of kernel blur fell from 8.02 ms to 4.02 ms.'
}

@test "times are not compared across devices, drivers or timing modes" {
    local case
    for case in 'SIM_DEVICE_NAME=Other:devices' 'SIM_DRIVER_VERSION=2.0:drivers' \
        'CLTAP_TIMING=host:timing modes' 'CLTAP_HASH=1:timing modes'; do
        rm -rf now
        (export "${case%%:*}" && runs now 100 100 100 100 100)
        run -2 check --time
        says "have different ${case#*:}"
        run -0 check
        run -2 cltap baseline --time now/* "$GOOD/trace" -o b.json
        says "cannot mix runs with different ${case#*:}"
    done
}

@test "times need enough runs, a baseline that has them, and true stamps" {
    runs now 100 100 100 100
    run -2 check --time
    says '--time needs from 5 to 50 runs, and was given 4'
    run -2 cltap baseline --time now/* -o b.json
    SIM_STAMPS=zero record_exactly now/bad -- "$GOOD/app"
    run -2 check --time
    says 'The time of kernel blur was not measured'
    run -2 cltap check now/* --baseline "$GOOD/baseline.json" --time
    says 'holds no times'
}

@test "with host timing, the span alone is judged" {
    export CLTAP_TIMING=host
    runs before 100 100 100 100 100
    runs now 150 150 150 150 150
    cltap baseline --time before/* -o b.json
    run -1 cltap check now/* --baseline b.json --time --format json -o check.json
    expect_json check.json '[.checks[] | select(.gate == "time") | [.key, .failed]] == [["span_ns", true]]'
}
