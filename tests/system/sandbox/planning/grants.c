/* Narrow grants, and narrow restrictions. */
#include "tests/support/acts.h"
#include "tests/support/model.h"
#include "tests/support/tasks.h"

#define CONFIG "~/.dgc/config.json"

/* `act` works exactly while the grant holds, which outlasts the launch only when it is saved. */
static void assert_grant(const char *grant, const char *key, const char *act)
{
    const char *probe = fmt("!{ %s; } >/dev/null 2>&1 && echo could || echo cannot\n", act);
    const char *output = in_shell(
        fmt("%s/sandbox allow %s\n%s/sandbox revoke %s\n%s", probe, grant, probe, grant, probe));
    assert_has(output, "cannot\nAdded");
    assert_has(output, "for this launch.\ncould\nRevoked");
    assert_has(strstr(output, "Revoked"), "cannot\n");
    in_shell(fmt("/sandbox allow %s\n", grant));
    assert_has(in_shell(probe), "cannot\n");
    in_shell(fmt("/sandbox allow %s save\n", grant));
    assert_has(get(CONFIG), key);
    assert_has(in_shell(probe), "could\n");
    in_shell(fmt("/sandbox revoke %s\n", grant));
    assert_has(in_shell(probe), "cannot\n");
}

TEST(a_path_or_a_variable_is_granted_and_revoked)
{
    put("~/two words/file", "");
    set_variable("DATABASE_URL", CANARY);
    assert_grant("read ~/private", "sandbox_read_allow", "grep -q canary ~/private/notes");
    assert_grant("write ~/two words", "sandbox_write_allow",
                 "ls ~/two*/file && touch ~/'two words'/new");
    assert_true(exists("~/two words/new"));
    assert_grant("env DATABASE_URL", "sandbox_env_allow", "test -n \"$DATABASE_URL\"");
    in_shell("/sandbox allow read ~/private\n!touch ~/private/new\n");
    assert_false(exists("~/private/new"));
}

TEST(a_socket_is_granted_without_its_neighbours)
{
    const char *server =
        "import socket, time\ns = socket.socket(socket.AF_UNIX); s.bind('../../private/s'); "
        "s.listen(99)\nprint('listens', flush=True); time.sleep(99)";
    expect(start(ARGS("/usr/bin/python3", "-c", server)), "listens");
    const char *connect = python("socket.socket(socket.AF_UNIX).connect('../../private/s')");
    assert_grant("socket ~/private/s", "sandbox_socket_allow", connect);
    assert_has(in_shell("/sandbox allow read ~/private/s\n"), "it is a socket");
    assert_lacks(in_shell("/sandbox allow socket ~/private/s\n!cat ~/private/notes\n"), CANARY);
}

/* In a namespace whose /dev has a stand-in for a graphics card. */
TEST(a_device_is_granted_by_path_or_as_the_gpu)
{
    const char *probe = "!head -c 3 /dev/dri/card0 2>/dev/null | wc -c\n";
    put("~/lines", fmt("%s/sandbox allow device gpu\n%s/sandbox revoke all\n%s/sandbox allow "
                       "device /dev/dri/card0\n%s",
                       probe, probe, probe, probe));
    const char *output = on_host(fmt("bwrap --unshare-user --bind / / --dev /dev --dev-bind "
                                     "/dev/zero /dev/dri/card0 %s < ~/lines | grep -x .",
                                     dgc_path()));
    assert_string_equal(output, "0\n3\n0\n3\n");
}

TEST(a_grant_that_is_too_wide_or_means_nothing_is_refused)
{
    static const char *const cases[][2] = {{"allow read ~", "whole home"},
                                           {"allow write /", "whole home"},
                                           {"allow read ~/.dgc", "dgc's own settings"},
                                           {"allow read ~/missing", "does not exist"},
                                           {"allow write .git/config", "could run code"},
                                           {"allow env LD_PRELOAD", "LD_PRELOAD"},
                                           {"allow socket ~/private", "not a socket"},
                                           {"allow device /dev/tty", "terminals"},
                                           {"network allow a/b", "sandbox_network_allow"},
                                           {"port allow 70000", "sandbox_port_allow"},
                                           {"allow env A B", "Usage"},
                                           {"allow all", "Usage"},
                                           {"revoke ~/private", "no such grant"}};
    const char *before = get(CONFIG);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *output =
            in_shell(fmt("/sandbox %s save\n/sandbox revoke\n!echo still works\n", cases[i][0]));
        assert_has(output, cases[i][1]);
        assert_has(output, "There is no grant.\nstill works");
    }
    assert_string_equal(get(CONFIG), before);
}

TEST(a_backend_refuses_by_name_what_it_cannot_enforce)
{
    configure("'sandbox_backend': 'landlock'");
    assert_has(in_shell("/sandbox network allow example.org\n"),
               "cannot enforce sandbox_network_allow");
    assert_has(in_shell("/sandbox port allow 80\n"), "cannot enforce sandbox_port_allow");
    configure("'sandbox_backend': 'landlock', 'sandbox_port_publish': [8000]");
    struct outcome outcome = dgc("", ARGS("run", "touch", "made"));
    assert_int_equal(outcome.status, 125);
    assert_has(outcome.err, "sandbox_port_publish");
    assert_false(exists("made"));
}

TEST(hidden_and_protected_files_hold_for_file_tools_too)
{
    const char *const *automatic = ARGS("--mode", "auto");
    put(".env", CANARY);
    on_host("ln -s .env alias");
    configure("'sandbox_hide': ['.env'], 'sandbox_protect': ['file.txt']");
    cannot_read("cat .env alias");
    assert_has(confined("cat .env").err, "Permission denied");
    assert_has(tool_gives(automatic, "read_file", "{'path': 'alias'}"), "/sandbox hide");
    assert_lacks(tool_gives(automatic, "grep", "{'pattern': 'canary'}"), CANARY);
    tool_gives(automatic, "write_file", "{'path': 'file.txt', 'content': 'x'}");
    assert_string_equal(get("file.txt"), "one\n");
    cannot("echo x > file.txt");
}

TEST(the_main_agent_may_commit_in_the_users_worktree_but_no_sub_agent)
{
    on_host("git worktree add -q ~/tree");
    scene.directory = at("~/tree");
    configure("'sandbox_worktree_commit': true");
    inside("echo two > file.txt; git commit -qam second");
    assert_has(on_host("git log --oneline"), "second");
    assert_int_not_equal(confined(fmt("cat %s/file.txt", scene.project)).status, 0);
    const char *before = fingerprint(".git");
    run_task("git commit --allow-empty -m third");
    assert_lacks(task_saw("one"), "exit code 0");
    assert_string_equal(fingerprint(".git"), before);
}

TEST(a_backend_refuses_by_name_each_grant_that_it_cannot_enforce)
{
    static const char *const cases[][3] = {{"landlock", "sandbox_socket_allow", "/run/some.sock"},
                                           {"landlock", "sandbox_network_allow", "host.test"},
                                           {"landlock", "sandbox_port_allow", "80"},
                                           {"landlock", "sandbox_port_publish", "8080"},
                                           {"seatbelt", "sandbox_device_allow", "gpu"},
                                           {"seatbelt", "sandbox_network_allow", "host.test"},
                                           {"seatbelt", "sandbox_port_allow", "80"},
                                           {"seatbelt", "sandbox_port_publish", "8080"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        configure(
            fmt("'sandbox_backend': '%s', '%s': ['%s']", cases[i][0], cases[i][1], cases[i][2]));
        assert_has(dgc("", ARGS("run", "touch", "made")).err,
                   fmt("%s cannot enforce %s", cases[i][0], cases[i][1]));
    }
    assert_false(exists("made"));
}

TEST(the_shell_and_the_doctor_show_one_table_of_backends)
{
    const char *table =
        on_host(fmt("'%s' doctor | sed -n '/^Backends, /,/^gate is not/p'", dgc_path()));
    assert_has(table, "kubernetes");
    assert_has(in_shell("/sandbox\n"), table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_path_or_a_variable_is_granted_and_revoked),
        CONFINED(a_socket_is_granted_without_its_neighbours),
        CONFINED(a_device_is_granted_by_path_or_as_the_gpu),
        CONFINED(a_grant_that_is_too_wide_or_means_nothing_is_refused),
        CONFINED(a_backend_refuses_by_name_what_it_cannot_enforce),
        CONFINED(hidden_and_protected_files_hold_for_file_tools_too),
        CONFINED(the_main_agent_may_commit_in_the_users_worktree_but_no_sub_agent),
        CONFINED(a_backend_refuses_by_name_each_grant_that_it_cannot_enforce),
        CONFINED(the_shell_and_the_doctor_show_one_table_of_backends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
