#!/usr/bin/env bats
# A call that lies in a binding comes with the way to the program's own line.

load common
load gate/checkout

setup() {
    isolate
    use_simulated_driver
    printf '[total]\ncommands = 0\n' >budget.ini
}

@test "in opencl.hpp, a report and a failed gate ask for --stacks" {
    checkout . '1i #line 1 "opencl.hpp"'
    record_exactly trace -- ./app
    run -0 cltap report trace
    says 'inside a binding (opencl.hpp). Record with --stacks'
    run -1 cltap check trace --budget budget.ini
    says 'inside a binding (opencl.hpp). Record with --stacks'
}

@test "in pyopencl, they say that --stacks will not help" {
    checkout .
    mkdir pyopencl
    mv app pyopencl/_cl.so
    record_exactly trace -- pyopencl/_cl.so
    run -0 cltap report trace
    says 'no Python frames'
    [[ $output != *'Record with'* ]]
    run -1 cltap check trace --budget budget.ini
    says 'no Python frames'
}

@test "in the program's own code, neither is said" {
    checkout .
    record trace -- ./app
    run -1 cltap check trace --budget budget.ini
    [[ $output != *--stacks* ]]
}
