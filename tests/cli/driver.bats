load common

setup() {
    isolate
    use_simulated_driver
}

on_virtual_clock() {
    LD_PRELOAD=$BUILD/tests/driver/libsimclock.so ASAN_OPTIONS=verify_asan_link_order=0 "$@"
}

span_of() {
    on_virtual_clock "$PROGRAMS/$1" "$2" | sed -n 's/^span_ns=//p'
}

@test "the simulated driver has the costs that its manual states" {
    on_virtual_clock "$BUILD/tests/driver/truth"
}

@test "a program takes the same time on every run" {
    local first
    first=$(span_of demo slow)
    ((first > 0 && first == $(span_of demo slow)))
}
