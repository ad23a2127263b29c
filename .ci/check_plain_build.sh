#!/bin/sh
# Checks a dgc that was built with SECCOMP=no: check_plain_build.sh PROGRAM
set -eu

dgc=$(realpath "$1")
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
mkdir "$HOME/project" "$HOME/.dgc"
cd "$HOME/project"

if ldd "$dgc" "$dgc-shell" | grep seccomp; then exit 1; fi
"$dgc" run touch made 2>&1 | grep 'built without'
test ! -e made
echo '{"sandbox_backend": "gate"}' >"$HOME/.dgc/config.json"
"$dgc" run touch made
test -e made
"$dgc" run touch ../outside 2>&1 | grep 'denied by the gate'
test ! -e ../outside
