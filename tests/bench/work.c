/* What confinement costs real work. */
#include "base/route.h"
#include "tests/bench/measure.h"
#include "tests/support/web.h"

enum {
    BUILD_ROUNDS = 9,
    DOWNLOAD_ROUNDS = 7,
};

#define BUILD "rm -rf build && make -j2 >/dev/null"

/* `make bench` starts in the checkout. */
void bench_build(void)
{
    on_host(fmt("cd '%s' && cp -r Makefile base sandbox config worktree agent tui tests '%s'",
                keep(route_real_path(".")), scene.project));
    report_ratio("a clean build of dgc, confined / unconfined", 1.03, BUILD_ROUNDS, run_program,
                 dgc_argv(ARGS("run", "sh", "-c", BUILD)), ARGS("/bin/sh", "-c", BUILD));
}

void bench_proxy(void)
{
    on_host("mkdir ~/site && truncate -s 1G ~/site/large");
    int port = web_serve("~/site");
    const char *url = fmt("http://127.0.0.1:%d/large", port);
    configure(fmt("'sandbox_network_allow': ['127.0.0.1:%d']", port));
    report_ratio("a download of 1 GB, proxied / direct", 2, DOWNLOAD_ROUNDS, run_program,
                 dgc_argv(ARGS("run", "curl", "-fsS", url)), ARGS("/usr/bin/curl", "-fsS", url));
}
