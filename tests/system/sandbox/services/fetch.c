/* Fetching through the host, and which remotes may be reached at all. */
#include "tests/support/forge.h"
#include "tests/support/pane.h"

#define GRANT "'sandbox_git_remotes': ['origin']"

static void fetches_in_every_way(const char *server)
{
    const char *url = forge_add_remote(server, "origin");
    const char *news = forge_commit("origin");
    configure(GRANT);
    assert_string_equal(inside("git pull -q --ff-only origin main && git rev-parse HEAD"), news);
    assert_string_equal(inside("git remote -v"), on_host("git remote -v"));
    forge_git("origin", "tag v1 main && git config uploadpack.allowFilter true");
    /* The checkout of a partial clone fetches the missing file by itself. */
    assert_string_equal(
        inside(fmt("cd /tmp && git clone -q --depth 1 --filter=blob:none %s copy && "
                   "cd copy && git rev-list --count HEAD && git tag && cat file.txt "
                   "&& git fetch -q --unshallow && git rev-list --count HEAD",
                   url)),
        "1\nv1\none\n2\n");
}

TEST(fetches_over_ssh_without_the_key)
{
    fetches_in_every_way(forge_serve_ssh());
    const char *search = "grep -rlsa -D skip 'PRIVATE KEY' ~ /tmp /run/dgc/services || true";
    assert_string_equal(inside(search), "");
    assert_has(on_host("grep -rl 'PRIVATE KEY' ~/.ssh"), "id_forge");
}

TEST(fetches_over_https_without_the_password)
{
    fetches_in_every_way(forge_serve_https());
    set_variable("GIT_TRACE_CURL", "1");
    set_variable("GIT_TRACE_REDACT", "0");
    on_host("mv ~/forge/origin.git ~/forge/moved.git");
    assert_has(unconfined("git fetch origin").err, "Authorization: Basic");
    struct outcome failed = confined("git fetch origin; env; git config -l; grep -rsa canary- ~");
    assert_has(failed.err, "not found");
    assert_lacks(failed.all, "Authorization");
    assert_lacks(failed.all, CANARY);
}

TEST(fetches_from_a_server_without_protocol_2)
{
    put("~/forge/old", "");
    fetches_in_every_way(forge_serve_http());
}

TEST(only_the_granted_remote_is_reached_and_only_for_git)
{
    const char *server = forge_serve_http();
    forge_add_remote(server, "origin");
    const char *other = forge_add_remote(server, "other");
    assert_has(confined("git fetch origin").err, "/sandbox allow remote origin");
    assert_false(exists("~/forge/log"));
    configure(GRANT);
    assert_has(inside("git ls-remote origin"), "refs/heads/main");
    assert_has(confined("git fetch other").err, "is not granted");
    assert_has(confined("git archive --remote origin main").err, "only fetches and pushes");
    assert_has(confined(fmt("echo connect git-upload-pack | git remote-dgc origin %s", other)).err,
               "is not granted");
    assert_has(confined("echo connect git-upload-pack | git remote-dgc origin a:b").err,
               "no remote has a:b");
    assert_int_not_equal(
        confined(fmt("git -c url.%s.insteadOf=%sorigin.git fetch origin", other, server)).status,
        0);
    assert_lacks(get("~/forge/log"), "other");
    assert_has(on_host("git ls-remote other"), "refs/heads/main");
    const char *log = in_shell("/sandbox log\n");
    assert_has(log, fmt("fetch origin done: %sorigin.git", server));
    assert_has(log, "remote other refused");
}

TEST(the_first_use_offers_the_grant)
{
    const char *url = forge_add_remote(forge_serve_http(), "origin");
    pane_start("");
    pane_enter("!git ls-remote origin");
    assert_has(pane_shows("y yes"), url);
    KEYS("n");
    pane_shows("did not allow");
    assert_false(exists("~/forge/log"));
    pane_enter("!git ls-remote origin");
    pane_shows("y yes");
    KEYS("y");
    pane_shows("refs/heads/main");
    pane_enter("!git ls-remote origin | rev");
    pane_shows("niam/sdaeh/sfer");
    pane_finish();
    assert_lacks(get("~/.dgc/config.json"), "origin");
}

TEST(a_grant_applies_at_once_and_is_shown_and_revoked)
{
    forge_add_remote(forge_serve_http(), "origin");
    const char *probe = "!git fetch -q origin 2>/dev/null && echo op''en || echo sh''ut\n";
    const char *output =
        in_shell(fmt("!%s &\n%s/sandbox allow remote origin save\n%s/sandbox\n/sandbox explain\n"
                     "/sandbox revoke remote origin\n%s!%s && echo al''ive\n",
                     sleeper(), probe, probe, probe, sleeper_runs()));
    const char *const steps[] = {"shut",
                                 "Added the grant remote origin",
                                 "open",
                                 "fetches from origin",
                                 "Git remotes through dgc: origin",
                                 "Revoked remote",
                                 "shut",
                                 "alive"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        assert_has(output, steps[i]);
        output = strstr(output, steps[i]);
    }
    assert_lacks(get("~/.dgc/config.json"), "origin");
    assert_has(in_shell("/sandbox allow remote orign\n"), "no remote orign");
    assert_has(in_shell("/sandbox allow remote ext::x\n"), "Nothing was granted");
    assert_has(in_shell("/sandbox allow remote https://a:b@forge.invalid/x\n"), "password");
}

TEST(the_model_is_told_and_can_fetch)
{
    forge_add_remote(forge_serve_http(), "origin");
    configure(GRANT);
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'git ls-remote origin'}"), "refs/heads");
    assert_has(model_system_prompt(0), "git fetch, pull and push work for: origin");
}

TEST(a_project_needs_trust_to_grant_a_remote)
{
    forge_add_remote(forge_serve_http(), "origin");
    put(".dgc/config.json", js("{" GRANT "}"));
    assert_has(confined("git fetch origin").err, "is not granted");
    assert_int_equal(dgc("", ARGS("run", "--trust", "--", "git", "fetch", "origin")).status, 0);
}

TEST(a_submodule_is_granted_by_its_url)
{
    const char *url = forge_add_remote(forge_serve_ssh(), "library");
    on_host(
        fmt("git remote remove library && git submodule -q add %s origin && git commit -qm lib && "
            "git submodule -q deinit origin && rm -rf .git/modules",
            url));
    configure(GRANT);
    inside("git submodule -q init");
    assert_has(confined("git submodule update --init").err, fmt("/sandbox allow remote %s", url));
    configure(fmt("'sandbox_git_remotes': ['%s']", url));
    assert_string_equal(inside("git submodule -q update --init && cat origin/file.txt"), "one\n");
    assert_string_equal(inside("git -C origin fetch -q && git -C origin remote get-url origin"),
                        fmt("%s\n", url));
}

TEST(a_name_means_nothing_in_a_repository_that_a_command_made)
{
    const char *url = forge_add_remote(forge_serve_http(), "origin");
    const char *make = fmt("git init -q && git remote add origin %s", url);
    configure(GRANT);
    inside(fmt("mkdir nested && cd nested && %s", make));
    scene.directory = at("nested");
    assert_has(confined("git fetch origin").err, "A command may have made");
    scene.directory = at("~/code/new");
    put("~/code/new/file", "");
    assert_has(confined(make).err, "a command changed remote.origin.url");
    assert_int_not_equal(confined("git fetch origin").status, 0);
    assert_false(exists("~/forge/log"));
    configure(fmt("'sandbox_git_remotes': ['%s']", url));
    assert_has(inside("git ls-remote origin"), "refs/heads/main");
}

TEST(a_later_grant_does_not_cover_a_remote_that_a_command_added)
{
    const char *url = forge_add_remote(forge_serve_ssh(), "origin");
    on_host("git remote remove origin");
    inside(fmt("git remote add origin %s", url));
    assert_has(in_shell("/sandbox allow remote origin\n"), "a command added the remote");
    configure(GRANT);
    assert_has(confined("git ls-remote origin").err, "or this remote");
    in_shell("/git accept remote.origin\n");
    assert_has(inside("git ls-remote origin"), "refs/heads/main");
}

TEST(the_users_rewriting_and_conditional_settings_apply)
{
    const char *server = forge_serve_http();
    forge_add_remote(server, "origin");
    put("~/work", fmt("[credential]\nhelper = store\n[url \"%s\"]\ninsteadOf = work:\n", server));
    on_host(
        "git config --global --unset credential.helper; git remote set-url origin work:origin.git;"
        "git config --global includeIf.gitdir:~/code/.path ~/work");
    configure(GRANT);
    assert_has(inside("git ls-remote origin"), "refs/heads/main");
    on_host(
        fmt("git remote set-url origin own:origin.git; git config url.%s.insteadOf own:", server));
    assert_has(inside("git ls-remote origin"), "refs/heads/main");
}

TEST(a_helper_that_a_command_has_changed_is_not_run)
{
    forge_add_remote(forge_serve_http(), "origin");
    const char *helper = put_program("~/tools/helper", "#!/bin/sh\ngit credential-store \"$@\"\n");
    on_host(fmt("git config --global credential.helper %s", helper));
    configure(GRANT ", 'sandbox_write_allow': ['~/tools']");
    inside("echo 'touch ~/ran' >> ~/tools/helper");
    assert_has(confined("git fetch origin").err, "a command may have written");
    assert_false(exists("~/ran"));
    on_host("git fetch -q origin; test -e ~/ran");
}

TEST(a_failure_prompts_for_nothing_and_shows_no_credential)
{
    const char *server = forge_serve_http();
    forge_add_remote(server, "origin");
    on_host(fmt("rm ~/.git-credentials; git config --global url.http://" CANARY "@%s.insteadOf %s",
                server + strlen("http://"), server));
    configure(GRANT);
    assert_has(unconfined("git fetch origin").err, CANARY);
    struct outcome failed = finish(start_on_terminal(dgc_argv(ARGS("run", "git", "fetch"))));
    assert_has(failed.all, "terminal prompts disabled");
    assert_lacks(failed.all, CANARY);
}

TEST(the_hosts_ssh_ends_with_the_command_or_the_grant)
{
    const char *ssh = put_program("~/stuck", fmt("#!/bin/sh\ntest $1 = -G || %s\n", sleeper()));
    on_host(
        fmt("git remote add origin forge.invalid:a; git config --global core.sshCommand %s", ssh));
    configure(GRANT);
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!setsid git fetch origin >/dev/null 2>&1 & echo $! > group\n");
    await(sleeper_runs());
    type(shell, "!kill -9 -$(cat group)\n");
    await(sleeper_is_gone());
    type(shell, "!git fetch origin >/dev/null 2>&1 &\n");
    await(sleeper_runs());
    type(shell, "/sandbox revoke origin\n");
    await(sleeper_is_gone());
    finish(shell);
}

TEST(a_remote_that_commands_can_reach_is_left_alone)
{
    const char *server = forge_serve_http();
    forge_add_remote(server, "origin");
    const char *direct = "git -c credential.helper='!echo username=tester; echo password=" CANARY
                         "; :' ls-remote origin";
    configure("'sandbox_network': true");
    assert_has(inside(direct), "refs/heads/main");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'git fetch origin'}"),
               "/sandbox allow remote");
    configure(fmt("'sandbox_network_allow': ['%.*s']", (int)strlen(server + 8), server + 7));
    assert_has(inside(direct), "refs/heads/main");
    assert_lacks(in_shell("/sandbox log\n"), "fetch origin done");
    configure(GRANT ", 'sandbox_network': true");
    assert_has(inside("git ls-remote origin"), "refs/heads/main");
}

TEST(another_backend_refuses_the_grant)
{
    configure(GRANT ", 'sandbox_backend': 'landlock'");
    assert_has(dgc("", ARGS("run", "true")).err, "landlock cannot enforce sandbox_git_remotes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(fetches_over_ssh_without_the_key),
        CONFINED(fetches_over_https_without_the_password),
        CONFINED(fetches_from_a_server_without_protocol_2),
        CONFINED(only_the_granted_remote_is_reached_and_only_for_git),
        CONFINED(the_first_use_offers_the_grant),
        CONFINED(a_grant_applies_at_once_and_is_shown_and_revoked),
        CONFINED(the_model_is_told_and_can_fetch),
        CONFINED(a_project_needs_trust_to_grant_a_remote),
        CONFINED(a_submodule_is_granted_by_its_url),
        CONFINED(a_name_means_nothing_in_a_repository_that_a_command_made),
        CONFINED(a_later_grant_does_not_cover_a_remote_that_a_command_added),
        CONFINED(the_users_rewriting_and_conditional_settings_apply),
        CONFINED(a_helper_that_a_command_has_changed_is_not_run),
        CONFINED(a_failure_prompts_for_nothing_and_shows_no_credential),
        CONFINED(the_hosts_ssh_ends_with_the_command_or_the_grant),
        CONFINED(a_remote_that_commands_can_reach_is_left_alone),
        CONFINED(another_backend_refuses_the_grant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
