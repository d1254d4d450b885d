#!/usr/bin/env bats

source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    isolate
}

# The other builds use gcc. Not optimising keeps this one short.
@test "a git clone builds with clang and the user's flags, installs, and can be moved" {
    [[ -e $ROOT/.git ]] || skip 'this is not a git checkout'
    git clone -q "file://$ROOT" clone
    make -s -j2 -C clone install BUILD=build WERROR=1 PREFIX="$PWD/first place" CC=clang CFLAGS=-O0 \
        LDFLAGS=-Wl,-z,now
    rm -rf clone
    mv 'first place' moved
    for file in moved/bin/cltap moved/lib/cltap/libcltap.so; do
        readelf -p .comment "$file" | grep clang
        readelf -d "$file" | grep NOW
        readelf -S "$file" | grep -c debug_info | grep -x 0
    done
    expect_main_job "$PWD/moved"
}

@test "install stays inside DESTDIR, and uninstall removes its files and no others" {
    mkdir -p 'stage area/opt/tools/bin'
    touch 'stage area/opt/tools/bin/other'
    in_checkout install DESTDIR="$PWD/stage area" PREFIX=/opt/tools
    (cd 'stage area/opt/tools' && ls bin/cltap lib/cltap/libcltap.so share/man/man1/cltap.1 \
        share/bash-completion/completions/cltap share/zsh/site-functions/_cltap share/doc/cltap/LICENSE)
    in_checkout uninstall DESTDIR="$PWD/stage area" PREFIX=/opt/tools
    [[ $(find 'stage area' -type f -o -name '*cltap*') == 'stage area/opt/tools/bin/other' ]]
}
