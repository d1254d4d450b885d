#!/usr/bin/env bats

source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    ! nm -u "$(cc -print-file-name=libdw.a)" | grep -q eu_tsearch ||
        nm "$(cc -print-file-name=libelf.a)" | grep -q 'T eu_tsearch' ||
        skip "this system's libdw.a is incomplete"
    # The tarball is stripped, so debug information would only slow its build.
    in_checkout -j2 dist CFLAGS=-O2 PACKAGE_DIR="$BATS_FILE_TMPDIR"
}

setup() {
    isolate
    tar xzf "$BATS_FILE_TMPDIR"/cltap-*.tar.gz
    mv cltap-*-linux-"$(uname -m)" unpacked
}

@test "the unpacked tarball does the main job" {
    expect_main_job "$PWD/unpacked"
}

@test "the tarball needs no library but glibc, and lends none of its own to a driver" {
    readelf -d unpacked/bin/cltap unpacked/lib/cltap/*.so | grep NEEDED >needed
    run -1 grep -Ev '\[(libc|libm|libdl|libpthread|ld-linux[-_a-z0-9]*)\.so' needed
    run -1 grep -E ' T ' <(nm -D unpacked/bin/cltap)
}

@test "the tarball carries the licence of all that it includes" {
    cd unpacked/share/doc/cltap
    cmp LICENSE "$ROOT/LICENSE"
    for library in jansson inih dw elf archive sqlite3 zstd bsd stdc++ xxhash uthash; do
        grep -i copyright licences/*"$library"*.txt >/dev/null
    done
    grep 'libdw-dev.txt: elfutils' licences/README
    grep -l 'GNU LESSER GENERAL PUBLIC LICENSE' licences/common-licenses/*
}

@test "the tarball's program loads this system's OpenCL" {
    use_simulated_driver
    unpacked/bin/cltap doctor | grep 'Simulated GPU'
    unpacked/bin/cltap calibrate -o calibration.json
    grep 'Simulated GPU' calibration.json
}

# The loader is conda-forge's, as this system's needs a newer glibc.
@test "on glibc 2.28, the library records and the program reports" {
    local processor old on_old_glibc
    processor=$(uname -m) old=$BUILD_IN_CHECKOUT/dist-$processor
    local sysroot=$BUILD/glibc-$processor/$processor-conda-linux-gnu/sysroot
    [[ -d $sysroot ]] && command -v micromamba >/dev/null ||
        skip 'glibc 2.28 and a loader for it come from micromamba'
    micromamba create -q -y -p "$PWD/loader" --override-channels -c conda-forge ocl-icd
    in_checkout -j2 on-sysroot SYSROOT="$sysroot" LDFLAGS="-L$PWD/loader/lib" \
        GOALS="$(tools_in "$old")"
    on_old_glibc=("$sysroot/lib64/ld-2.28.so" --library-path "$sysroot/lib64:$PWD/loader/lib")
    expect_job_through "$BUILD/dist-$processor" "${on_old_glibc[@]}"
}
