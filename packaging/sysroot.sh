#!/bin/bash
# sysroot.sh PROCESSOR FOLDER: prints the path of a glibc 2.28 to build against, which it installs
# from conda-forge in FOLDER. Where it cannot, it prints nothing, and says why on stderr.
set -euo pipefail

processor=$1 folder=$(realpath -m "$2")
sysroot=$folder/$processor-conda-linux-gnu/sysroot

go_without() {
    echo "dist: $1, so the tarball will need a glibc as new as this system's." \
        'For older systems, see "The tarball" in docs/install.md.' >&2
    exit
}

# From 2.38 on, glibc's headers rename strtol and its kin in all that is compiled with them.
read -r _ release < <(getconf GNU_LIBC_VERSION)
dpkg --compare-versions "$release" lt 2.38 ||
    go_without "this system's static libraries do not link with glibc 2.28"

if [[ ! -f $sysroot/usr/include/features.h ]]; then
    conda=$(type -P micromamba mamba conda | sed -n 1p) || true
    [[ $conda ]] || go_without 'there is no micromamba, mamba or conda to get glibc 2.28 with'
    echo "dist: putting conda-forge's glibc 2.28 in $folder" >&2
    "$conda" create -q -y -p "$folder" --override-channels -c conda-forge \
        "sysroot_linux-${processor/x86_64/64}=2.28" >&2 || go_without 'glibc 2.28 could not be had'
fi
echo "$sysroot"
