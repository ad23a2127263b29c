#!/bin/sh
# Loads the image into a scratch home of msb's, and runs the test program that lies beside this.
set -eu

bench=$(dirname "$0")
# Short, since msb keeps sockets below it.
MSB_HOME=$(mktemp -d /tmp/msb-XXXXXX)
trap 'rm -rf "$MSB_HOME"' EXIT
export MSB_HOME MSB_BACKEND=local DGC_TEST_MSB="$bench/msb/bin/msb" DGC_PROGRAM="$bench/dgc"
export DGC_TEST_TIMEOUT=400
"$DGC_TEST_MSB" --version
"$DGC_TEST_MSB" load -q -i "$bench/image.tar"
status=0
while read -r pattern; do
    "$bench/program" "$pattern" </dev/null || status=1
done <"$bench/pattern"
exit "$status"
