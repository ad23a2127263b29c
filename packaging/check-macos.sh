#!/bin/sh
# Compiles sources for aarch64-macos with zig, for `make check-macos`:
#   check-macos.sh DIRECTORY 'INCLUDE FLAGS' 'WARNINGS' SOURCE... -- TEST-SOURCE...
set -eu

out=$1
includes=$2
warnings=$3
shift 3
zig=${ZIG:-zig}
if ! command -v "$zig" >/dev/null; then
    echo "There is no zig. Install it with: micromamba create -p DIR -c conda-forge zig" >&2
    echo "Then run: make check-macos ZIG=DIR/bin/zig" >&2
    exit 1
fi

# Only the libraries' own headers are taken from this system, so that none of its C library's is.
mkdir -p "$out/include"
for header in archive.h archive_entry.h sqlite3.h zstd.h zstd_errors.h \
    jansson.h jansson_config.h histedit.h pcre2.h git2.h git2/common.h curl/curl.h \
    curses.h ncurses_dll.h unctrl.h cmocka.h gumbo.h tag_enum.h yaml.h \
    cmark.h cmark_export.h cmark_version.h; do
    # shellcheck disable=SC2086 # Several flags.
    path=$(echo "#include <$header>" | ${CC:-cc} $includes -DPCRE2_CODE_UNIT_WIDTH=8 -M -x c - |
        tr ' ' '\n' | grep "/$header\$" | head -n 1)
    case $header in */*) path=${path%/*} ;; esac
    ln -sfn "$path" "$out/include/${path##*/}"
done

count=0
failed=0
for source; do
    if [ "$source" = -- ]; then
        warnings='-Wall -Wextra'
        continue
    fi
    # shellcheck disable=SC2086 # Several flags.
    "$zig" cc -target aarch64-macos -std=c11 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -I. \
        -isystem "$out/include" $warnings -Werror -c -o "$out/object.o" "$source" || failed=$((failed + 1))
    count=$((count + 1))
done
echo "$count sources compiled for aarch64-macos, $failed failed"
[ "$failed" -eq 0 ]
