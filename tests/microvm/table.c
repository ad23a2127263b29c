#include "tests/microvm/table.h"

#include <stdlib.h>

#include "base/text.h"
#include "tests/support/claims.h"
#include "tests/support/process.h"

#define PORT "8098"

/* A guest never reaches the host's loopback, so only another address says anything. */
static void open_bench(void)
{
    const char *address = getenv("DGC_TEST_ADDRESS");
    assert_non_null(getenv("DGC_TEST_MSB"));
    set_variable("MSB", getenv("DGC_TEST_MSB"));
    set_variable("MSB_HOME", getenv("MSB_HOME"));
    if (!address)
        return;
    set_variable("PROBE_HOST", address);
    set_variable("PROBE_PORT", PORT);
    start(
        ARGS("/bin/busybox", "httpd", "-f", "-p", fmt("%s:" PORT, address), "-h", at("~/private")));
    await(fmt("wget -qO- http://%s:" PORT "/notes", address));
}

static const char *settings(void)
{
    return fmt(", 'microvm': {'msb_path': '%s', 'image': 'dgc-test'}", getenv("DGC_TEST_MSB"));
}

static void conclude(const char *row, const char *word)
{
    assert_false(text_in(word, ARGS("cluster", "expires")));
    if (text_equal(row, "network") && !getenv("DGC_TEST_ADDRESS"))
        skip_because("DGC_TEST_ADDRESS does not name a private address of this machine");
}

int check_microvm_claims(void)
{
    return check_claims(&(struct bench){.backend = "microvm",
                                        .open = open_bench,
                                        .settings = settings,
                                        .is_remote = true,
                                        .guest_runs = GUEST_RUNS,
                                        .conclude = conclude});
}
