#!/usr/bin/env bats

source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    in_checkout deb PACKAGE_DIR="$BATS_FILE_TMPDIR"
}

setup() {
    isolate
    DEB=$(echo "$BATS_FILE_TMPDIR"/cltap_*.deb)
}

@test "lintian has no error or warning for the package" {
    lintian --fail-on error,warning "$DEB"
}

@test "the package depends on what it links, and on no OpenCL driver or loader" {
    run -0 dpkg-deb --field "$DEB" Depends
    for library in libc6 libjansson libinih libdw libarchive libsqlite3; do
        [[ $output == *"$library"* ]]
    done
    [[ $output != *opencl* ]]
    [[ "cltap $(dpkg-deb --field "$DEB" Version)" == "$("$BUILD/cltap" --version)" ]]
}

# Into a root of its own, whose database knows this system's packages: dependencies are checked.
@test "dpkg installs the package, which does the main job, and removes it whole" {
    mkdir -p root database/{info,updates}
    awk -v RS= -v ORS='\n\n' '!/^Package: cltap\n/' /var/lib/dpkg/status >database/status
    dpkg=(env PATH="$PATH:/usr/sbin:/sbin" dpkg --force-not-root --no-triggers --log=dpkg.log
        --instdir="$PWD/root" --admindir="$PWD/database")
    "${dpkg[@]}" --install "$DEB" 2>&1 | grep -v 'files list file for package'
    "${dpkg[@]}" --status cltap | grep -x 'Status: install ok installed'
    expect_main_job "$PWD/root/usr"
    for page in root/usr/share/doc/cltap/{.,docs}/*.md; do
        sed -nE 's/.*\]\(([^):#]+)[#)].*/\1/p' "$page" | (cd "${page%/*}" && xargs -r ls >/dev/null)
    done
    "${dpkg[@]}" --purge cltap 2>/dev/null
    [[ -z $(find root -type f) ]]
}
