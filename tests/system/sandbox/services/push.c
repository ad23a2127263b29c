/* Pushing through the host, and Git LFS. */
#include "tests/support/forge.h"
#include "tests/support/pane.h"

#define GRANT "'sandbox_git_remotes': ['origin']"
#define MAY_PUSH GRANT ", 'permissions': {'allow': ['GitPush(origin)']}"
#define COMMIT "git commit -q --allow-empty -m more"

static const char *remote_refs(void)
{
    return forge_git("origin", "show-ref");
}

static void pushes_in_every_way(const char *server)
{
    forge_add_remote(server, "origin");
    put_program("~/forge/origin.git/hooks/update",
                "#!/bin/sh\necho \"thanks for $1\"; test $1 != refs/heads/locked\n");
    configure(MAY_PUSH);
    const char *output =
        inside("head -c 6000000 /dev/urandom > large && git add . && git commit -qm large && "
               "git tag -am first v1 && git push -u --atomic origin main main:topic --tags 2>&1 && "
               "git rev-parse origin/topic");
    assert_string_equal(on_host("git config branch.main.remote"), "origin\n");
    assert_has(output, "remote: thanks for refs/tags/v1");
    assert_has(output, forge_git("origin", "rev-parse main"));
    assert_string_equal(forge_git("origin", "rev-parse v1"), on_host("git rev-parse v1"));
    struct outcome partly = confined(COMMIT "; git push origin main main:locked");
    assert_int_equal(partly.status, 1);
    assert_has(partly.err, "main -> locked (hook declined)");
    assert_string_equal(forge_git("origin", "rev-parse main"), on_host("git rev-parse main"));
    /* The clone is shallow, and its pack is as large. */
    inside("git clone -q --depth 1 $(git remote get-url origin) /tmp/copy && cmp large "
           "/tmp/copy/large "
           "&& cd /tmp/copy && " COMMIT " && git push -q origin HEAD:shallow");
    assert_has(remote_refs(), "refs/heads/shallow");
}

TEST(pushes_over_ssh)
{
    pushes_in_every_way(forge_serve_ssh());
}

TEST(pushes_over_http)
{
    pushes_in_every_way(forge_serve_http());
}

TEST(pushes_to_an_empty_remote_with_sha256)
{
    on_host(fmt("rm -rf .git; git init -q -b main --object-format=sha256; " COMMIT
                "; git remote add "
                "origin %sorigin.git; git init -q --bare --object-format=sha256 ~/forge/origin.git",
                forge_serve_ssh()));
    configure(MAY_PUSH);
    inside("git push -q origin main");
    assert_string_equal(forge_git("origin", "rev-parse main"), on_host("git rev-parse main"));
}

static void is_refused(const char *script, const char *reason)
{
    const char *before = remote_refs();
    struct outcome refused = confined(script);
    assert_has(refused.err, reason);
    assert_int_not_equal(refused.status, 0);
    assert_string_equal(remote_refs(), before);
}

TEST(the_rules_decide_where_nobody_can_be_asked)
{
    const char *url = forge_add_remote(forge_serve_http(), "origin");
    const char *push = "git push origin main:topic";
    configure(GRANT ", 'permissions': {'allow': ['*', 'GitPush(other)']}");
    is_refused(push, "/permissions allow GitPush(origin)");
    assert_has(tool_gives(AUTO_MODE, "bash", fmt("{'command': '%s'}", push)),
               "nobody can be asked");
    configure(GRANT ", 'permissions': {'allow': ['GitPush'], 'ask': ['GitPush(or*)']}");
    is_refused(push, "the ask rule GitPush(or*)");
    on_host(fmt("git remote add alias %s", url));
    configure(GRANT ", 'permissions': {'allow': ['GitPush'], 'deny': ['GitPush(alias)']}");
    is_refused(push, "the deny rule GitPush(alias)");
    configure(GRANT);
    in_shell(fmt("/permissions allow GitPush(origin)\n!%s\n", push));
    assert_has(remote_refs(), "topic");
    const char *log = in_shell("/sandbox log\n");
    assert_has(log, "push origin refused: create refs/heads/topic");
    assert_has(log, "push origin done: create refs/heads/topic");
}

TEST(no_rule_allows_what_could_lose_work)
{
    forge_add_remote(forge_serve_http(), "origin");
    const char *news = forge_commit("origin");
    forge_git("origin", "tag v1 main~ && git branch topic main");
    configure(MAY_PUSH);
    on_host("git fetch -q origin; " COMMIT);
    is_refused("git push origin :topic", "deletes a ref");
    is_refused("git push -f origin main", "forces an update");
    is_refused("git push -f origin origin/main:refs/tags/v1", "forces an update");
    is_refused("git push -o merge origin main:new", "sends the server an option");
    /* Once the remote has the replacement too, both repositories call the push a fast-forward. */
    inside(fmt("git replace --graft main %s git push -q origin 'refs/replace/*'", news));
    is_refused("git merge-base --is-ancestor origin/main main && git push origin main",
               "forces an update");
    on_host("git push -qf origin main");
}

TEST(a_false_old_id_changes_nothing)
{
    const char *url = forge_add_remote(forge_serve_http(), "origin");
    forge_commit("origin");
    configure(MAY_PUSH);
    const char *before = remote_refs();
    const char *script =
        fmt(COMMIT "; line=\"$(git rev-parse main~) $(git rev-parse main) refs/heads/main\"; { "
                   "printf 'connect git-receive-pack\\n%%04x%%s0000' $((${#line} + 4)) \"$line\"; "
                   "echo main | git pack-objects -q --revs --stdout; } | git remote-dgc origin %s",
            url);
    assert_has(inside(fmt("%s | tr -d '\\0'", script)), "ng refs/heads/main stale info");
    assert_string_equal(remote_refs(), before);
}

TEST(a_push_url_decides_where_pushes_go)
{
    const char *server = forge_serve_http();
    const char *url = forge_add_remote(server, "origin");
    on_host(fmt("git remote set-url --push origin %s; git remote remove fork",
                forge_add_remote(server, "fork")));
    configure(MAY_PUSH);
    inside("git push -q origin main:topic");
    assert_has(forge_git("fork", "show-ref"), "topic");
    is_refused(fmt("echo connect git-receive-pack | git remote-dgc origin %s", url), "for pushes");
}

TEST(each_push_asks_and_shows_its_refs)
{
    const char *url = forge_add_remote(forge_serve_http(), "origin");
    forge_commit("origin");
    forge_git("origin", "branch spent main && git branch behind main~");
    const char *before = remote_refs();
    const char *push = "!git push -f origin main main:behind main:new :spent";
    on_host(COMMIT);
    configure(GRANT);
    pane_start("");
    pane_enter(push);
    const char *question = pane_shows("y yes");
    assert_has(question, fmt("origin (%s)", url));
    assert_has(question, "FORCE refs/heads/main");
    assert_has(question, "DELETE refs/heads/spent");
    assert_has(question, "update refs/heads/behind");
    assert_has(question, "create refs/heads/new");
    assert_lacks(question, "GitPush");
    KEYS("n");
    pane_shows("exit code 1");
    assert_string_equal(remote_refs(), before);
    pane_enter(push);
    pane_shows("y yes");
    KEYS("y");
    pane_shows("forced update");
    assert_lacks(remote_refs(), "spent");
    pane_enter("!git push origin main:third");
    assert_has(pane_shows("y yes"), "GitPush(origin)");
    KEYS("a", "Enter");
    pane_shows("main -> third");
    pane_enter("!git push origin main:fourth");
    pane_shows("main -> fourth");
    pane_finish();
    assert_has(on_host("cat ~/.dgc/project-settings/*/config.json"), "GitPush(origin)");
}

TEST(only_the_main_agents_commands_are_served)
{
    const char *url = forge_add_remote(forge_serve_http(), "origin");
    const char *attempt = fmt("git push origin HEAD:refs/heads/topic; echo connect git-upload-pack "
                              "| /run/dgc/supervisor remote origin %s",
                              url);
    configure(MAY_PUSH);
    assert_has(dgc("", ARGS("run", "--sandbox", "read-only", "--", "sh", "-c", attempt)).err,
               "cannot be called here");
    model_starts_tasks(ARGS("helper"));
    model_says("done");
    model_select("helper");
    model_runs(attempt);
    model_says("done");
    dgc("", ARGS("-p", "go", "--mode", "auto"));
    assert_has(model_last_message(-1), "cannot be called here");
    model_forget();
    model_select("");
    put("attempt", attempt);
    configure(GRANT ", 'permissions': {'allow': ['GitPush(origin)', 'Bash']}, 'hooks': "
                    "{'PreToolUse': [{'hooks': [{'type': 'command', 'command': 'sh attempt 2> "
                    "said; true'}]}]}");
    tool_gives(AUTO_MODE, "bash", "{'command': 'true'}");
    assert_has(get("said"), "cannot be called here");
    model_forget();
    model_runs(attempt);
    model_says(js("{'findings': []}"));
    dgc("", ARGS("review"));
    assert_has(model_request(-1), "cannot be called here");
    assert_false(exists("~/forge/log"));
    confined(attempt);
    assert_has(remote_refs(), "topic");
}

static void moves_large_files(void)
{
    on_host(
        "git lfs install; git lfs track '*.bin'; echo one > a.bin; echo two > b.bin; git add .; "
        "git commit -qm data");
    configure(GRANT);
    assert_has(confined("git push origin main").all, "no rule allows this push");
    assert_false(exists("~/forge/stored"));
    configure(MAY_PUSH);
    inside("git push -q origin main");
    assert_string_equal(on_host("cat ~/forge/stored/* | sort"), "one\ntwo\n");
    configure(GRANT);
    assert_string_equal(inside("rm -r .git/lfs/objects *.bin; git checkout -q . && cat *.bin"),
                        "one\ntwo\n");
}

TEST(large_files_travel_over_http)
{
    forge_add_remote(forge_serve_http(), "origin");
    moves_large_files();
    on_host("rm -r .git/lfs/objects ~/forge/stored; git config --global lfs.transfer.maxRetries 1");
    struct outcome failed = confined("git lfs fetch");
    assert_int_not_equal(failed.status, 0);
    assert_has(failed.all, "outside the sandbox");
    assert_lacks(failed.all, CANARY);
}

TEST(a_day_of_git_needs_no_step_outside)
{
    const char *server = forge_serve_http();
    const char *library = forge_add_remote(server, "library");
    on_host(fmt("set -e; git remote remove library; git submodule -q add %s lib; git lfs track "
                "'*.bin'; git add .; git commit -qm start; git submodule -q deinit lib; rm -r "
                ".git/modules; ssh-keygen -q -t ed25519 -N '' -f ~/key; echo \"me $(cat "
                "~/key.pub)\" > ~/signers; for s in 'gpg.format ssh' 'user.signingKey ~/key' "
                "'commit.gpgSign true' 'gpg.ssh.allowedSignersFile ~/signers'; do git config "
                "--global $s; done",
                library));
    forge_add_remote(server, "origin");
    configure(fmt("'sandbox_git_remotes': ['origin', '%s'], 'sandbox_git_signing': true, "
                  "'permissions': {'allow': ['GitPush(origin)']}",
                  library));
    forge_commit("origin");
    on_host("rm -f .git/hooks/*");
    const char *said = in_shell(
        "!git submodule -q update --init && git lfs install --local && git switch -qc topic\n"
        "!echo large > a.bin && git add a.bin && git commit -qm data\n"
        "!git pull -q --rebase origin main && git branch -m work && git push -qu origin work\n");
    assert_lacks(said, "exit code");
    assert_string_equal(on_host("git log -1 --format=%G?; git rev-parse --abbrev-ref @{u}; cat "
                                "lib/file.txt ~/forge/stored/*"),
                        "G\norigin/work\none\nlarge\n");
    assert_string_equal(forge_git("origin", "rev-parse work work~"),
                        on_host("git rev-parse HEAD origin/main"));
    assert_false(exists(".git/hooks/pre-push"));
}

TEST(large_files_travel_with_a_token_from_ssh)
{
    const char *web = forge_serve_http();
    forge_add_remote(forge_serve_ssh(), "origin");
    on_host("rm ~/.git-credentials");
    put_program("~/sshd/git-lfs-authenticate",
                js("#!/bin/sh\necho `{'href': '%slfs', 'header': {'Authorization': 'Basic %s'}}`\n",
                   web, on_host("printf tester:" CANARY " | base64 -w0")));
    moves_large_files();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(pushes_over_ssh),
        CONFINED(pushes_over_http),
        CONFINED(pushes_to_an_empty_remote_with_sha256),
        CONFINED(the_rules_decide_where_nobody_can_be_asked),
        CONFINED(no_rule_allows_what_could_lose_work),
        CONFINED(a_false_old_id_changes_nothing),
        CONFINED(a_push_url_decides_where_pushes_go),
        CONFINED(each_push_asks_and_shows_its_refs),
        CONFINED(only_the_main_agents_commands_are_served),
        CONFINED(large_files_travel_over_http),
        CONFINED(a_day_of_git_needs_no_step_outside),
        CONFINED(large_files_travel_with_a_token_from_ssh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
