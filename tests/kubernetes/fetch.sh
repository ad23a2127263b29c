#!/bin/sh
# Puts the bench's programs in CACHE/tools/bin and CACHE/bin, unless they are there: fetch.sh CACHE
set -eu

mkdir -p "$1"
cache=$(cd "$1" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
module=sigs.k8s.io/agent-sandbox
version=v0.5.6

if [ ! -x "$cache/tools/bin/kube-apiserver" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "The bench gets Kubernetes and Go from conda-forge. Install micromamba first." >&2
        exit 1
    fi
    micromamba create --quiet --yes --prefix "$cache/tools" --override-channels -c conda-forge \
        kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 go=1.26
fi

export GOTOOLCHAIN=local CGO_ENABLED=0 GOFLAGS='-modcacherw -buildvcs=false -p=1'
export GOPATH="$cache/go" GOCACHE="$cache/go-build" GOBIN="$cache/bin"
for program in packages/sandboxd/cmd/sandboxd cmd/agent-sandbox-controller; do
    [ -x "$GOBIN/${program##*/}" ] || nice "$cache/tools/bin/go" install "$module/$program@$version"
done
nice "$cache/tools/bin/go" build -C "$here/node" -o "$GOBIN/bench-node" .
