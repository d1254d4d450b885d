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

@test "pytest: waits for what is freed late go to the edited line, and a failed test comes first" {
    printf '%s\n' 'import numpy, pyopencl' 'context = pyopencl.create_some_context(False)' \
        'queue, buffer = pyopencl.CommandQueue(context), pyopencl.Buffer(context, 1, 8)' 'def run():' \
        '    kept = [pyopencl.enqueue_copy(queue, buffer, numpy.zeros(1), is_blocking=False)]' >sim.py
    printf '%s\n' 'import sim' 'def test_a(): sim.run()' 'def test_b(): sim.run()' >test_sim.py
    pytest good -p no:xdist
    cltap baseline --by test good -o b.json
    echo '    kept += [pyopencl.enqueue_copy(queue, numpy.zeros(1), buffer, is_blocking=False)]' >>sim.py
    echo '    assert "_a" in __import__("os").environ["PYTEST_CURRENT_TEST"]' >>sim.py
    run -1 pytest trace -p no:xdist
    run -1 cltap check trace --baseline b.json -o check.json
    says 'exited with status 1, so the counts may be of only a part of the work. Start at sim.py:6 in run.'
    [[ $output == *test_a:*'(outside its tests)'* && $output != *--accept* ]]
    expect_json check.json '[.checks[] | select(.key == "waits" and .test == "test_sim.py::test_a") |
        .sites[].site | .file, .line] == ["sim.py", 6]'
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
