#!/bin/sh
# Runs the conformance cases on landlock, as the kernel is and as other hosts are. Only those that
# the table of backends lists as differences may fail: check_landlock.sh CONFORMANCE BUILD
set -eu

conformance=$1
build=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The arguments are a rig, the highest ABI, and one more case that may fail.
check() {
    echo "== conformance on landlock: $1, up to ABI $2"
    printf '#!/bin/sh\nLD_PRELOAD=%s LANDLOCK_ABI=%s exec %s "$@"\n' \
        "$build/tests/rigs/$1.so" "$2" "$build/dgc" >"$work/dgc"
    chmod +x "$work/dgc"
    python3 "$conformance/run.py" "$work/dgc" --backend landlock >"$work/log" || true
    grep '^conformance: ' "$work/log"
    ! grep '^FAIL' "$work/log" |
        grep -vE "^FAIL (chmod_outside|own_localhost_server|multiprocessing_pool|own_terminal|${3:-none}):"
}

check old_landlock 99
check no_namespaces 99
check old_landlock 6
check old_landlock 3 signal_host_process
