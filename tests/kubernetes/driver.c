/* The backend against the real API server, kubectl, controller and sandboxd. Run by bench.sh. */
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"
#include "sandbox/backends/kubernetes/manifests.h"
#include "tests/support/cluster.h"
#include "tests/support/pod_checks.h"
#include "tests/support/pod_turns.h"

enum {
    PARALLEL = 20
};

#define ON_CLUSTER(name) cmocka_unit_test_setup_teardown(name, scene_open, empty_cluster)

static void act_as_administrator(void)
{
    add_to_path(fmt("%s/bin", getenv("DGC_BENCH")));
    set_variable("KUBECONFIG", fmt("%s/kubeconfig", getenv("DGC_BENCH")));
}

/* The tests share a cluster, so even one that failed must leave nothing in it. */
static int empty_cluster(void **state)
{
    processes_end();
    act_as_administrator();
    on_host("kubectl delete --all --wait=false sandboxwarmpools,sandboxclaims,roles,rolebindings");
    await("left=$(kubectl get sandboxes,pods -o name) && [ -z \"$left\" ]");
    on_host("kubectl delete --all sandboxtemplates");
    await("left=$(kubectl get networkpolicies -o name) && [ -z \"$left\" ]");
    return scene_close(state);
}

/* Applies the shipped manifests under this name. */
static void make_pool(const char *name, bool network, int replicas)
{
    const struct policy policy = {.network = network, .kubernetes.warm_pool = (char *)name};
    act_as_administrator();
    set_variable("AGENT_SANDBOX_WARMPOOL", name);
    put("~/pool.yaml", keep(manifests_text(&policy, &scene.environment)));
    on_host(fmt("sed 's/replicas: 2/replicas: %d/' ~/pool.yaml |"
                "kubectl apply --validate=strict --warnings-as-errors -f -",
                replicas));
    if (replicas)
        await(fmt(
            "[ \"$(kubectl get sandboxwarmpool %s -o jsonpath={.status.readyReplicas})\" = %d ]",
            name, replicas));
}

static void assert_nothing_is_left(const char *pool)
{
    assert_string_equal(on_host("kubectl get sandboxclaims -o name"), "");
    await_no_driver_process();
    on_host(fmt("kubectl delete sandboxwarmpool %s", pool));
    await("left=$(kubectl get sandboxes,pods -o name) && [ -z \"$left\" ]");
}

static const char *pod_of(const struct claimant *claimant)
{
    AUTO_JSON json_t *details = json_loads(claimant->details, 0, NULL);
    return fmt("pod/%s\n", json_get_text(details, "pod"));
}

TEST(a_warm_pod_serves_commands_files_and_archives)
{
    make_pool("warm", false, 2);
    const char *waiting = on_host("kubectl get pods -o name");
    struct claimant claimant = claimant_open("one", "");
    assert_has(waiting, pod_of(&claimant));
    assert_string_equal(on_host("kubectl get networkpolicies -o "
                                "'jsonpath={..spec.policyTypes}{..spec.ingress}{..spec.egress}'"),
                        "[\"Ingress\",\"Egress\"]");
    assert_int_equal(claimant_run(&claimant, "touch /uploads/a /tmp/a ~/a").status, 0);
    assert_int_equal(claimant_run(&claimant, "touch /opt/dgc/sandboxd").status, 1);
    check_pod_commands(&claimant);
    check_pod_orders(&claimant);
    check_pod_client(&claimant.pod);
    check_pod_files(&claimant.pod);
    check_pod_transfers(&claimant.pod);
    assert_string_equal(claimant_close(&claimant), "");
    assert_nothing_is_left("warm");
}

/* Only the rights that the manual lists are granted, to a user that kubectl then impersonates. */
static void act_with_listed_rights(void)
{
    on_host("kubectl create role reads --verb=get --resource=sandboxwarmpools,sandboxtemplates,"
            "sandboxes,pods &&"
            "kubectl create role claims --verb=get,create,patch,delete --resource=sandboxclaims &&"
            "kubectl create role forwards --verb=get,create --resource=pods/portforward &&"
            "for role in reads claims forwards; do"
            "  kubectl create rolebinding $role --role=$role --user=member || exit; done;"
            "kubectl config view --flatten | sed 's/^    token:/    as: member\\n&/' >~/member");
    set_variable("KUBECONFIG", at("~/member"));
    await("kubectl auth can-i create pods --subresource=portforward");
    assert_has(unconfined("kubectl auth can-i create pods --subresource=exec").out, "no");
}

TEST(the_listed_rights_reach_the_pod_through_no_port)
{
    make_pool("rights", false, 1);
    const char *admin = fmt("%s/kubeconfig", getenv("DGC_BENCH"));
    act_with_listed_rights();
    configure(KUBERNETES);
    struct process *shell = start(dgc_argv(NO_ARGS));
    assert_has(converse(shell, "!echo $((6 * 7)) | tee made"), "42");
    assert_string_equal(get("made"), "42\n");
    assert_string_equal(listeners_of(shell->pid), "");
    struct process *control =
        start(ARGS("/bin/sh", "-c",
                   fmt("exec kubectl port-forward $(kubectl --kubeconfig=%s get pods -o name "
                       "--field-selector=status.phase=Running | head -n 1) :9090",
                       admin)));
    expect(control, "Forwarding from");
    assert_has(listeners_of(control->pid), "0100007F");
    assert_int_equal(finish(shell).status, 0);

    on_host(fmt("kubectl --kubeconfig=%s delete rolebinding forwards", admin));
    await("! kubectl auth can-i create pods --subresource=portforward");
    assert_has(dgc("", ARGS("run", "true")).err, "`get` and `create` on pods/portforward");
    act_as_administrator();
    assert_nothing_is_left("rights");
}

static void assert_pod_is_reached(void)
{
    assert_string_equal(inside("head -c 8M /dev/urandom >big; cat big big | wc -c"), "16777216\n");
    assert_string_equal(on_host("wc -c <big"), "8388608\n");
}

TEST(a_server_that_only_a_proxy_reaches_serves_the_listed_rights)
{
    const char *bench = getenv("DGC_BENCH");
    make_pool("proxied", false, 1);
    act_with_listed_rights();
    configure(KUBERNETES);
    const char *proxy =
        cluster_start_proxy("6443", fmt("%s/certificate.pem", bench), fmt("%s/key.pem", bench));
    on_host("kubectl config set-cluster bench --server=https://api.invalid:6443");
    set_variable("HTTPS_PROXY", fmt("http://me:p%%40ss@%s", proxy));
    assert_pod_is_reached();
    set_variable("HTTPS_PROXY", fmt("http://me:wrong@%s", proxy));
    on_host("mkdir -p ~/.kube; mv ~/member ~/.kube/config");
    set_variable("KUBECONFIG", "");
    static const char *const starts[] = {"http://me:p%40ss@", "https://me:p%40ss@", "socks5://"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        on_host(fmt("kubectl config set-cluster bench --proxy-url=%s%s", starts[i], proxy));
        assert_pod_is_reached();
    }
    /* A connection that kubectl keeps open through the proxy is no use of the pod. */
    struct claimant claimant = claimant_open("idle", "'idle_timeout': 1");
    assert_has(claimant_await_end(&claimant), "released after 1 idle");
    act_as_administrator();
    assert_nothing_is_left("proxied");
}

TEST(a_turn_uses_every_tool)
{
    make_pool("turn", false, 1);
    check_turn_with_every_tool();
    assert_int_equal(dgc("", ARGS("doctor", "--exercise")).status, 0);
    assert_nothing_is_left("turn");
}

TEST(a_pod_that_is_deleted_in_mid_turn_costs_one_call)
{
    make_pool("lost", false, 0);
    check_lost_pod("kubectl delete pods --all --wait=false");
    assert_nothing_is_left("lost");
}

TEST(a_resumed_conversation_takes_its_pod_over)
{
    make_pool("resumed", false, 0);
    check_resumed_conversation();
    assert_nothing_is_left("resumed");
}

TEST(twenty_tasks_have_a_pod_each)
{
    make_pool("tasks", false, 2);
    check_parallel_tasks(PARALLEL);
    assert_nothing_is_left("tasks");
}

TEST(an_empty_pool_starts_a_new_pod_each_time)
{
    make_pool("cold", false, 0);
    for (int round = 0; round < 2; round++) {
        struct claimant claimant = claimant_open("same", "");
        assert_false(claimant.pod.resumed);
        assert_string_equal(claimant_run(&claimant, "ls; touch old; echo ran").out, "ran\n");
        assert_string_equal(claimant_close(&claimant), "");
    }
    assert_nothing_is_left("cold");
}

TEST(a_pool_with_the_internet_needs_the_network_on)
{
    make_pool("open", true, 0);
    assert_has(claimant_refusal("one", ""), "allows the internet");
    assert_has(claimant_refusal("one", "'warm_pool': 'none'"), "dgc manifests");
    struct claimant claimant = claimant_open("one", "'network': true");
    assert_string_equal(claimant_close(&claimant), "");
    assert_nothing_is_left("open");
}

TEST(a_claim_is_taken_over_after_a_crash_or_expires)
{
    make_pool("crash", false, 0);
    struct claimant claimant = claimant_open("one", "");
    claimant_run(&claimant, "echo kept >work");
    claimant_crash(&claimant);
    assert_has(claimant_refusal("one", fmt("'state': '%s'", at("~/other"))), "another user's");

    claimant = claimant_open("one", "'sandbox_timeout': 30");
    assert_true(claimant.pod.resumed);
    const char *expiry =
        on_host("kubectl get sandboxclaim one -o jsonpath={.spec.lifecycle.shutdownTime}");
    await(fmt("[ $(date +%%s) -gt $(($(date -d %s +%%s) + 1)) ]", expiry));
    assert_string_equal(claimant_run(&claimant, "cat work").out, "kept\n");
    claimant_crash(&claimant);
    await("kubectl get sandboxclaim one 2>&1 | grep -q NotFound");
    assert_nothing_is_left("crash");
}

TEST(a_dead_forward_is_started_again_but_not_to_another_pod)
{
    make_pool("forward", false, 0);
    struct claimant claimant = claimant_open("one", "");
    struct pod_job job = claimant_spawn_script(&claimant, fmt("echo; %s & wait", sleeper()));
    pod_job_expect(&job, "\n");
    on_host(fmt("for child in $(cat /proc/%d/task/*/children); do "
                "if grep -qs unix-socket /proc/$child/cmdline; then kill -9 $child; fi; done",
                (int)claimant.pid));
    assert_has(pod_job_finish(&job).cause, "connection to the pod was lost");
    await(sleeper_is_gone());
    assert_string_equal(claimant_run(&claimant, "echo again").out, "again\n");

    on_host(fmt("kubectl delete %s", pod_of(&claimant)));
    claimant_spawn_script(&claimant, "true");
    assert_has(claimant_await_end(&claimant), "is gone");
    assert_nothing_is_left("forward");
}

TEST(twenty_drivers_each_have_a_pod_of_their_own)
{
    struct claimant claimants[PARALLEL];
    struct pod_job jobs[PARALLEL];
    make_pool("many", false, 2);
    for (int i = 0; i < PARALLEL; i++)
        claimants[i] = claimant_start(fmt("task-%d", i), "");
    for (int i = 0; i < PARALLEL; i++) {
        claimant_await_hello(&claimants[i]);
        jobs[i] = claimant_spawn_script(&claimants[i], fmt("touch %d; echo; cat; ls", i));
        pod_job_expect(&jobs[i], "\n");
    }
    for (int i = 0; i < PARALLEL; i++) {
        fd_close(&jobs[i].input);
        assert_string_equal(pod_job_finish(&jobs[i]).out, fmt("%d\n", i));
        fd_close(&claimants[i].control);
    }
    for (int i = 0; i < PARALLEL; i++)
        assert_string_equal(claimant_await_end(&claimants[i]), "");
    assert_nothing_is_left("many");
}

int main(int count, char **arguments)
{
    if (!getenv("DGC_BENCH")) {
        fprintf(stderr, "Run this through `make test-kubernetes`.\n");
        return 1;
    }
    const struct CMUnitTest tests[] = {
        ON_CLUSTER(a_warm_pod_serves_commands_files_and_archives),
        ON_CLUSTER(the_listed_rights_reach_the_pod_through_no_port),
        ON_CLUSTER(a_server_that_only_a_proxy_reaches_serves_the_listed_rights),
        ON_CLUSTER(a_turn_uses_every_tool),
        ON_CLUSTER(a_pod_that_is_deleted_in_mid_turn_costs_one_call),
        ON_CLUSTER(a_resumed_conversation_takes_its_pod_over),
        ON_CLUSTER(twenty_tasks_have_a_pod_each),
        ON_CLUSTER(an_empty_pool_starts_a_new_pod_each_time),
        ON_CLUSTER(a_pool_with_the_internet_needs_the_network_on),
        ON_CLUSTER(a_claim_is_taken_over_after_a_crash_or_expires),
        ON_CLUSTER(a_dead_forward_is_started_again_but_not_to_another_pod),
        ON_CLUSTER(twenty_drivers_each_have_a_pod_of_their_own),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
