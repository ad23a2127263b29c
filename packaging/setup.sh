#!/bin/sh
# Installs the system packages that are missing for one level of work: setup.sh [LEVEL]
# The levels are the first column of the table. No other script installs system packages.
set -eu

level=${1:-build}

# Each line: the level that needs it, how to find it, and its package for apt, dnf, pacman and brew.
# A dash means that the system has no such package or needs none.
requirements() {
    cat <<'TABLE'
build   program:cc                 gcc                  gcc               gcc             -
build   header:stdio.h             libc6-dev            glibc-devel       glibc           -
build   program:make               make                 make              make            make
build   program:pkg-config         pkg-config           pkgconf           pkgconf         pkgconf
build   program:bwrap              bubblewrap           bubblewrap        bubblewrap      -
build   system:git                 git                  git               git             -
build   trust:ca-certificates      ca-certificates      -                 -               -
build   library:jansson            libjansson-dev       jansson-devel     jansson         jansson
build   library:libmd              libmd-dev            libmd-devel       libmd           -
build   library:libseccomp         libseccomp-dev       libseccomp-devel  libseccomp      -
build   library:ncursesw           libncurses-dev       ncurses-devel     ncurses         ncurses
build   library:libedit            libedit-dev          libedit-devel     libedit         libedit
build   library:libcurl            libcurl4-openssl-dev libcurl-devel     curl            curl
build   library:libgit2            libgit2-dev          libgit2-devel     libgit2         libgit2
build   library:libpcre2-8         libpcre2-dev         pcre2-devel       pcre2           pcre2
build   library:libarchive         libarchive-dev       libarchive-devel  libarchive      libarchive
build   library:sqlite3            libsqlite3-dev       sqlite-devel      sqlite          sqlite
build   library:libzstd            libzstd-dev          libzstd-devel     zstd            zstd
build   library:yaml-0.1           libyaml-dev          libyaml-devel     libyaml         libyaml
build   library:libcmark           libcmark-dev         cmark-devel       cmark           cmark
build   library:gumbo              libgumbo-dev         gumbo-parser-devel gumbo-parser   gumbo-parser
test    library:cmocka             libcmocka-dev        libcmocka-devel   cmocka          cmocka
test    system:curl                curl                 curl              curl            -
test    system:openssl             openssl              openssl           openssl         -
test    system:tmux                tmux                 tmux              tmux            -
test    system:git-lfs             git-lfs              git-lfs           git-lfs         -
test    system:python3             python3              python3           python          -
test    system:cmp                 diffutils            diffutils         diffutils       -
test    system:setpriv             util-linux           util-linux        util-linux      -
test    system:ssh                 openssh-client       openssh-clients   openssh         -
test    system:gpg                 gnupg                gnupg2            gnupg           -
test    system:pinentry-curses     pinentry-curses      pinentry          pinentry        -
test    file:/usr/sbin/sshd        openssh-server       openssh-server    openssh         -
test    system:ps                  procps               procps-ng         procps-ng       -
deb     program:dpkg-source        dpkg-dev             -                 -               -
lint    program:clang-format       clang-format         clang-tools-extra clang           clang-format
lint    program:clang-tidy         clang-tidy           clang-tools-extra clang           llvm
lint    program:shellcheck         shellcheck           ShellCheck        shellcheck      shellcheck
lint    module:ensurepip           python3-venv         python3           python          python
fuzz    program:clang              clang                clang             clang           -
fuzz    runtime:libfuzzer          libclang-rt-dev      compiler-rt       compiler-rt     -
fuzz    program:llvm-symbolizer    llvm                 llvm              llvm            llvm
microvm program:busybox            busybox-static       busybox           busybox         -
microvm program:npm                npm                  npm               npm             -
microvm program:dash               dash                 dash              dash            -
qemu    program:qemu-system-x86_64 qemu-system-x86      qemu-system-x86   qemu-system-x86 -
qemu    program:mke2fs             e2fsprogs            e2fsprogs         e2fsprogs       -
TABLE
}

is_needed() {
    case $level:$1 in
    *:build | "$1:$1" | lint:test | microvm:test) return 0 ;;
    *) return 1 ;;
    esac
}

has_libfuzzer() (
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fsanitize=fuzzer,address,undefined -x c -o "$scratch/probe" -
)

is_present() {
    name=${1#*:}
    case $1 in
    program:*) command -v "$name" ;;
    # The tests run with PATH=/usr/bin:/bin.
    system:*) PATH=/usr/bin:/bin command -v "$name" ;;
    file:*) test -x "$name" ;;
    # Debian's libcurl only recommends them, and without them every https endpoint fails.
    trust:*) test -s "/etc/ssl/certs/$name.crt" ;;
    header:*) echo "#include <$name>" | cc -E - ;;
    library:*) pkg-config --exists "$name" ;;
    module:*) python3 -c "import $name" ;;
    runtime:libfuzzer) has_libfuzzer ;;
    esac >/dev/null 2>&1
}

# Termux has apt, but its own package names, no root, and no use for bubblewrap or libseccomp.
if [ -n "${TERMUX_VERSION:-}" ]; then
    pkg-config --exists jansson libmd ncursesw libedit libcurl libgit2 libpcre2-8 libarchive sqlite3 libzstd yaml-0.1 libcmark gumbo 2>/dev/null && exit 0
    echo "Run: pkg install clang make pkg-config libjansson libmd ncurses libedit libcurl libgit2 pcre2 libarchive libsqlite zstd libyaml cmark gumbo-parser" >&2
    exit 1
fi

missing_packages() {
    requirements | while read -r needed_by thing apt dnf pacman brew; do
        if ! is_needed "$needed_by" || is_present "$thing"; then
            continue
        fi
        case $manager in
        apt-get) echo "$apt" ;;
        dnf) echo "$dnf" ;;
        pacman) echo "$pacman" ;;
        brew) echo "$brew" ;;
        *) echo "${thing#*:}" ;;
        esac
    done | grep -vx -- - | sort -u || true
}

run() {
    if [ "$(id -u)" -ne 0 ] && [ "$manager" != brew ]; then
        if ! command -v sudo >/dev/null 2>&1; then
            echo "There is no sudo here. Run this as root: $*" >&2
            return 1
        fi
        set -- sudo "$@"
    fi
    echo "+ $*"
    "$@"
}

levels=$(requirements | cut -d ' ' -f 1 | uniq)
if ! echo "$levels" | grep -qxF -- "$level"; then
    echo "usage: $0 [$(echo "$levels" | paste -sd '|' -)]" >&2
    exit 2
fi

manager=none
for candidate in brew pacman dnf apt-get; do
    if command -v "$candidate" >/dev/null 2>&1; then manager=$candidate; fi
done

if [ "$manager" = brew ]; then
    PKG_CONFIG_PATH=$("$(dirname "$0")/keg-path.sh")
    export PKG_CONFIG_PATH
fi

# shellcheck disable=SC2046 # One word for each package.
set -- $(missing_packages)
[ $# -gt 0 ] || exit 0

case $manager in
apt-get)
    run apt-get update || echo "Going on with the package lists that are here." >&2
    run env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
    ;;
dnf) run dnf install -y "$@" ;;
pacman)
    # Only where there are no lists at all, since new lists without an upgrade can break a system.
    [ -e /var/lib/pacman/sync/core.db ] || run pacman -Sy
    run pacman -S --needed --noconfirm "$@"
    ;;
brew) run brew install "$@" ;;
*)
    echo "Found none of apt, dnf, pacman and brew. Install these, with their headers: $*" >&2
    exit 1
    ;;
esac
