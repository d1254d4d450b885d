load common

setup() {
    isolate
    use_simulated_driver
    export SIM_MEMORY_BYTES=$((32 << 20))
    CACHE=$XDG_CACHE_HOME/cltap/calibration.json
}

calibrate() {
    on_virtual_clock cltap calibrate "$@"
}

# expect_near FILTER TRUTH: the first device's value is within 2% of it.
expect_near() {
    expect_json c.json ".devices[0] | ($1) / ($2) - 1 | fabs < 0.02"
}

@test "calibrate finds the simulated driver's true costs" {
    SIM_PINNED_GBPS=12 SIM_PAGEABLE_GBPS=3 SIM_COPY_GBPS=100 SIM_LATENCY_NS=20000 \
        SIM_PROFILING_NS=5000 SIM_PIN_GBPS=2 run -0 calibrate -o c.json
    [[ $output == *'Simulated GPU, driver 1.0'*'write_pinned'*'27.7 us'*'11.1 GB/s'*'4 MiB'* ]]
    local size=$((4 << 20)) latency=27700 way
    expect_json c.json '[.devices[0].curves[] | .[0].bytes, .[-1].bytes] | unique == [4, 4194304]'
    for way in write read; do
        expect_near ".curves.${way}_pageable[0].ns" $latency
        expect_near ".curves.${way}_pageable[-1].ns" "$latency + $size / 3"
        expect_near ".curves.${way}_pinned[-1].ns" "$latency + $size / 12"
        expect_near ".plain.$way.waited_ns" $latency
        expect_near ".flagged.$way.waited_ns" "$latency + 5000"
        expect_near ".profiled.$way.waited_ns" "$latency + 5000"
        expect_near ".profiled.$way.streamed_ns" 8000
        expect_near ".plain.$way.enqueue_ns" 3000
    done
    expect_near '.curves.copy[-1].ns' "33000 + $size / 100"
    expect_near '.curves.map_pageable[-1].ns' "$latency + 27000 + $size / 3"
    expect_near '.curves.map_pinned[-1].ns' "$latency + 27000 + $size / 12"
    expect_near .plain.kernel.waited_ns 29000
    expect_near .plain.copy.streamed_ns 7600
    expect_near .pin_ns_per_mib '1048576 / 2 + (5000 + 27000) / 4'
}

@test "calibrate finds what fills, new pages, invalidating maps and not blocking cost" {
    SIM_MEMORY_BYTES=$((512 << 20)) SIM_COPY_GBPS=100 SIM_UNBLOCKED_READ_NS=40000 run -0 calibrate -o c.json
    [[ $output == *'Not blocking in'*'4 B'*'4 MiB'*'read_pageable'*' +2'?.?' us'* ]]
    local size=$((64 << 20))
    expect_near '.extras.fill[-1].ns' "21000 + $size / 100"
    expect_near '.extras.read_new_pages[-1].ns' "$size / 1.3"
    size=$((8 << 20))
    expect_near '.extras.map_write_pageable[-1].ns' "28400 + 2 * $size / 6"
    expect_near '.extras.map_invalidate_pageable[-1].ns' "27700 + $size / 6"
    expect_near '.extras.map_write_pinned[-1].ns' "28400 + 2 * $size / 49"
    expect_near '.extras.map_invalidate_pinned[-1].ns' "27700 + $size / 49"
    # Without the wait, the next command's latency and the wake are hidden.
    expect_near '.extras.unblock_write_pinned[0].ns' -12700
    expect_near '.extras.unblock_write_pageable[0].ns' -12700
    expect_near '.extras.unblock_read_pinned[0].ns' -13200
    expect_near '.extras.unblock_read_pageable[0].ns' '40000 - 13200'
}

@test "a driver that needs no loader is found by its usual name, or named" {
    mkdir vendors
    export OCL_ICD_VENDORS=$PWD/vendors
    LD_LIBRARY_PATH=$BUILD/tests/driver/standalone calibrate -o c.json
    expect_near .plain.write.waited_ns 15700
    cp "$BUILD/tests/driver/standalone/libmali.so" libother.so
    SIM_LATENCY_NS=20000 calibrate --library ./libother.so -o c.json
    expect_near .plain.write.waited_ns 27700
    run -2 calibrate --library libm.so.6 -o c.json
    [[ $output == *'libm.so.6 lacks clGetPlatformIDs'* ]]
}

@test "on slow devices the curves end early, to keep within the time" {
    SIM_DEVICES=3 SIM_PINNED_GBPS=0.01 SIM_PAGEABLE_GBPS=0.01 calibrate -o c.json
    expect_json c.json '[.devices[].curves.write_pinned[-1].bytes]
        | length == 3 and min >= 262144 and max < 4194304'
}

@test "the cache keeps other devices, and replaces one that is measured again" {
    calibrate
    SIM_DRIVER_VERSION=2.0 calibrate
    SIM_LATENCY_NS=50000 run -0 calibrate
    [[ $output == *"Saved in $CACHE."* ]]
    expect_json "$CACHE" '[.devices[] | .driver_version, .plain.write.waited_ns > 50000]
        == ["1.0", true, "2.0", false]'
}

@test "a damaged cache is named and replaced" {
    mkdir -p "${CACHE%/*}" && echo '{"kind": "cltap-cal' >"$CACHE"
    run -0 calibrate
    [[ $output == *"$CACHE: it is not JSON"*'making a new one'* ]]
    expect_json "$CACHE" '.devices | length == 1'
}

@test "--device chooses by name, and -o - prints the file alone" {
    SIM_DEVICES=2 calibrate --device 'gpu #2' -o - >c.json
    expect_json c.json '[.devices[].name] == ["Simulated GPU #2"]'
    run -2 calibrate --device Radeon
    [[ $output == *"no device has 'Radeon' in its name"* ]]
}

@test "a device's name stays text" {
    SIM_DEVICE_NAME=$'Odd\e[2J\xff' run -0 calibrate -o c.json
    [[ $output == 'Odd\x1b[2J\xff, driver'* ]]
}

@test "a driver that fails is named, and the older file is kept" {
    echo older >c.json
    SIM_FAULT=crash run -2 calibrate -o c.json
    [[ $output == *'cannot measure Simulated GPU: its driver '@(crashed|ended)* ]]
    SIM_FAULT=refuse run -2 calibrate -o c.json
    [[ $output == *'answered clCreateContext with error -2, CL_DEVICE_NOT_AVAILABLE'* ]]
    SIM_FAULT=hang run -2 calibrate -o c.json --timeout 300ms
    [[ $output == *'gave no answer for 300 ms'* ]]
    SIM_FAULT=load run -2 calibrate -o c.json
    [[ $output == *'cannot start OpenCL: '@(crashed|ended)* ]]
    SIM_DEVICES=0 run -2 calibrate -o c.json
    [[ $output == *'no OpenCL device'* ]]
    [[ $(echo c.json*) == c.json && $(<c.json) == older ]]
}

@test "a driver that calls exit has failed, even with status 0" {
    echo 'void exit(int); __attribute__((constructor)) static void quit(void) { exit(0); }' >quits.c
    cc -shared -fPIC quits.c -o libquits.so
    run -2 calibrate -o c.json --library "$PWD/libquits.so"
    [[ $output == *'cannot start OpenCL: ended the process with status 0'* ]]
}

@test "a calibration that is interrupted leaves no file" {
    SIM_FAULT=hang run -124 timeout 1 cltap calibrate -o c.json
    run -1 compgen -G 'c.json*'
}

@test "bad usage is refused before anything is measured" {
    export SIM_FAULT=load
    run -2 calibrate -o missing/c.json
    [[ $output == *'cannot write missing/c.json'* ]]
    run -2 calibrate c.json
    [[ $output == *'name the output with -o'* ]]
    run -2 calibrate --timeout 30
    [[ $output == *'give a unit'* ]]
    run -2 env -u HOME -u XDG_CACHE_HOME cltap calibrate
    [[ $output == *'HOME is not set'* ]]
    OPENCL_LAYERS=$LIBRARY run -2 calibrate
    [[ $output == *'take it out of OPENCL_LAYERS'* ]]
}

@test "a terminal, and nothing else, gets a progress line" {
    export SIM_BUILD_NS=1.5e9 SIM_MEMORY_BYTES=1
    cltap calibrate -o plain.json 2>errors &
    run -0 script -qec 'cltap calibrate -o c.json' /dev/null
    wait $!
    [[ $output == *$'\rMeasuring Simulated GPU: '*%* && ! -s errors ]]
}
