#!/bin/sh
# run.sh BUILD SECONDS NAME...: runs each target, and stops at the first finding.
set -eu

here=$(dirname "$0")
build=$1
seconds=$2
shift 2

for name; do
    mkdir -p "$build/corpus/$name" "$build/scratch"
    log=$build/$name.log
    if ! TMPDIR=$(cd "$build/scratch" && pwd -P) "$build/tests/fuzz/$name" \
        -max_total_time="$seconds" -max_len=4096 -timeout=20 -dict="$here/words/$name.dict" \
        -artifact_prefix="$build/$name-" "$build/corpus/$name" "$here/seeds/$name" >"$log" 2>&1; then
        grep -v '^#[0-9]*[[:space:]][[:space:]]*[A-Zp]' "$log" | tail -n 80
        echo "$name: failed. To see it again, give that input to $build/tests/fuzz/$name." >&2
        exit 1
    fi
    echo "$name: $(tail -n 1 "$log")"
done
