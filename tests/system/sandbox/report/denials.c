/* What the user and the model are told of the boundary: notes, explanations and the log. */
#include "base/text.h"
#include "tests/support/model.h"

#define NOTE "[Sandbox, for the user to decide: "

static const char *model_gets(const char *script)
{
    model_runs(script);
    model_says("finished");
    struct outcome outcome = dgc("", ARGS("-p", "go", "--mode", "auto"));
    assert_int_equal(outcome.status, 0);
    return model_last_message(-1);
}

/* The user and the model both hear it, and the same script works unconfined. */
static void assert_note(const char *script, const char *note)
{
    assert_has(in_shell(fmt("!%s\n", script)), note);
    const char *result = model_gets(script);
    assert_has(result, NOTE);
    assert_has(strstr(result, NOTE), note);
    on_host(script);
}

TEST(a_hidden_path_names_its_grant)
{
    const char *grant = fmt("/sandbox allow read %s", at("~/private/notes"));
    assert_note("cat ~/private/notes", grant);
    assert_note("cat ../../private/notes", grant);
    assert_note("cd .git && cat ../../../private/notes", grant);
    assert_note("cp file.txt ~/private/", fmt("/sandbox allow write %s", at("~/private")));
    assert_note("echo canary-5d1e07 > ~/private/notes",
                fmt("/sandbox allow write %s", at("~/private/notes")));
    assert_note(fmt("python3 -c \"open('%s')\"", at("~/private/notes")), grant);
    assert_has(confined(fmt("cat %s", at("~/private/notes"))).err, at("~/private/notes"));
    assert_has(confined(fmt("cat %s", at("~/private/notes"))).err,
               "outside what the sandbox shows");
    assert_has(in_shell(fmt("%s\n!cat ~/private/notes\n", grant)), CANARY);
}

TEST(a_read_only_path_names_its_rule)
{
    configure("'sandbox_read_allow': ['~/private'], 'sandbox_protect': ['file.txt'], "
              "'sandbox_hide': ['.env']");
    put(".env", CANARY);
    assert_note("touch ~/private/new", fmt("/sandbox allow write %s", at("~/private")));
    assert_note("echo x >> file.txt", "read-only by sandbox_protect");
    assert_note("sed -i s/a/b/ file.txt", "read-only by sandbox_protect");
    assert_note("cat .env", "unreadable (sandbox_hide)");
    configure("'sandbox_read_only': true");
    assert_note("touch made", "because the sandbox is read-only");
}

TEST(a_change_to_the_git_config_is_explained)
{
    assert_note("sed -i s/x/x/ .git/config", "cannot remove or replace");
    use_rig("old_mounts");
    assert_note("git remote add origin /nowhere", "could run code outside the sandbox");
    assert_note("git checkout -B topic --track main", "could run code outside the sandbox");
}

TEST(a_commit_in_a_worktree_names_its_setting)
{
    on_host("git worktree add -q ~/tree");
    scene.directory = at("~/tree");
    assert_note("git commit --allow-empty -m x", "/sandbox allow commits");
}

TEST(a_signed_commit_is_explained)
{
    put_program(
        "~/private/gpg",
        "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature\n");
    assert_note(fmt("git -c gpg.program=%s commit -S --allow-empty -m x", at("~/private/gpg")),
                "cannot be signed in the sandbox");
    on_host("git config --global commit.gpgsign true");
    assert_has(model_gets("git commit --allow-empty -m y"), "That commit is not signed");
}

TEST(the_network_names_the_host_to_allow)
{
    const char *note = "/sandbox network allow registry.invalid";
    assert_has(model_gets("curl -sS https://registry.invalid/"), note);
    assert_has(in_shell("!git clone https://registry.invalid/x.git\n"), note);
}

TEST(an_ordinary_failure_gets_no_note)
{
    static const char *const scripts[] = {"false",
                                          "cat missing",
                                          "cat ~/missing",
                                          "no-such-program",
                                          "./file.txt",
                                          "cat /usr/missing",
                                          "cd /no/such/place",
                                          "echo 'Permission denied'; false",
                                          "echo 'file.txt: Read-only file system'; false",
                                          "echo ~/private/notes: Permission denied; false",
                                          "curl -sS http://127.0.0.1:1/",
                                          "cat ~/private/notes; true",
                                          "python3 -c 'import nothing'",
                                          "python3 -c 'open(\"nothing\")'",
                                          "echo 'a.c:53: could not resolve dependency'; false",
                                          "cat < /missing"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_lacks(model_gets(scripts[i]), NOTE);
}

TEST(a_write_to_the_private_home_is_mentioned_once)
{
    const char *output = in_shell(
        "!mkdir -p ~/.cache; touch ~/.cache/x\n!echo first\n!touch ~/kept\n!touch ~/second\n");
    const char *note = strstr(output, "private home");
    assert_has(output, "first\n");
    assert_has(strstr(output, "first\n"), "~/kept was written to the sandbox's private home");
    assert_lacks(note + 1, "private home");
}

TEST(explain_gives_the_plan_and_single_verdicts)
{
    set_variable("DATABASE_URL", CANARY);
    configure("'sandbox_network_allow': ['*.example.org']");
    const char *plan = in_shell("/sandbox explain\n");
    assert_has(plan, fmt("write    %s (", scene.project));
    assert_has(plan, fmt("private  %s/.git/config (", scene.project));
    assert_has(plan, "\nGuarantees:\n");
    assert_has(strstr(plan, "Variables withheld"), "DATABASE_URL");
    assert_lacks(plan, CANARY);
    static const char *const verdicts[][2] = {
        {"https://me@Example.org:8443?q=a@b", "/sandbox network allow example.org:8443\n"},
        {"file.txt", "can be read and changed"},
        {"~/private/notes", "/sandbox allow read"},
        {"/usr/bin", "read-only"},
        {".git/hooks", "could run code"},
        {"/tmp", "does not last"},
        {"DATABASE_URL", "/sandbox allow env DATABASE_URL"},
        {"$LANG", "is passed"},
        {"a.example.org", "by the rule *.example.org"},
        {"localhost:81", "/sandbox port allow 81"},
        {"Makefile.am", "can be read and changed"},
        {"https://example.net/x", "/sandbox network allow example.net"}};
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        assert_has(in_shell(fmt("/sandbox explain %s\n", verdicts[i][0])), verdicts[i][1]);
}

TEST(a_dry_run_prints_the_launch_and_runs_nothing)
{
    set_variable("DATABASE_URL", CANARY);
    configure("'sandbox_env_allow': ['DATABASE_URL'], 'sandbox_limits': {'processes': 77}");
    struct outcome outcome = dgc("", ARGS("run", "--dry-run", "--", "touch", "made here"));
    assert_int_equal(outcome.status, 0);
    assert_has(outcome.out, "Limits: 77 processes");
    assert_has(outcome.out, "bwrap ");
    assert_has(outcome.out, "--unshare-net");
    assert_has(outcome.out, "touch 'made here'");
    assert_lacks(outcome.all, CANARY);
    assert_false(exists("made here"));
}

TEST(the_log_has_commands_and_grants_but_no_value)
{
    set_variable("DATABASE_URL", CANARY);
    in_shell("/sandbox allow env DATABASE_URL\n!TOKEN='two words' sh -c 'exit 3'\n!echo " CANARY
             " $DATABASE_URL\n/sandbox off\n!true\n");
    in_shell("!C=$(echo words) D=(a words) E+=words F[0]=words\n!echo `G=words` --env=J=words "
             "\"K=a\\\"words\"\n");
    dgc("", ARGS("run", "--sandbox", "read-only", "--network", "on", "env", "KEY=hunter2", "true"));
    dgc("", ARGS("run", "no-such-program"));
    const char *log = in_shell("/sandbox log\n");
    assert_has(log, "not executed (No such file or directory): no-such-program");
    assert_has(log, "grant sandbox_env_allow DATABASE_URL");
    assert_has(log, "command [on, bwrap, network off] exited 3: TOKEN=*** sh -c 'exit 3'");
    assert_has(log, "command [off, none, network on] exited 0: true");
    assert_has(log, "command [read-only, bwrap, network on] exited 0: env");
    const char *stored = get("~/.dgc/sandbox.jsonl");
    assert_lacks(stored, CANARY);
    assert_lacks(stored, "words");
    assert_lacks(stored, "hunter2");
    assert_string_equal(on_host("stat -c %a ~/.dgc/sandbox.jsonl"), "600\n");
}

TEST(the_log_is_capped)
{
    on_host(
        "yes '{}' | head -c 1048575 > ~/.dgc/sandbox.jsonl; echo ancient > ~/.dgc/sandbox.1.jsonl");
    const char *log = in_shell("!: older\n!: newer\n/sandbox log\n");
    assert_has(log, "exited 0: : older");
    assert_has(log, "exited 0: : newer");
    assert_lacks(get("~/.dgc/sandbox.1.jsonl"), "ancient");
    assert_true(strlen(get("~/.dgc/sandbox.jsonl")) < 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_hidden_path_names_its_grant),
        CONFINED(a_read_only_path_names_its_rule),
        CONFINED(a_change_to_the_git_config_is_explained),
        CONFINED(a_commit_in_a_worktree_names_its_setting),
        CONFINED(a_signed_commit_is_explained),
        CONFINED(the_network_names_the_host_to_allow),
        CONFINED(an_ordinary_failure_gets_no_note),
        CONFINED(a_write_to_the_private_home_is_mentioned_once),
        CONFINED(explain_gives_the_plan_and_single_verdicts),
        CONFINED(a_dry_run_prints_the_launch_and_runs_nothing),
        CONFINED(the_log_has_commands_and_grants_but_no_value),
        CONFINED(the_log_is_capped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
