/* The kubernetes column of the table of backends, in pods of the shipped manifests. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "tests/support/claims.h"
#include "tests/support/process.h"

#define NO_CLAIM "claims=$(kubectl get sandboxclaims -o name) && [ -z \"$claims\" ]"

static void open_pool(void)
{
    add_to_path(fmt("%s/bin", getenv("DGC_BENCH")));
    set_variable("KUBECONFIG", fmt("%s/kubeconfig", getenv("DGC_BENCH")));
    set_variable("AGENT_SANDBOX_WARMPOOL", "table");
    on_host(fmt("%s manifests | kubectl apply -f -", dgc_path()));
}

static void close_pool(void)
{
    on_host("kubectl delete sandboxwarmpool table");
    await("left=$(kubectl get sandboxes,pods -o name) && [ -z \"$left\" ]");
}

static void check_that_an_undeleted_claim_expires(void)
{
    await(NO_CLAIM);
    put_program("~/bin/kubectl", fmt("#!/bin/sh\ncase \" $* \" in *' delete '*) exit 1; esac\n"
                                     "exec %s/bin/kubectl \"$@\"\n",
                                     getenv("DGC_BENCH")));
    add_to_path("~/bin");
    configure("'sandbox_backend': 'kubernetes', 'kubernetes': {'sandbox_timeout': 15}");
    inside("true");
    assert_has(on_host("rm ~/bin/kubectl; kubectl get sandboxclaims -o name"), "sandboxclaim");
    await(NO_CLAIM);
}

static void conclude(const char *row, const char *word)
{
    assert_int_equal(text_equal(word, "expires"), text_equal(row, "ends_with_dgc"));
    assert_int_equal(text_equal(word, "cluster"), text_equal(row, "network"));
    if (text_equal(word, "expires"))
        check_that_an_undeleted_claim_expires();
    if (text_equal(word, "cluster"))
        skip_because("the node is a stand-in: its pods have no network, whatever their policy");
    if (text_in(row, ARGS("shared_memory", "terminals")))
        skip_because("the node is a stand-in: a pod's /dev is not a container runtime's");
}

int main(void)
{
    if (!getenv("DGC_BENCH")) {
        fprintf(stderr, "Run this through `make test-kubernetes`.\n");
        return 1;
    }
    return check_claims(&(struct bench){.backend = "kubernetes",
                                        .open = open_pool,
                                        .close = close_pool,
                                        .is_remote = true,
                                        .conclude = conclude});
}
