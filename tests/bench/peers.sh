#!/bin/sh
# Installs the peers, and times them in an empty network: peers.sh DIRECTORY BENCH
# It needs npm; for srt also socat and ripgrep; for sandlock, cargo.
set -eu

mkdir -p "$1/bin"
cd "$1"
[ -d node_modules/@anthropic-ai ] || npm install --prefix . --no-audit --no-fund --ignore-scripts \
    @openai/codex@0.177.3 @anthropic-ai/sandbox-runtime@0.0.78
[ -x bin/sandlock ] || cargo install --quiet --locked --root . sandlock-cli@0.9.0 ||
    echo "sandlock-cli did not build." >&2

# The native program, without the start of node that its launcher would add.
ln -sf "$PWD"/node_modules/@openai/codex-*/vendor/*/bin/codex bin/codex
ln -sf "$PWD/node_modules/.bin/srt" "$(node -p process.execPath)" bin

export DGC_PEERS="$PWD/bin"
[ "$(id -u)" -eq 0 ] && exec unshare --net "$2" peers
exec unshare --map-current-user --net "$2" peers
