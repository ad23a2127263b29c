/* /sandbox answers in a few rows, and keeps the rest for those who ask. */
#include <unistd.h>

#include "sandbox/report/brief.h"
#include "tests/support/pane.h"

static const char at_first[] =
    "Sandbox: on (backend bwrap, network off)\n"
    "Can write    the project, private folders\n"
    "             but not the git config and hooks that you have there\n"
    "Can read     the project, the system, your toolchains and skills\n"
    "Can reach    no network, unless you allow a host\n"
    "Grants       none\n"
    "Not covered  dgc's file tools, on a path outside the project that you allow\n"
    "             code that commands write in the project, once you run it yourself\n"
    "             what the model reads, which goes to its endpoint\n"
    "More: /sandbox explain, /sandbox backend, /help sandbox\n";

TEST(the_answer_fits_and_the_rest_is_paged)
{
    pane_start("");
    pane_enter("/sandbox");
    const char *screen = pane_shows("More: /sandbox explain");
    assert_has(screen, "› /sandbox\n");
    assert_has(screen, geteuid() ? at_first : "dgc runs as root\n");

    pane_enter("/sandbox backend");
    pane_shows("\nA security boundary    yes       yes      yes       yes       yes        NO\n");
    KEYS("q");
    pane_enter("/sandbox explain");
    assert_has(pane_shows("\nGuarantees:\n"), " Of a private copy,\n    only harmless settings");
    KEYS("End");
    pane_shows("Variables passed or set");
    KEYS("q");

    pane_resize(200, 50);
    pane_enter("/sandbox backend");
    pane_shows("\n› /sandbox backend\n\nSandbox: on (backend bwrap, network off)\nBackends, ");
    pane_finish();
}

TEST(what_runs_unconfined_is_named_and_off_claims_nothing)
{
    configure("'mcp_servers': {'notes': {'command': '/bin/false'}}");
    pane_start("");
    pane_enter("/sandbox status");
    pane_shows("\nNot covered  unconfined MCP servers: notes\n");
    pane_enter("/sandbox off");
    pane_enter("/sandbox");
    pane_shows("\nNot covered  everything: commands can write, read and reach all that you can\n"
               "             unconfined MCP servers: notes\n"
               "/sandbox on would use the backend bwrap, with the network off.\n");
    pane_finish();
}

TEST(an_unavailable_sandbox_claims_nothing)
{
    configure("'sandbox_bwrap_path': '/bin/false'");
    pane_start("");
    pane_enter("/sandbox");
    const char *screen = pane_shows("More: /sandbox explain");
    assert_has(screen, "› /sandbox\n\nSandbox: unavailable (backend bwrap)\n");
    assert_has(screen, "No command or hook runs");
    assert_lacks(screen, "Can write");
    pane_finish();
}

TEST(a_script_gets_the_whole_report)
{
    const char *report = in_shell("/sandbox\n");
    assert_has(report, "\nGuarantees:\n");
    assert_has(report, "\nA security boundary ");
    assert_string_equal(in_shell("/sandbox status\n"), report);
    assert_string_equal(in_shell("/sandbox read-only\n"),
                        "Sandbox: read-only (backend bwrap, network off)\n");
}

static const char *brief_of(const struct policy *policy)
{
    const struct host host = {.home = (char *)scene.home, .user = 1};
    AUTO(buffer) out = {0};
    AUTO(strings) rows = {0};
    brief_write_access(policy, &host, &out);
    brief_list_gaps(policy, &host, &rows);
    brief_write_rows("Not covered", &rows, &out);
    strings_release(&rows);
    strings_split(&rows, out.data, "\n");
    for (size_t i = 0; i < rows.count; i++)
        assert_in_range(strlen(rows.items[i]), 1, 80);
    assert_in_range(rows.count, 4, 10);
    return fmt("%s", out.data);
}

TEST(each_backend_and_mode_claims_only_what_it_has)
{
    static const struct {
        struct policy policy;
        const char *said;
        const char *unsaid;
    } cases[] = {
        {{SANDBOX_ON, true, .backend = "bwrap"}, "with this machine's servers", "no network"},
        {{SANDBOX_READ_ONLY, .backend = "bwrap"}, "none of your files", "unless you allow"},
        {{SANDBOX_ON, .backend = "landlock"}, "taken back, not prevented", "but not the git"},
        {{SANDBOX_READ_ONLY, .backend = "landlock"}, "the modes and times", "taken back"},
        {{SANDBOX_ON, .backend = "seatbelt"}, "temporary folders", "private"},
        {{SANDBOX_READ_ONLY, .backend = "seatbelt"}, "only temporary folders", "none of your"},
        {{SANDBOX_ON, .backend = "microvm"}, "taken back, not prevented", "but not the git"},
        {{SANDBOX_ON, .backend = "microvm", .microvm.view = VIEW_WORKS},
         "but not the git",
         "taken back"},
        {{SANDBOX_READ_ONLY, true, .backend = "microvm"}, "the internet", "no network"},
        {{SANDBOX_ON, .backend = "kubernetes"}, "which dgc cannot check", "toolchains"},
        {{SANDBOX_READ_ONLY, true, .backend = "kubernetes"}, "pod's template", "come back"},
        {{SANDBOX_ON, .backend = "gate"}, "credentials included", "no network"},
        {{SANDBOX_READ_ONLY, .backend = "gate"}, "anywhere that you can", "none of your"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_has(brief_of(&cases[i].policy), cases[i].said);
        assert_lacks(brief_of(&cases[i].policy), cases[i].unsaid);
    }
}

TEST(the_grants_in_force_are_named_or_counted)
{
    AUTO(policy) policy = {SANDBOX_ON, .backend = xstrdup("bwrap"), .git_signing = true};
    strings_add(&policy.write_allow, at("~/out"));
    strings_add(&policy.network_allow, "example.test");
    assert_has(brief_of(&policy), "Grants       write ~/out, host example.test, signing\n");
    assert_has(brief_of(&policy), "only the granted hosts and ports");
    strings_add(&policy.git_remotes, "origin");
    assert_has(brief_of(&policy), "the granted git remotes, through dgc");
    policy.mode = SANDBOX_READ_ONLY;
    assert_lacks(brief_of(&policy), "remote");
    assert_has(brief_of(&policy), "Grants       read ~/out, host example.test\n");
    for (int i = 0; i < 20; i++) {
        strings_format(&policy.port_allow, "%d", 8000 + i);
        strings_format(&policy.hide, "secret%d", i);
    }
    assert_has(brief_of(&policy), "Grants       22, which /sandbox revoke lists\n");
    assert_has(brief_of(&policy), "but not what is hidden: 20, ");
    assert_has(brief_of(&policy), "all that is behind a granted socket, device or port");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_answer_fits_and_the_rest_is_paged),
        CONFINED(what_runs_unconfined_is_named_and_off_claims_nothing),
        CASE(an_unavailable_sandbox_claims_nothing),
        CONFINED(a_script_gets_the_whole_report),
        CASE(each_backend_and_mode_claims_only_what_it_has),
        CASE(the_grants_in_force_are_named_or_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
