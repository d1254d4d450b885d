# The project's own gate. After a meant change to the demo, write tests/cli/gate/demo.json anew.

load common
load gate/checkout

setup() {
    isolate
}

gate() {
    cltap check trace --root "$ROOT" --baseline "$ROOT/tests/cli/gate/demo.json" \
        --budget "$ROOT/tests/cli/gate/demo.ini"
}

@test "the fixed demo keeps to its baseline and budget on PoCL" {
    use_pocl
    record trace -- "$PROGRAMS/demo" fixed
    gate
}

@test "the same baseline holds on another device, and the slow demo breaks it" {
    use_simulated_driver
    record_exactly trace -- "$PROGRAMS/demo" fixed
    gate
    cltap baseline trace -o - | diff - "$ROOT/tests/cli/gate/demo.json"
    record_exactly trace --force -- "$PROGRAMS/demo" slow
    run -1 gate
    says "Start at tests/programs/demo.c:$(line_of tests/programs/demo.c 'wasteful: small') in"
    says "+40 from clFinish at tests/programs/demo.c:$(line_of tests/programs/demo.c 'wasteful: block')"
}

@test "the CTest recipe in the manual passes a good commit and fails a bad one" {
    use_simulated_driver
    checkout project
    ! is_sanitized || export CFLAGS=-fsanitize=address,undefined
    record first -- ./app
    cltap baseline first -o cltap-baseline.json
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(app C)
add_executable(app src/pipeline.c)
target_link_libraries(app OpenCL)
END
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```cmake/,/^```$/{/^```/!p}' "$ROOT/docs/ci.md" >>CMakeLists.txt
    cmake -B ../out -DCMAKE_BUILD_TYPE=Debug
    cmake --build ../out
    run -0 ctest --test-dir ../out -R cltap-check
    says '0 tests failed out of 2'

    sed -i '/\* table /s/CL_FALSE/CL_TRUE/' src/pipeline.c
    cmake --build ../out --clean-first
    run ! ctest --test-dir ../out --output-on-failure
    says "Start at src/pipeline.c:$(line_of tests/cli/gate/pipeline.c '/* table */') in upload."
}
