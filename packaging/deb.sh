#!/bin/sh
# Packs the files in STAGE/debian/dgc into a package beside STAGE: deb.sh STAGE VERSION
set -eu
umask 022

version=$2
maintainer=$("$(dirname "$0")/maintainer.sh")
# The time of the last commit where there is one, so that the same source gives the same package.
: "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct 2>/dev/null || date +%s)}"
export SOURCE_DATE_EPOCH
cd "$1"
root=debian/dgc
doc=$root/usr/share/doc/dgc
set -- "$root"/usr/bin/* "$root"/usr/libexec/dgc/*

strip --remove-section=.comment --remove-section=.note "$@"
mv "$doc/LICENSE" "$doc/copyright"
# libmd's SHA-256 is linked in statically, and its licence asks that its notice goes along.
{
    printf '\nThe programs contain SHA-256 from libmd, under these terms:\n\n'
    sed -n '/^ src\/sha2\.c$/,/^$/p' /usr/share/doc/libmd-dev/copyright | grep .
    printf '\ndgc-supervisor contains the GNU C Library: see /usr/share/common-licenses/LGPL-2.1.\n'
} >>"$doc/copyright"
cat >"$doc/changelog" <<END
dgc ($version) unstable; urgency=medium

  * Package version $version.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
END
gzip -9n "$doc/changelog" "$root"/usr/share/man/man1/*.1

# dpkg-shlibdeps wants to be in a source package.
mkdir "$root/DEBIAN"
printf 'Source: dgc\n\nPackage: dgc\nArchitecture: any\n' >debian/control
libraries=$(dpkg-shlibdeps -O "$@")

# git is for reviews and sub-agents, ca-certificates for https, and python3 for the python tool.
cat >"$root/DEBIAN/control" <<END
Package: dgc
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, bubblewrap (>= 0.6), ca-certificates, git
Static-Built-Using: $(dpkg-query -W -f '${source:Package} (= ${source:Version})' libmd-dev)
Built-Using: $(dpkg-query -W -f '${source:Package} (= ${source:Version})' libc6-dev)
Suggests: python3
Section: devel
Priority: optional
Description: terminal coding agent that runs commands in a sandbox
 dgc works with hosted and local models. The commands and hooks that it
 runs can change the project and nothing else, cannot see the user's home, and
 have no network until the user allows it.
END
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" ..
