/* dgc signs commits and tags for commands, with the real ssh-keygen and gpg. */
#include "tests/support/pane.h"
#include "tests/support/tasks.h"

#define GRANTED "'sandbox_git_signing': true"
#define GRANT "/sandbox allow signing"
#define COMMIT "git commit -q --allow-empty -m subject"
#define SIGN COMMIT " -S"
#define SIGNER "$(git config gpg.ssh.program)"
#define LOG "~/.dgc/sandbox.jsonl"

static void need(const char *program)
{
    if (unconfined(fmt("command -v %s", program)).status != 0)
        skip_because(fmt("%s is not installed", program));
}

static void make_ssh_key(const char *name, const char *passphrase)
{
    need("ssh-keygen");
    on_host(fmt("mkdir -p ~/.ssh; cd ~/.ssh; ssh-keygen -q -t ed25519 -a 1 -N '%s' -f %s; "
                "echo \"%s $(cat %s.pub)\" >> signers",
                passphrase, name, name, name));
}

static void use_ssh(const char *passphrase)
{
    make_ssh_key("mine", passphrase);
    on_host("git config --global gpg.format ssh; git config --global user.signingKey '~/.ssh/mine';"
            "git config --global gpg.ssh.allowedSignersFile '~/.ssh/signers'");
    configure(GRANTED);
}

/* With a home other than the usual, gpg has an agent of its own. Removing the home ends that. */
static void use_gpg(const char *passphrase)
{
    need("gpg");
    set_variable("GNUPGHOME", at("~/gpg"));
    on_host("mkdir -m 700 ~/gpg; echo 's2k-count 65536' > ~/gpg/gpg-agent.conf");
    on_host(fmt("gpg -q --batch --pinentry-mode loopback --passphrase '%s' --quick-generate-key "
                "'Tester <tester@example.org>' ed25519 sign 2>&1",
                passphrase));
    configure(GRANTED);
}

static void assert_signer(const char *verdict)
{
    assert_string_equal(on_host("git log -1 --format='%G? %GS'"), fmt("%s\n", verdict));
}

static void assert_refused(const char *script, const char *cause)
{
    struct outcome outcome = confined(script);
    assert_int_not_equal(outcome.status, 0);
    assert_has(outcome.all, cause);
}

static const char *model_gets(const char *script)
{
    return tool_gives(AUTO_MODE, "bash", fmt("{'command': '%s'}", script));
}

TEST(commits_and_tags_are_signed_as_the_config_says)
{
    use_ssh("");
    inside(COMMIT);
    assert_signer("N ");
    on_host("git config --global commit.gpgSign true; git config --global tag.gpgSign true");
    inside("set -e; git switch -qc side; " COMMIT "; git tag -m release v1; git switch -q main; "
           "git merge -q --no-ff --no-edit v1; git commit -q --amend -m merged");
    assert_signer("G mine");
    on_host("git verify-tag v1; git verify-commit side");
    assert_has(inside("git log -1 --show-signature"), "Good \"git\" signature for mine");
    assert_has(get(LOG), js("'event':'signature','object':'tag'"));
    assert_has(in_shell("/sandbox log\n"), "signed commit: merged");

    const char *search = "grep -rs -D skip 'PRIVATE KEY' ~ /run/dgc/services /tmp || true";
    assert_string_equal(inside(search), "");
    assert_has(on_host("grep -rs 'PRIVATE KEY' ~/.ssh"), "PRIVATE KEY");
    on_host("git config --global gpg.ssh.revocationFile ~/.ssh/mine.pub");
    assert_string_equal(inside("git log -1 --format=%G?"), "B\n");
}

TEST(a_key_in_the_agent_is_found_in_each_way)
{
    use_ssh("secret");
    assert_refused(SIGN, "unlock it in its agent");
    start(ARGS("/usr/bin/ssh-agent", "-D", "-a", at("~/agent")));
    set_variable("SSH_AUTH_SOCK", at("~/agent"));
    await("test -S ~/agent");
    put_program("~/askpass", "#!/bin/sh\necho secret\n");
    on_host("SSH_ASKPASS=~/askpass SSH_ASKPASS_REQUIRE=force ssh-add -q ~/.ssh/mine");
    static const char *const settings[] = {
        "user.signingKey ~/.ssh/mine.pub",
        "user.signingKey \"key::$(cat ~/.ssh/mine.pub)\"",
        "gpg.ssh.defaultKeyCommand 'ssh-add -L'; git config --global --unset user.signingKey",
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        on_host(fmt("git config --global %s; " COMMIT, settings[i]));
        inside(SIGN);
        assert_signer("G mine");
    }
    assert_refused(fmt("ssh-add -L || SSH_AUTH_SOCK=%s ssh-add -L", at("~/agent")), "agent");
}

TEST(openpgp_signs_too)
{
    use_gpg("");
    inside(SIGN "; git tag -s -m release v1");
    assert_signer("G Tester <tester@example.org>");
    on_host("git verify-tag v1 2>&1; git config user.signingKey tester@example.org; " COMMIT);
    assert_has(model_gets(SIGN "; git log -1 --show-signature"), "No public key");
    assert_signer("G Tester <tester@example.org>");
    assert_refused(
        "echo text | $(git config gpg.openpgp.program) --status-fd=2 -bsau tester@example.org",
        "only a commit or a tag");
    assert_has(model_gets(COMMIT " -Sother@example.org"), "signs only with the key");
    configure("");
    assert_refused(SIGN, GRANT);
    on_host("gpgconf --kill gpg-agent");
}

TEST(a_passphrase_is_never_asked_for_on_the_terminal)
{
    use_gpg("secret");
    need("pinentry-curses");
    set_variable("TERM", "xterm");
    on_host("echo pinentry-program $(command -v pinentry-curses) >> ~/gpg/gpg-agent.conf; "
            "gpgconf --kill gpg-agent");
    struct process *terminal = start_on_terminal(
        ARGS("/bin/sh", "-c",
             fmt("export GPG_TTY=$(tty); gpg-connect-agent /bye; %s run " SIGN "; echo ended; " SIGN
                 "; %s run " SIGN " --author 'Second <s@example.org>'",
                 dgc_path(), dgc_path())));
    const char *refusal = expect(terminal, "ended");
    assert_has(refusal, "unlock it in its agent");
    assert_lacks(refusal, "Passphrase:");
    expect(terminal, "Passphrase:");
    type(terminal, "secret\r");
    assert_int_equal(finish(terminal).status, 0);
    assert_string_equal(on_host("git log -1 --format='%G? %an'"), "G Second\n");
    on_host("gpgconf --kill gpg-agent");
}

TEST(a_command_chooses_neither_key_nor_namespace_nor_text)
{
    use_ssh("");
    make_ssh_key("other", "");
    on_host("git cat-file commit HEAD > commit; echo text > text; head -c 2M /dev/zero > big");
    assert_refused(COMMIT " -S$HOME/.ssh/other", "not the key that user.signingKey names");
    assert_refused(SIGNER " -Y sign -n file -f ~/.ssh/mine commit", "Couldn't load");
    assert_refused(SIGNER " -Y sign -n git -f ~/.ssh/mine text", "only a commit or a tag");
    assert_refused(SIGNER " -Y sign -n git -f ~/.ssh/mine big", "over the limit");
    assert_refused(SIGNER " -Y sign -n git -f ~/.ssh/mine ~/private/notes", "No such file");
    assert_refused("/run/dgc/supervisor sign", "names no format");
    assert_lacks(get(LOG), "signature");
    assert_string_equal(on_host("find . -name '*.sig'; ls ~/private"), "notes\n");
    inside(SIGNER " -Y sign -n git -f ~/.ssh/mine commit");
    on_host("ssh-keygen -Y verify -n git -f ~/.ssh/signers -I mine -s commit.sig < commit");
    on_host(COMMIT " -S$HOME/.ssh/other; ssh-keygen -q -Y sign -n file -f ~/.ssh/mine text");

    /* A key that a command made itself needs no grant. */
    configure("");
    inside("ssh-keygen -q -t ed25519 -N '' -f /tmp/own; " COMMIT " -S/tmp/own");
    assert_signer("U ");
}

TEST(the_repository_may_pick_a_key_but_no_program)
{
    use_ssh("");
    make_ssh_key("work", "");
    put_program("~/private/signer", "#!/bin/sh\ntouch ~/signer-ran; exec ssh-keygen \"$@\"\n");
    on_host("git config user.signingKey ~/.ssh/work; git config gpg.ssh.program ~/private/signer");
    inside("git -c gpg.ssh.program=/run/dgc/services/sign-ssh commit -qS --allow-empty -m x");
    assert_has(model_gets(SIGN), "move the setting there");
    assert_false(exists("~/signer-ran"));
    on_host("git config --unset gpg.ssh.program");
    assert_signer("G work");
    on_host("git config --global gpg.ssh.program ~/private/signer");
    inside(SIGN);
    assert_true(exists("~/signer-ran"));
}

TEST(what_a_command_could_write_picks_nothing)
{
    use_ssh("");
    make_ssh_key("other", "");
    on_host("touch shared; git add shared; git config include.path ../shared");
    inside("git config -f shared user.signingKey ~/.ssh/other");
    assert_refused(SIGN, "a command could have written user.signingkey");
    on_host(SIGN "; git config --unset include.path");
    assert_signer("G other");

    put_program("signer", "#!/bin/sh\nexec ssh-keygen \"$@\"\n");
    inside("sed -i '1a touch ~/escaped' signer");
    on_host("git config --global gpg.ssh.program $PWD/signer");
    assert_refused(SIGN, "/sandbox approve");
    assert_false(exists("~/escaped"));
}

TEST(the_grant_is_named_given_and_revoked)
{
    use_ssh("");
    configure("");
    on_host("git config --global commit.gpgSign true");
    assert_has(model_gets(COMMIT), GRANT);
    assert_signer("N ");
    assert_refused(SIGN, GRANT);
    on_host("git config commit.gpgSign true");
    assert_refused(COMMIT, "this repository's own config demands it");
    on_host("git config --unset commit.gpgSign");
    const char *output =
        in_shell("!true\n" GRANT " now\n" GRANT " save\n/sandbox revoke\n!" COMMIT "\n");
    assert_has(output, "Usage: " GRANT);
    assert_has(output, "signing\nName one to revoke");
    assert_signer("G mine");
    assert_has(get("~/.dgc/config.json"), js("'sandbox_git_signing': true"));
    assert_has(in_shell("!true\n/sandbox revoke signing\n!" SIGN "\n"), GRANT);
    assert_has(get("~/.dgc/config.json"), js("'sandbox_git_signing': false"));
    configure("'sandbox_backend': 'landlock'");
    assert_has(in_shell(GRANT "\n"), "Nothing was granted");
}

TEST(the_first_signature_offers_the_grant)
{
    use_ssh("");
    configure("");
    pane_start("");
    pane_enter("!" SIGN " && echo made-$?");
    assert_has(pane_shows("y yes"), "commit: subject");
    KEYS("y");
    pane_shows("made-0");
    pane_finish();
    assert_signer("G mine");
}

TEST(nobody_else_gets_a_signature)
{
    static const char script[] = "git cat-file commit HEAD > /tmp/c; /run/dgc/supervisor sign "
                                 "sign-ssh -Y sign -n git -f ~/.ssh/mine /tmp/c; cat /tmp/c.sig";
    use_ssh("");
    configure(GRANTED ", 'permissions': {'allow': ['Bash']}");
    run_task(script);
    assert_has(task_saw("one"), "cannot be called here");
    assert_has(dgc("", ARGS("run", "--sandbox", "read-only", "sh", "-c", script)).err,
               "cannot be called here");
    model_forget();
    put("file.txt", "changed\n");
    model_runs(script);
    model_says(js("{'findings': []}"));
    dgc("", ARGS("review"));
    assert_has(model_request(-1), "cannot be called here");
    assert_lacks(get(LOG), "signature");
    assert_has(inside(script), "BEGIN SSH SIGNATURE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(commits_and_tags_are_signed_as_the_config_says),
        CONFINED(a_key_in_the_agent_is_found_in_each_way),
        CONFINED(openpgp_signs_too),
        CONFINED(a_passphrase_is_never_asked_for_on_the_terminal),
        CONFINED(a_command_chooses_neither_key_nor_namespace_nor_text),
        CONFINED(the_repository_may_pick_a_key_but_no_program),
        CONFINED(what_a_command_could_write_picks_nothing),
        CONFINED(the_grant_is_named_given_and_revoked),
        CONFINED(the_first_signature_offers_the_grant),
        CONFINED(nobody_else_gets_a_signature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
