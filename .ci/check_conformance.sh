#!/usr/bin/env bash
# Runs every conformance case, and those of the boundary on landlock too:
# check_conformance.sh CONFORMANCE BUILD
set -euo pipefail

conformance=$1
build=$2
groups=(holds works leftovers git_inside keeps)
# As root, these go to an ordinary user, who repeats the first group too.
other_groups=(models daily setups)
work=$(mktemp -d)
scenes=
trap 'wait; rm -rf "$work" "$scenes"' EXIT

as_ordinary_user() {
    make -s install BUILD="$build" PREFIX="$work/dgc"
    cp -r "$conformance" "$work/conformance"
    chmod -R a+rX,u+w "$work"
    chown 65534 "$scenes"
    cd /
    setpriv --reuid=65534 --regid=65534 --clear-groups \
        /usr/bin/python3 "$work/conformance/run.py" "$work/dgc/bin/dgc" --base "$scenes" \
        --group "${groups[0]}" "${other_groups[@]}"
}

# The cases wait for much of their time, so the two users run side by side.
second=
if ((EUID == 0)); then
    scenes=$(mktemp -d -p /srv)
    as_ordinary_user >"$work/log" 2>&1 &
    second=$!
else
    groups+=("${other_groups[@]}")
fi

echo "== conformance"
python3 "$conformance/run.py" "$build/dgc" --group "${groups[@]}"
"$(dirname "$0")/check_landlock.sh" "$conformance" "$build"

if [[ -n $second ]]; then
    echo "== conformance as an ordinary user"
    status=0
    wait "$second" || status=$?
    cat "$work/log"
    exit "$status"
fi
