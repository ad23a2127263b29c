#!/bin/sh
# Installs clang and its libFuzzer, if they are missing.
set -eu

links() {
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fsanitize=fuzzer,address,undefined -x c -o "$scratch/probe" - 2>/dev/null
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
links && exit 0
if ! command -v apt-get >/dev/null 2>&1; then
    echo "Install clang with its runtime libraries, often called compiler-rt." >&2
    exit 1
fi
[ "$(id -u)" -eq 0 ] || set -- sudo
"$@" apt-get update || echo "Going on with the package lists that are here." >&2
"$@" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends clang libclang-rt-dev llvm
