#!/bin/sh
# Runs a command beside a real cluster, with KUBECONFIG and PATH set for it: bench.sh COMMAND...
# Only the node is a stand-in. All of it is in private network and process namespaces, so it reaches
# nothing else and ends with the command. The node runs the template's containers under bubblewrap,
# on this machine's own system. The bench needs micromamba, unshare, ip, openssl and bwrap.
#   AGENT_SANDBOX_CRDS    a folder with the four CRDs of agent-sandbox v0.5.6 (its k8s/crds)
#   DGC_KUBERNETES_CACHE  where downloads and builds are kept
# The command gets DGC_BENCH, a scratch directory with kubeconfig, bin/kubectl, logs/ and pods/.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
cache=${DGC_KUBERNETES_CACHE:-$here/../../build/kubernetes-cache}
api=https://127.0.0.1:6443

die() {
    echo "bench.sh: $*" >&2
    exit 1
}

enter() {
    [ $# -gt 0 ] || die "usage: bench.sh COMMAND..."
    [ -f "${AGENT_SANDBOX_CRDS:-}/agents.x-k8s.io_sandboxes.yaml" ] ||
        die "set AGENT_SANDBOX_CRDS to the folder k8s/crds of agent-sandbox v0.5.6"
    for program in unshare ip openssl bwrap; do
        PATH=$PATH:/usr/sbin:/sbin command -v "$program" >/dev/null || die "install $program"
    done
    "$here/fetch.sh" "$cache"
    DGC_KUBERNETES_CACHE=$(cd "$cache" && pwd)
    DGC_BENCH=$(mktemp -d)
    export DGC_BENCH DGC_KUBERNETES_CACHE
    trap 'chmod -R u+rwX "$DGC_BENCH"; rm -rf "$DGC_BENCH"' EXIT
    trap 'exit 130' INT TERM
    unshare --map-root-user --net --pid --mount-proc --kill-child "$here/bench.sh" --inside "$@"
}

# Starts one of the cluster's programs, with none of the user's environment.
serve() {
    env -i HOME="$DGC_BENCH" PATH=/usr/bin:/bin KUBECONFIG="$KUBECONFIG" "$@" \
        >"$DGC_BENCH/logs/${1##*/}" 2>&1 &
}

ask() {
    env -i HOME="$DGC_BENCH" KUBECONFIG="$KUBECONFIG" "$tools/kubectl" "$@" \
        >"$DGC_BENCH/logs/kubectl" 2>&1
}

await() {
    tries=0
    until ask "$@"; do
        tries=$((tries + 1))
        [ "$tries" -lt 240 ] || { tail -n 15 "$DGC_BENCH"/logs/* >&2 && die "gave up on kubectl $*"; }
        sleep 0.5
    done
}

write_credentials() {
    token=$(openssl rand -hex 16)
    echo "$token,tester,1,system:masters" >tokens.csv
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -keyout key.pem -out certificate.pem \
        -addext subjectAltName=IP:127.0.0.1,DNS:api.invalid 2>logs/openssl
    cat >kubeconfig <<CONFIG
apiVersion: v1
kind: Config
current-context: bench
clusters: [{name: bench, cluster: {server: "$api", certificate-authority: certificate.pem}}]
users: [{name: tester, user: {token: "$token"}}]
contexts: [{name: bench, context: {cluster: bench, user: tester}}]
CONFIG
}

start_cluster() {
    serve "$tools/etcd" --data-dir etcd --listen-peer-urls http://127.0.0.1:2380 \
        --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
    serve "$tools/kube-apiserver" --etcd-servers=http://127.0.0.1:2379 --secure-port=6443 \
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none \
        --tls-cert-file=certificate.pem --tls-private-key-file=key.pem \
        --service-account-key-file=key.pem --service-account-signing-key-file=key.pem \
        --service-account-issuer="$api" --token-auth-file=tokens.csv --authorization-mode=RBAC \
        --service-cluster-ip-range=10.96.0.0/24 --disable-admission-plugins=ServiceAccount \
        --kubelet-preferred-address-types=InternalIP
    await get --raw /readyz
    await apply --server-side -f "$crds"
    await wait --for=condition=Established crd --all
    # So that the API server itself judges the pods of the shipped template.
    await label --overwrite namespace default pod-security.kubernetes.io/enforce=restricted
    serve "$tools/kube-controller-manager" --kubeconfig=kubeconfig --leader-elect=false \
        --controllers=garbage-collector-controller --secure-port=0
    serve "$cache/bin/agent-sandbox-controller" --extensions --leader-elect=false \
        --enable-webhook=false --metrics-bind-address=0 --health-probe-bind-address=0
    serve "$cache/bin/bench-node" "$api" "$token" "$cache/bin/sandboxd"
    await get node bench
}

if [ "${1:-}" != --inside ] || [ $$ -ne 1 ]; then
    enter "$@"
    exit
fi
shift
tools=$cache/tools/bin
crds=$(cd "$AGENT_SANDBOX_CRDS" && pwd)
export KUBECONFIG="$DGC_BENCH/kubeconfig"
# One wait may cover twenty cold starts, with the whole cluster on the same processors.
export DGC_TEST_TIMEOUT="${DGC_TEST_TIMEOUT:-600}"
PATH=$PATH:/usr/sbin:/sbin ip link set lo up
(
    cd "$DGC_BENCH"
    mkdir bin logs pods
    ln -s "$tools/kubectl" bin
    write_credentials
    start_cluster
)
PATH=$DGC_BENCH/bin:$PATH "$@" || {
    status=$?
    (cd "$DGC_BENCH/logs" && tail -n 8 bench-node agent-sandbox-controller | cut -c -300 >&2)
    exit "$status"
}
