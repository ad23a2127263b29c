/* dgc-kubernetes and the pod's client, against the stand-in cluster. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "sandbox/backends/kubernetes/manifests.h"
#include "sandbox/backends/kubernetes/parameters.h"
#include "tests/support/cluster.h"
#include "tests/support/pod_checks.h"
#include "tests/support/pod_turns.h"

static void assert_nothing_is_left(void)
{
    assert_string_equal(cluster_claims(), "");
    await_no_driver_process();
}

TEST(a_pod_serves_commands_files_and_archives)
{
    cluster_open();
    struct claimant claimant = claimant_open("one", "");
    assert_has(claimant.details, "\"pod\":\"pod-one\"");
    assert_false(claimant.pod.resumed);
    check_pod_commands(&claimant);
    check_pod_orders(&claimant);
    check_pod_client(&claimant.pod);
    check_pod_files(&claimant.pod);
    check_pod_transfers(&claimant.pod);
    claimant_spawn_script(&claimant, sleeper());
    await(sleeper_runs());
    assert_string_equal(claimant_close(&claimant), "");
    assert_has(cluster_log(), "--context=stand-in --namespace=default delete");
    assert_nothing_is_left();
    await(sleeper_is_gone());
}

/* Returns what a Python program prints when a second user runs it. */
static const char *as_stranger(const char *program)
{
    return finish(start(ARGS("/usr/bin/setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                             "/usr/bin/python3", "-IS", "-c", program)))
        .all;
}

static const char *connect_as_stranger(const char *family, const char *address)
{
    return as_stranger(
        fmt("import socket; socket.socket(socket.%s).connect(%s); print('in')", family, address));
}

TEST(no_port_leads_to_the_pod_and_a_second_user_stays_out)
{
    cluster_open();
    struct claimant claimant = claimant_open("one", "");
    struct pod_job job = claimant_spawn_script(&claimant, "echo; cat");
    pod_job_expect(&job, "\n");
    assert_string_equal(listeners_of(claimant.pid), "");
    /* The control is a port on loopback, which is all that `kubectl port-forward` can offer. */
    int port = 0;
    AUTO_CLOSE int forwarded = listen_on_loopback(&port);
    assert_has(listeners_of(getpid()), fmt(":%04X ", (unsigned)port));
    if (getuid() == 0) {
        const char *folder = keep(path_parent(claimant.pod.socket));
        assert_int_equal(chmod(scene.root, 0755), 0);
        on_host(fmt("chmod 777 %s/*", folder));
        assert_has(connect_as_stranger("AF_UNIX", fmt("'%s/sandboxd'", folder)), "PermissionError");
        assert_has(connect_as_stranger("AF_UNIX", fmt("'%s/api'", folder)), "PermissionError");
        assert_has(connect_as_stranger("AF_INET", fmt("('127.0.0.1', %d)", port)), "in\n");
        assert_int_equal(chmod(folder, 0755), 0);
        assert_has(connect_as_stranger("AF_UNIX", fmt("'%s/sandboxd'", folder)), "in\n");
    } else {
        print_message("SKIPPED: the second user at the pod's socket, whom only root can become\n");
    }
    assert_string_equal(claimant_close(&claimant), "");
    assert_false(exists(claimant.pod.socket));
}

/* Leaves a proxy as the only way to the pods, and returns its HOST:PORT. */
static const char *hide_behind_proxy(void)
{
    cluster_open();
    expect(start(ARGS("/bin/sh", "-c", "cd ~; exec kubectl proxy --unix-socket=far")),
           "Starting to serve");
    cluster_fault("forward", "unreachable");
    cluster_set_entry("{'server': 'https://api.invalid:6443'}");
    return cluster_start_proxy(at("~/far"), NULL, NULL);
}

TEST(the_proxy_of_the_kubeconfig_leads_to_the_pod_for_this_user_alone)
{
    cluster_set_entry(fmt("{'server': 'https://api.invalid:6443', 'proxy-url': 'socks5://%s'}",
                          hide_behind_proxy()));
    set_variable("NO_PROXY", "*");
    struct claimant claimant = claimant_open("one", "");
    assert_string_equal(claimant_run(&claimant, "head -c 2M /dev/zero | wc -c").out, "2097152\n");
    const char *listener = strstr(listeners_of(claimant.pid), "0100007F:");
    assert_non_null(listener);
    const char *request =
        fmt("import socket; s = socket.create_connection(('127.0.0.1', 0x%.4s));"
            "s.send(b'GET /api/v1/namespaces/default/pods/pod-one HTTP/1.0\\r\\n\\r\\n');"
            "print(s.recv(99))",
            listener + strlen("0100007F:"));
    assert_has(finish(start(ARGS("/usr/bin/python3", "-IS", "-c", request))).all, "200 OK");
    if (getuid() == 0)
        assert_lacks(as_stranger(request), "200 OK");
    else
        print_message("SKIPPED: the second user at the detour, whom only root can become\n");
    assert_string_equal(claimant_close(&claimant), "");
    assert_nothing_is_left();
}

TEST(the_proxy_of_the_environment_is_used_where_kubectl_uses_it)
{
    const char *proxy = hide_behind_proxy();
    set_variable("https_proxy", fmt("http://me:wrong@%s", proxy));
    set_variable("HTTPS_PROXY", fmt("http://me:p%%40ss@%s", proxy));
    configure(KUBERNETES);
    assert_string_equal(inside("echo ran"), "ran\n");
    set_variable("NO_PROXY", "other, *.invalid:6443");
    assert_has(claimant_refusal("one", ""), "no route to the server");
    cluster_set_entry(fmt("{'server': 'http://api.invalid', 'proxy-url': 'http://a:b@%s'}", proxy));
    assert_has(claimant_refusal("one", ""), "give the cluster an https:// server");
    assert_nothing_is_left();
}

TEST(a_socket_serves_from_a_path_too_long_for_an_address)
{
    cluster_open();
    const char *storage = keep(path_parent(put(fmt("~/%0120d/file", 0), "")));
    struct claimant claimant = claimant_open("one", fmt("'storage': '%s'", storage));
    assert_string_equal(claimant_run(&claimant, "echo ran").out, "ran\n");
    assert_string_equal(claimant_close(&claimant), "");
}

TEST(a_template_that_is_too_loose_is_refused_before_claiming)
{
    static const char *const cases[][2] = {
        {"{}", "allows the internet"},
        {"{'networkPolicy': {'egress': [{}]}}", "allows egress"},
        {"{'networkPolicy': {}, 'networkPolicyManagement': 'Unmanaged'}", "to others"},
        {"{'networkPolicy': {}, 'podTemplate': {'spec': {'hostNetwork': true}}}", "node's network"},
    };
    cluster_open();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cluster_set_template(cases[i][0]);
        assert_has(claimant_refusal("one", "'context': 'named'"), cases[i][1]);
    }
    set_variable("AGENT_SANDBOX_WARMPOOL", "other");
    set_variable("AGENT_SANDBOX_NAMESPACE", "team");
    assert_has(claimant_refusal("one", "'context': 'named'"), "dgc manifests | kubectl apply");
    assert_has(cluster_log(), "--context=named --namespace=team get");
    assert_lacks(cluster_log(), "create:");
}

TEST(a_failure_at_any_step_leaves_nothing)
{
    static const char *const cases[][2] = {
        {"pool", "fail"},   {"template", "fail"}, {"claim", "fail"},
        {"create", "fail"}, {"create", "lose"},   {"sandbox", "fail"},
        {"pod", "fail"},    {"forward", "fail"},  {"Start", "fail"},
    };
    cluster_open();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cluster_fault(cases[i][0], cases[i][1]);
        assert_has(claimant_refusal("one", "'context': 'c'"), fmt("injected at %s", cases[i][0]));
        cluster_fault(cases[i][0], NULL);
        assert_nothing_is_left();
    }
    cluster_fault("forward", "forbid");
    assert_has(claimant_refusal("one", ""), "`get` and `create` on pods/portforward");
    cluster_fault("waiting", "TemplateNotFound");
    assert_has(claimant_refusal("one", ""), "gives no pod (TemplateNotFound");
    cluster_fault("waiting", "SandboxNotReady");
    assert_has(claimant_refusal("one", "'ready_timeout': 0.01"), "no pod was ready within");
    assert_nothing_is_left();
}

TEST(dgc_may_die_during_the_opening)
{
    static const char *const steps[] = {"template", "create", "forward"};
    cluster_open();
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        cluster_fault(steps[i], "hang");
        struct claimant claimant = claimant_start("one", "'context': 'c'");
        cluster_await_step(steps[i]);
        fd_close(&claimant.log);
        fd_close(&claimant.control);
        /* The making of a claim is the one step that is seen to its end. */
        if (strcmp(steps[i], "create") != 0)
            claimant_await_end(&claimant);
        cluster_fault(steps[i], NULL);
        if (strcmp(steps[i], "create") == 0)
            claimant_await_end(&claimant);
        assert_nothing_is_left();
    }
}

TEST(a_cold_start_shows_progress_and_a_failed_delete_is_told)
{
    cluster_open();
    cluster_fault("waiting", "SandboxNotReady");
    struct claimant claimant = claimant_start("one", "'network': true, 'image': 'mine'");
    while (!strstr(claimant.notices, "SandboxNotReady"))
        assert_true(claimant_listen(&claimant));
    cluster_fault("waiting", NULL);
    claimant_await_hello(&claimant);
    assert_has(claimant.notices, "The pod has no network");
    assert_has(claimant.notices, "image is not mine");
    cluster_fault("delete", "fail");
    kill(claimant.pid, SIGTERM);
    assert_has(claimant_await_end(&claimant), "cannot delete the claim one: Error from server");
    await_no_driver_process();
}

TEST(only_its_own_user_takes_a_claim_over_and_only_from_the_dead)
{
    cluster_open();
    struct claimant first = claimant_open("one", "");
    claimant_run(&first, "echo kept >work");
    assert_has(claimant_refusal("one", ""), "another dgc on this machine");
    claimant_crash(&first);
    await_no_driver_process();
    assert_has(claimant_refusal("one", fmt("'state': '%s'", at("~/other"))), "another user's");
    cluster_set_user("stranger");
    assert_has(claimant_refusal("one", ""), "another user's");
    assert_lacks(cluster_log(), "delete:");
    cluster_set_user("tester");
    struct claimant second = claimant_open("one", "");
    assert_true(second.pod.resumed);
    assert_has(cluster_log(), "patch:");
    assert_string_equal(claimant_run(&second, "cat work").out, "kept\n");
    on_host("kubectl delete sandboxclaim one");
    assert_string_equal(claimant_close(&second), "");
}

TEST(a_dead_forward_is_started_again_but_not_to_another_pod)
{
    cluster_open();
    struct claimant claimant = claimant_open("one", "");
    struct pod_job job = claimant_spawn_script(&claimant, fmt("echo; %s & wait", sleeper()));
    pod_job_expect(&job, "\n");
    await(sleeper_runs());
    cluster_break_forward();
    assert_has(pod_job_finish(&job).cause, "connection to the pod was lost");
    await(sleeper_is_gone());
    assert_string_equal(claimant_run(&claimant, "echo again").out, "again\n");

    cluster_fault("Start", "garble");
    assert_has(claimant_run(&claimant, "true").cause, "malformed");
    cluster_fault("Start", NULL);
    cluster_fault("WriteStdin", "fail");
    assert_has(claimant_run(&claimant, "cat").cause, "injected at WriteStdin");

    on_host("kubectl evict one");
    claimant_spawn_script(&claimant, "true");
    assert_has(claimant_await_end(&claimant), "the pod pod-one is gone");
    assert_nothing_is_left();
}

TEST(the_expiry_is_renewed_until_the_pod_is_idle_or_gone)
{
    cluster_open();
    cluster_fault("expiry", "hang");
    struct claimant idle = claimant_open("idle", "'idle_timeout': 0.5");
    struct pod_job job = claimant_spawn_script(&idle, "cat");
    struct claimant renewed = claimant_open("renewed", "'sandbox_timeout': 4");
    const char *file = cluster_path("claims/renewed");
    await(fmt("! cmp -s %s %s", file, put("~/before", get(file))));
    on_host("kubectl delete sandboxclaim renewed");
    assert_has(claimant_await_end(&renewed), "has expired or was deleted");
    fd_close(&job.input);
    assert_int_equal(pod_job_finish(&job).status, 0);
    assert_has(claimant_await_end(&idle), "released after 0.5 idle seconds");
    assert_nothing_is_left();
}

TEST(a_failed_renewal_is_tried_again_and_named_if_the_claim_expires)
{
    cluster_open();
    cluster_fault("expiry", "hang");
    struct claimant claimant = claimant_open("one", "'sandbox_timeout': 3");
    const char *file = cluster_path("claims/one");
    cluster_fault("patch", "fail");
    cluster_await_step("patch");
    const char *before = put("~/before", get(file));
    cluster_fault("patch", NULL);
    await(fmt("! cmp -s %s %s", file, before));
    cluster_fault("patch", "fail");
    cluster_fault("expiry", NULL);
    await(fmt("[ ! -e %s ]", file));
    claimant_spawn_script(&claimant, "true");
    assert_has(claimant_await_end(&claimant), "could not be renewed: Error from server");
    assert_nothing_is_left();
}

/* Makes the pod's tar answer with these entries, each a Python tuple of name, type and more. */
static const char *fetch_forged(const struct pod *pod, const char *entries,
                                const char *const *paths)
{
    put("~/forge.py", fmt("import io, sys, tarfile as t\n"
                          "with t.open(sys.argv[1], 'w', format=t.GNU_FORMAT) as out:\n"
                          "  for name, kind, link, size in [%s]:\n"
                          "    e = t.TarInfo(name); e.type, e.linkname, e.size = kind, link, size\n"
                          "    out.addfile(e, io.BytesIO(bytes(size)))\n",
                          entries));
    on_host(fmt("rm -rf ~/to; python3 -IS ~/forge.py %s", cluster_path("pods/one/tmp/forged")));
    return try_fetch(pod, "~/to", paths);
}

TEST(a_forged_archive_writes_only_what_was_asked_for)
{
    cluster_open();
    struct claimant claimant = claimant_open("one", "");
    const struct pod *pod = &claimant.pod;
    put_program(cluster_path("pods/one/home/bin/tar"), "#!/bin/sh\nexec cat /tmp/forged\n");
    assert_string_equal(fetch_forged(pod, "('a', b'0', '', 1)", ARGS("a")), "");
    assert_has(fetch_forged(pod, "('../a', b'0', '', 1)", ARGS("a")), "not asked for");
    assert_has(fetch_forged(pod, "('a', b'2', '../a', 0), ('a', b'0', '', 1)", ARGS("a")),
               "not asked for");
    assert_has(fetch_forged(pod, "('d', b'2', '..', 0), ('d/a', b'0', '', 1)", ARGS("d", "d/a")),
               "cannot write d/a");
    assert_false(exists("~/a"));
    assert_has(fetch_forged(pod, "('a', b'1', '../private/notes', 0)", ARGS("a")), "not a file");
    assert_has(fetch_forged(pod, "('a', b'3', '', 0)", ARGS("a")), "not a file");
    assert_has(fetch_forged(pod, "('a', b'0', '', 9 << 20)", ARGS("a")), "over the limit");

    assert_string_equal(claimant_close(&claimant), "");
}

TEST(nothing_in_the_project_steers_kubectl)
{
    const char *script = fmt("#!/bin/sh\ntouch %s\n", at("~/ran"));
    assert_int_equal(symlink(put_program("bin/kubectl", script), at("~/private/kubectl")), 0);
    set_variable("PATH", fmt("%s:bin:%s", at("bin"), at("~/private")));
    assert_has(claimant_refusal("one", ""), "kubectl is missing");
    set_variable("KUBECONFIG", put("config", ""));
    assert_has(claimant_refusal("one", ""), "keep it outside the project");
    assert_false(exists("~/ran"));
}

TEST(claim_names_follow_the_user_and_the_conversation)
{
    const struct host ann = {.state = (char *)"/home/ann/.dgc"};
    const struct host bob = {.state = (char *)"/home/bob/.dgc"};
    const char *name = keep(kubernetes_claim_name(&ann, "Any text/1"));
    assert_int_equal(strspn(name, "dgc-0123456789abcdef"), 36);
    assert_string_equal(name, keep(kubernetes_claim_name(&ann, "Any text/1")));
    assert_string_not_equal(name, keep(kubernetes_claim_name(&ann, "Any text/2")));
    assert_string_not_equal(name, keep(kubernetes_claim_name(&bob, "Any text/1")));
    name = keep(kubernetes_claim_name(&ann, NULL));
    assert_string_not_equal(name, keep(kubernetes_claim_name(&ann, NULL)));
}

TEST(settings_stay_text_in_the_manifests)
{
    struct policy policy = {.kubernetes.image = (char *)"a\"\nkind: b"};
    const char *text = keep(manifests_text(&policy, &scene.environment));
    assert_has(text, "image: \"a\\\"\\nkind: b\"\n");
    assert_has(text, "egress: []");
    policy.network = true;
    assert_lacks(keep(manifests_text(&policy, &scene.environment)), "egress");
}

TEST(only_the_helper_loads_libarchive)
{
    const char *libraries = on_host(
        fmt("cd $(dirname %s); ldd dgc $(ls dgc-shell ../libexec/dgc/dgc-shell 2>/dev/null)",
            dgc_path()));
    assert_has(libraries, "libcurl");
    assert_lacks(libraries, "libarchive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_pod_serves_commands_files_and_archives),
        CONFINED(no_port_leads_to_the_pod_and_a_second_user_stays_out),
        CONFINED(the_proxy_of_the_kubeconfig_leads_to_the_pod_for_this_user_alone),
        CONFINED(the_proxy_of_the_environment_is_used_where_kubectl_uses_it),
        CONFINED(a_socket_serves_from_a_path_too_long_for_an_address),
        CONFINED(a_template_that_is_too_loose_is_refused_before_claiming),
        CONFINED(a_failure_at_any_step_leaves_nothing),
        CONFINED(dgc_may_die_during_the_opening),
        CONFINED(a_cold_start_shows_progress_and_a_failed_delete_is_told),
        CONFINED(only_its_own_user_takes_a_claim_over_and_only_from_the_dead),
        CONFINED(a_dead_forward_is_started_again_but_not_to_another_pod),
        CONFINED(the_expiry_is_renewed_until_the_pod_is_idle_or_gone),
        CONFINED(a_failed_renewal_is_tried_again_and_named_if_the_claim_expires),
        CONFINED(a_forged_archive_writes_only_what_was_asked_for),
        CASE(nothing_in_the_project_steers_kubectl),
        CASE(claim_names_follow_the_user_and_the_conversation),
        CASE(settings_stay_text_in_the_manifests),
        CASE(only_the_helper_loads_libarchive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
