load analysis

@test "the simulated driver has the costs that its manual states" {
    on_virtual_clock "$BUILD/tests/driver/truth"
}

@test "a program takes the same time on every run" {
    local first
    first=$(span_of demo slow)
    ((first > 0 && first == $(span_of demo slow)))
}
