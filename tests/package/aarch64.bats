#!/usr/bin/env bats
# The cross build, under emulation. docs/install.md lists the packages that it needs.

source "$BATS_TEST_DIRNAME/common.bash"

@test "the aarch64 tarball records and reports under qemu" {
    command -v qemu-aarch64 >/dev/null && [[ -e /usr/lib/aarch64-linux-gnu/libOpenCL.so ]] ||
        skip 'qemu-user and the arm64 libraries are not installed'
    isolate
    local tools=$BUILD_IN_CHECKOUT/aarch64
    local make=(in_checkout -j2 BUILD="$tools" CC=aarch64-linux-gnu-gcc EMULATOR=qemu-aarch64 WERROR=1)
    read -ra goals < <(tools_in "$tools")
    "${make[@]}" dist "${goals[@]}" PACKAGE_DIR="$PWD"
    tar xzf cltap-*-linux-aarch64.tar.gz --one-top-level=unpacked --strip-components=1
    expect_job_through "$BUILD/aarch64" qemu-aarch64
}
