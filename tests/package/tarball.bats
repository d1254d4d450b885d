#!/usr/bin/env bats
# With SYSROOT set, as for `make dist`, the tarball is built for that glibc and also run on it.

source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    in_checkout -j2 dist PACKAGE_DIR="$BATS_FILE_TMPDIR"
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
    readelf -d unpacked/bin/cltap unpacked/lib/cltap/libcltap.so | grep NEEDED >needed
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
