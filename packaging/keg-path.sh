#!/bin/sh
# Prints PKG_CONFIG_PATH, followed by the libraries that Homebrew keeps out of the usual places
# because macOS has older ones.
set -eu

path=${PKG_CONFIG_PATH:-}
if prefix=$(brew --prefix 2>/dev/null); then
    for keg in ncurses libedit curl libarchive sqlite; do
        path=${path:+$path:}$prefix/opt/$keg/lib/pkgconfig
    done
fi
printf '%s\n' "$path"
