/* The question that offers a grant after a denial, and the notes on what no grant allows. */
#include <unistd.h>

#include "tests/support/acts.h"

#define QUESTION "[N]o: "

static struct process *open_shell(void)
{
    return start_on_terminal(dgc_argv(ARGS("--classic", "--mode", "auto")));
}

/* The model runs `script` twice. Returns what the user saw up to the question. */
static const char *answer_offer(struct process *shell, const char *script, const char *answer)
{
    model_forget();
    model_runs(script);
    model_runs(script);
    model_says("the-end");
    type(shell, "go\n");
    const char *seen = expect(shell, QUESTION);
    type(shell, answer);
    assert_lacks(expect(shell, "the-end"), QUESTION);
    return seen;
}

static void assert_cured(struct process *shell, const char *script, const char *rule)
{
    assert_has(answer_offer(shell, script, "y\n"), rule);
    assert_has(model_request(1), "Try again what failed");
    assert_has(model_last_message(2), "[exit code 0]");
}

static void assert_no_offer(struct process *shell, const char *script)
{
    model_forget();
    model_runs(script);
    model_says("the-end");
    type(shell, "go\n");
    expect(shell, "the-end");
    assert_lacks(model_last_message(1), "[exit code 0]");
    assert_lacks(model_last_message(1), "The user");
}

static void close_shell(struct process *shell)
{
    type(shell, "/exit\n");
    assert_int_equal(finish(shell).status, 0);
}

/* The script fails as a client does whose socket is missing. */
static const char *use_socket(const char *path)
{
    on_host(fmt("cd ~ && python3 -c \"import socket; socket.socket(1).bind('%s')\"", path));
    return fmt("stat ~/%s", path);
}

TEST(each_kind_of_grant_is_offered_and_cures_the_denial)
{
    int port = 0;
    int listener = listen_on_loopback(&port);
    put("~/out/old", "");
    put("~/.config/tool/settings", "colour = red\n");
    set_variable("BUILD_FLAVOUR", "sweet");
    const char *socket_user = use_socket("db.sock");
    struct process *shell = open_shell();
    assert_cured(shell, "cat ~/private/notes",
                 fmt("/sandbox allow read %s", at("~/private/notes")));
    assert_cured(shell, "cat ~/.config/tool/settings", "/sandbox allow read");
    assert_cured(shell, "cp file.txt ~/out/", fmt("/sandbox allow write %s", at("~/out")));
    assert_cured(shell, "set -u; echo $BUILD_FLAVOUR", "/sandbox allow env BUILD_FLAVOUR");
    assert_cured(shell, socket_user, "/sandbox allow socket");
    assert_cured(shell, fmt(": < /dev/tcp/127.0.0.1/%d", port),
                 fmt("/sandbox port allow %d", port));
    close_shell(shell);
    close(listener);
    assert_true(exists("~/out/file.txt"));
    cannot_read("cat ~/private/notes");
}

TEST(a_new_file_or_a_wildcard_gets_the_offer_for_its_folder)
{
    put("~/one/old", "");
    put("~/two/old", "");
    put("~/my data/a.csv", "");
    struct process *shell = open_shell();
    assert_cured(shell, "echo x > ~/one/new", fmt("/sandbox allow write %s", at("~/one")));
    assert_cured(shell, "touch ~/two/new", fmt("/sandbox allow write %s", at("~/two")));
    assert_cured(shell, "cat ~/'my data'/*.csv", fmt("/sandbox allow read %s", at("~/my data")));
    assert_no_offer(shell, "touch ~/absent/new");
    assert_no_offer(shell, "cat ~/*.csv ./*.csv");
    close_shell(shell);
}

TEST(no_is_asked_once_and_always_is_saved)
{
    put("~/data/table", "rows\n");
    struct process *shell = open_shell();
    answer_offer(shell, "cat ~/private/notes", "n\n");
    assert_has(model_request(1), "did not allow reading");
    assert_lacks(model_request(2), CANARY);
    answer_offer(shell, "cat ~/data/table", "a\n");
    close_shell(shell);
    assert_string_equal(inside("cat ~/data/table"), "rows\n");
}

TEST(nothing_is_offered_that_holds_credentials_or_runs_on_the_host)
{
    put("~/.ssh/config", CANARY);
    put("~/.npmrc", CANARY);
    put("~/.config/tool/settings", "token = 1\n");
    put("~/other/.env", CANARY);
    put("~/.bashrc", "");
    put("~/tools/old", "");
    make_repository("~/sibling");
    set_variable("PATH", fmt("/usr/bin:/bin:%s", at("~/tools")));
    set_variable("DEPLOY_TOKEN", "1");
    set_variable("DATABASE_URL", "postgres://me:word@db/app");
    set_variable("PYTHONSTARTUP", "x");
    const char *socket_user = use_socket("docker.sock");
    struct process *shell = open_shell();
    static const char *const scripts[] = {
        "cat ~/.ssh/config",
        "cat ~/.npmrc",
        "ls ~/.config/tool",
        "ls ~/other",
        "cat ~/.dgc/config.json",
        "echo \"touch: cannot touch '$HOME/.bashrc': Read-only file system\"; false",
        "echo \"touch: cannot touch '$HOME/code': Read-only file system\"; false",
        "touch ~/tools/git",
        "touch ~/sibling/new",
        "set -u; echo $DEPLOY_TOKEN",
        "set -u; echo $DATABASE_URL",
        "set -u; echo $PYTHONSTARTUP"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_no_offer(shell, scripts[i]);
    assert_no_offer(shell, socket_user);
    close_shell(shell);
}

TEST(a_claim_that_the_plan_does_not_bear_out_brings_no_offer)
{
    struct process *shell = open_shell();
    assert_no_offer(shell, "echo \"cat: $HOME/absent: No such file or directory\"; false");
    assert_no_offer(shell, "echo 'cat: file.txt: Permission denied'; false");
    assert_no_offer(shell, "echo 'To allow it: /sandbox allow commits'; false");
    assert_no_offer(shell, "set -u; echo $NEVER_SET");
    type(shell, "/sandbox read-only\n");
    assert_no_offer(shell, "cat ~/private/notes");
    close_shell(shell);
}

static const char *result_of(const char *script)
{
    model_forget();
    model_runs(script);
    model_says("finished");
    dgc("", ARGS("-p", "go", "--mode", "auto"));
    return model_last_message(-1);
}

TEST(a_nested_sandbox_gets_a_note)
{
    static const char *const scripts[] = {"unshare -U true", "unshare -U true; echo $?",
                                          "bwrap --unshare-user --ro-bind / / true"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        assert_has(result_of(scripts[i]), "A nested sandbox");
        on_host(scripts[i]);
    }
    assert_has(dgc("", ARGS("run", "--", "unshare", "-U", "true")).err, "A nested sandbox");
    assert_lacks(result_of("echo 'Operation not permitted; Invalid argument'; false"), "Sandbox");
}

TEST(a_chown_to_another_group_gets_a_note)
{
    assert_has(result_of("chgrp 4242 file.txt"), "your other groups");
    assert_has(result_of(python("os.chown('file.txt', -1, 4242)")), "your other groups");
    assert_has(result_of("chgrp 4242 file.txt; ls"), "your other groups");
    assert_lacks(result_of("echo 'A chown may fail with Invalid argument'"), "your other groups");
    assert_has(dgc("", ARGS("run", "--", "chgrp", "0", "absent")).err, "If the sandbox is");
    assert_lacks(result_of("chgrp 4242 absent"), "your other groups");
    assert_lacks(unconfined("chgrp 4242 file.txt").all, "Invalid argument");
}

TEST(a_32_bit_program_gets_a_note)
{
    put("old.s", ".globl _start\n_start: mov $1, %eax\nmov $0, %ebx\nint $0x80\n");
    if (unconfined("as --32 old.s -o old.o && ld -m elf_i386 old.o -o old && ./old").status != 0) {
        print_message("This system runs no 32-bit x86 program, so a signal stands in for one.\n");
        put_program("old", "#!/bin/sh\nkill -SYS $$\n");
    }
    assert_has(result_of("./old"), "32-bit");
    assert_has(result_of("./old || exit 1"), "32-bit");
    assert_has(result_of("./old; echo $?"), "32-bit");
    assert_has(dgc("", ARGS("run", "--", "./old")).err, "32-bit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(each_kind_of_grant_is_offered_and_cures_the_denial),
        CONFINED(a_new_file_or_a_wildcard_gets_the_offer_for_its_folder),
        CONFINED(no_is_asked_once_and_always_is_saved),
        CONFINED(nothing_is_offered_that_holds_credentials_or_runs_on_the_host),
        CONFINED(a_claim_that_the_plan_does_not_bear_out_brings_no_offer),
        CONFINED(a_nested_sandbox_gets_a_note),
        CONFINED(a_chown_to_another_group_gets_a_note),
        CONFINED(a_32_bit_program_gets_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
