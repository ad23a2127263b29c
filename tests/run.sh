#!/bin/sh
# Runs test programs against an installed copy of dgc: tests/run.sh BUILD PROGRAM...
# As root it runs them a second time as an ordinary user, since the two meet different kernels.
# With DGC_TEST_ONCE, each program runs only as whichever of the two is free first.
set -eu

build=$1
shift

# Not /tmp or /var/tmp: the sandbox replaces those whole, so a file there is hidden whatever the plan.
if [ -w /srv ]; then parent=/srv; else parent=$(cd "$build" && pwd); fi
work=$(mktemp -d "$parent/dgc-tests-XXXXXX")
trap 'chmod -R u+rwX "$work"; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
chmod 755 "$work"
mkdir -m 1777 "$work/scenes"
mkdir -m 755 "$work/tests" "$work/logs"
(umask 022 && MAKEFLAGS='' make -s install BUILD="$build" DESTDIR="$work" PREFIX=/usr)
for program; do
    install -m 755 "$program" "$work/tests/$(echo "${program#"$build"/tests/}" | tr / -)"
done
[ ! -d "$build/tests/rigs" ] || install -m 755 "$build"/tests/rigs/*.so "$work"
export DGC_TEST_RIGS="$work" DGC_PROGRAM="$work/usr/bin/dgc" DGC_TEST_BASE="$work/scenes"

# Runs each program that no other worker has taken, behind the command that follows the label.
run_free() {
    label=$1
    shift
    for program in "$work"/tests/*; do
        mkdir "$work/taken-${DGC_TEST_ONCE:-$label}-${program##*/}" 2>/dev/null || continue
        log="$work/logs/$label-${program##*/}"
        if (cd "$work" && "$@" "$program") >"$log" 2>&1; then
            echo "ok    $label ${program##*/}"
            grep '^SKIPPED' "$log" | sort -u || true
        else
            printf '%s\n' "FAIL  $label ${program##*/}
$(grep -v -e '^\[ RUN' -e '^\[       OK' "$log" || true)"
            echo "CRASHED OR FAILED" >>"$log"
        fi
    done
}

# Tests wait for much of their time, so each user has two workers.
run_all() {
    run_free "$@" &
    second=$!
    run_free "$@"
    wait "$second"
}

if [ "$(id -u)" -ne 0 ]; then
    run_all user env
elif setpriv --reuid=65534 --regid=65534 --clear-groups test -x "$DGC_PROGRAM" 2>/dev/null; then
    run_all user setpriv --reuid=65534 --regid=65534 --clear-groups &
    run_all root env &
    wait
else
    echo "SKIPPED: the run as an ordinary user, because setpriv cannot become one here"
    [ -z "${DGC_TEST_NO_SKIP:-}" ] || exit 1
    run_all root env
fi

count() {
    cat "$work"/logs/* | grep -c "$1" || true
}
passed=$(count '^\[       OK')
skipped=$(count '^SKIPPED')
failed=$(($(count '^\[ RUN') - passed - skipped))
broken=$(count '^CRASHED OR FAILED')
[ "$failed" -ge "$broken" ] || failed=$broken
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
