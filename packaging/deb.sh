#!/bin/bash
# deb.sh STAGE VERSION OUTPUT: makes a .deb of the tree installed in STAGE/debian/cltap.
set -euo pipefail
umask 022

stage=$1 version=$2 output=$(realpath -m "$3")
packaging=$(realpath "$(dirname "$0")")
maintainer="${DEBFULLNAME:-The cltap authors} <${DEBEMAIL:-cltap@example.org}>"
tree=debian/cltap docs=debian/cltap/usr/share/doc/cltap
cd "$stage"

strip --strip-unneeded -R .comment "$tree/usr/bin/cltap" "$tree"/usr/lib/cltap/*.so
mv "$docs/LICENSE" "$docs/copyright"
sed -i 's/](LICENSE)/](copyright)/' "$docs/README.md"
cat >debian/changelog <<EOF
cltap ($version) unstable; urgency=medium

  * Package cltap $version.

 -- $maintainer  $(date -Ru -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")
EOF
gzip -9n <debian/changelog >"$docs/changelog.gz"
gzip -9n "$tree/usr/share/man/man1/cltap.1"
sed "s/@MAINTAINER@/$maintainer/" "$packaging/control" >debian/control

mkdir -p "$tree/DEBIAN" "$output"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-shlibdeps "$tree/usr/bin/cltap" "$tree"/usr/lib/cltap/*.so
dpkg-gencontrol -P"$tree"
dpkg-deb --root-owner-group --build "$tree" "$output"
rm -rf "$stage"
