# Baselines by test, of suites in pytest and GoogleTest.

load common
load gate/checkout

setup() {
    skip_if_sanitized 'these programs are not built with the sanitizers'
    isolate
    use_simulated_driver
    mkdir .git
}

pytest() {
    record "$1" -- /usr/bin/python3 -B -m pytest -q -p no:cacheprovider "${@:2}"
}

@test "pytest: on another device, in workers and without its first test, only an edited helper fails" {
    cp "$ROOT/tests/cli/gate/suite_for_pytest.py" test_team.py
    pytest good -p no:xdist
    cltap baseline --by test good -o b.json
    expect_json b.json '.tests | keys | map(select(contains("::"))) ==
        ["test_team.py::test_first", "test_team.py::test_large[DEVICE]", "test_team.py::test_small"]'
    sed -i 's/test_first/test_added/; /# result/i\    queue.finish()  # new' test_team.py
    SIM_DEVICE_NAME='Another GPU' pytest trace -n 2
    run -1 cltap check trace --baseline b.json --format json -o check.json
    says "test_team.py:$(grep -n '# new' test_team.py | cut -d: -f1) in round_trip fails 2 tests"
    expect_json check.json '[.checks[] | .key, .sites[].callers[].function] ==
        ["waits", "test_large", "waits", "test_small"]'
}

@test "GoogleTest: the child of a death test may crash, in either style" {
    c++ -g "$ROOT/tests/cli/gate/with_death_test.cpp" -lgtest_main -lgtest -lOpenCL -o suite
    record forked -- ./suite
    cltap baseline --by test forked -o b.json
    record started -- ./suite --gtest_death_test_style=threadsafe
    run -0 cltap check started --baseline b.json
    says '1 process crashed as expected'
    expect_json b.json '.tests["suite: SumDeathTest.Aborts"].sites | any(.builds == 1)'
}
