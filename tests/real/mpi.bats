#!/usr/bin/env bats

source "$BATS_TEST_DIRNAME/common.bash"

# Rank R of three takes 10 * (R + 1) steps, on this host alone.
setup() {
    needs mpirun.openmpi openmpi-bin
    needs /usr/lib/python3/dist-packages/pyopencl python3-pyopencl
    isolate_on_pocl
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    MPIRUN=(mpirun.openmpi --host localhost:3 --oversubscribe --bind-to none -n 3
        --mca plm isolated --mca oob_tcp_if_include lo)
    # shellcheck disable=SC2016 # each rank's shell expands it
    RANK=(sh -c 'exec "$@" $((10 * (OMPI_COMM_WORLD_RANK + 1)))' rank
        /usr/bin/python3 "$ROOT/tests/real/diffusion.py")
}

expect_merged_ranks() {
    # mpirun may be there too, with no rank: it lists the devices.
    expect_report "$1" '.complete and ([.processes[].rank | numbers] | sort) == [0, 1, 2]'
    expect_json report.json "[.processes[].host] | unique == [\"$(uname -n)\"]"
    expect_json report.json '.kernels | map([.name, .launches]) == [["diffuse", 60]]'
    expect_json report.json '.functions.clEnqueueReadBuffer.calls == 60 * 16 + 3'
}

@test "cltap run around mpirun merges the ranks, whose results are unchanged" {
    "${MPIRUN[@]}" "${RANK[@]}" | sort >bare.out
    record trace -- "${MPIRUN[@]}" "${RANK[@]}" | sort >recorded.out
    [[ $(wc -l <bare.out) == 3 ]]
    diff bare.out recorded.out
    expect_merged_ranks trace
    cltap report trace | grep -i rank
}

@test "ranks that mpirun preloads record into one folder" {
    "${MPIRUN[@]}" -x LD_PRELOAD="$LIBRARY" -x CLTAP_OUTPUT="$PWD/trace" "${RANK[@]}"
    expect_merged_ranks trace
}
