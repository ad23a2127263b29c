#include "tests/support/cluster.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Built in, since the test programs are run away from the sources. */
#define EMBED(name)                                                                                \
    extern const char name##_source[] __asm__("cluster_" #name);                                   \
    __asm__(".data\n.globl cluster_" #name "\ncluster_" #name ":\n"                                \
            ".incbin \"tests/support/cluster/" #name ".py\"\n.byte 0\n.text\n")

EMBED(api);
EMBED(kubectl);
EMBED(proxy);
EMBED(sandboxd);

const char *cluster_path(const char *name)
{
    return fmt("%s/cluster/%s", scene.root, name);
}

void cluster_open(void)
{
    put_program(cluster_path("bin/kubectl"), fmt("#!/usr/bin/python3 -IS\n%s", kubectl_source));
    put(cluster_path("sandboxd.py"), sandboxd_source);
    put(cluster_path("kubectl.log"), "");
    cluster_set_template("{'networkPolicy': {}}");
    add_to_path(cluster_path("bin"));
    expect(start(ARGS("/usr/bin/python3", "-IS", put(cluster_path("api.py"), api_source),
                      cluster_path(""))),
           "listens");
}

const char *cluster_start_proxy(const char *server, const char *certificate, const char *key)
{
    struct process *proxy = start(
        ARGS("/usr/bin/python3", "-IS", put("~/proxy.py", proxy_source), server, certificate, key));
    return fmt("127.0.0.1:%ld", strtol(expect(proxy, "listens"), NULL, 10));
}

void cluster_set_entry(const char *entry)
{
    put(cluster_path("cluster.json"), js("%s", entry));
}

void cluster_set_template(const char *spec)
{
    put(cluster_path("template.json"), js("%s", spec));
}

void cluster_set_user(const char *name)
{
    put(cluster_path("user"), name);
}

void cluster_fault(const char *step, const char *fault)
{
    const char *file = cluster_path(fmt("faults/%s", step));
    if (fault)
        assert_int_equal(rename(put(cluster_path("fault.new"), fault), file), 0);
    else
        assert_int_equal(unlink(file), 0);
}

const char *cluster_log(void)
{
    return get(cluster_path("kubectl.log"));
}

void cluster_await_step(const char *step)
{
    await(fmt("grep -q '^%s:' '%s'", step, cluster_path("kubectl.log")));
}

void cluster_break_forward(void)
{
    const char *line =
        on_host(fmt("grep ^forward: '%s' | tail -n 1 | cut -c 9-", cluster_path("kubectl.log")));
    pid_t pid = (pid_t)strtol(line, NULL, 10);
    assert_true(pid > 1);
    assert_int_equal(kill(pid, SIGKILL), 0);
    await(fmt("! test -e /proc/%d", (int)pid));
}

const char *cluster_claims(void)
{
    return on_host(fmt("ls '%s'", cluster_path("claims")));
}
