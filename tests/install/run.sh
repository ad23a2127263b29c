#!/bin/sh
# Runs each part of user.sh in a fresh copy of a minimal Debian: run.sh CACHE ARCHIVE [PART...]
set -eu
umask 022

cache=$1
archive=$2
shift 2
[ $# -gt 0 ] || set -- readme deb clone
here=$(cd "$(dirname "$0")" && pwd)
suite=${DEBIAN_SUITE:-bookworm}
minimal=$cache/debian-$suite

fail() {
    echo "test-install: $1" >&2
    exit 1
}

bootstrap() {
    command -v debootstrap >/dev/null || fail "install debootstrap first"
    # shellcheck disable=SC2016 # apt's own syntax.
    mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
    [ -n "$mirror" ] || fail "apt knows no mirror of Debian; run apt-get update, or set DEBIAN_MIRROR"
    rm -rf --one-file-system "$minimal.part"
    unshare --mount debootstrap --variant=minbase "$suite" "$minimal.part" "$mirror"
    mv "$minimal.part" "$minimal"
}

# enter TREE COMMAND...: the namespaces take every mount and process with them when it ends.
enter() {
    unshare --mount --pid --fork --kill-child "$here/enter.sh" "$@"
}

# new_system TREE: what Debian's installer leaves, a user who may use sudo, and what the test brings.
new_system() {
    cp -a "$minimal" "$1"
    cp /etc/resolv.conf "$1/etc/"
    echo "127.0.0.1 localhost $(uname -n)" >"$1/etc/hosts"
    apt-config dump | grep -E '^Acquire::(Check-|https?::Proxy)' >"$1/etc/apt/apt.conf.d/host" || true
    enter "$1" sh -ec 'apt-get update; apt-get install -y sudo; useradd -m -s /bin/bash user'
    echo 'user ALL=(ALL) NOPASSWD: ALL' >"$1/etc/sudoers.d/user"
    cp -R "$work/given" "$1/opt/given"
}

# play PART
play() {
    tree=$work/$1
    new_system "$tree"
    enter "$tree" runuser -u user -- env MODEL_URL="$model_url" MAKEFLAGS="-j$(nproc)" \
        DGC_TEST_TIMEOUT="${DGC_TEST_TIMEOUT:-120}" sh -eux /opt/given/user.sh "$1"
}

check() {
    if [ "$1" = deb ]; then
        # Built elsewhere, so that no package of the build hides a missing dependency.
        play package
        cp "$work"/package/home/user/dgc-*/build/dgc_*.deb "$work/given/dgc.deb"
    fi
    play "$1"
}

[ "$(id -u)" -eq 0 ] || fail "it needs root"
mkdir -p "$cache"
[ -d "$minimal" ] || bootstrap

work=$(mktemp -d "$cache/work-XXXXXX")
python3 "$here/model.py" >"$work/url" &
model=$!
trap 'kill "$model" || true; rm -rf --one-file-system "$work"' EXIT
trap 'exit 130' INT TERM
until model_url=$(grep . "$work/url"); do
    kill -0 "$model"
    sleep 0.1
done

mkdir "$work/given"
cp "$here/user.sh" "$work/given/"
cp "$archive" "$work/given/dgc.tar.gz"
git clone -q --bare --no-local "$here/../.." "$work/given/dgc.git"

failed=0
for part; do
    # In the background, since as the condition of an `if` it would run without `set -e`.
    check "$part" >"$cache/$part.log" 2>&1 </dev/null &
    if wait $!; then
        echo "ok    $part"
    else
        echo "FAIL  $part; the whole log is $cache/$part.log"
        tail -n 40 "$cache/$part.log"
        failed=$((failed + 1))
    fi
done
echo "$(($# - failed)) passed, $failed failed"
[ "$failed" -eq 0 ]
