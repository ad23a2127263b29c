/* The ~/.cache that commands keep between launches. */
#include <signal.h>
#include <unistd.h>

#include "sandbox/backends/linux/domain.h"
#include "tests/support/acts.h"
#include "tests/support/tasks.h"

#define STORE "echo kept > ~/.cache/file"
#define KEPT "~/.dgc/cache/????????????????"

static void assert_is_kept(void)
{
    inside(STORE);
    assert_string_equal(inside("cat ~/.cache/file; rm ~/.cache/file"), "kept\n");
}

static struct process *start_waiting(const char *script)
{
    struct process *process =
        start(dgc_argv(ARGS("run", "--", "sh", "-c", fmt("%s; echo ready; cat", script))));
    expect(process, "ready");
    return process;
}

TEST(it_outlives_a_crash_and_belongs_to_one_project)
{
    struct process *crashing = start_waiting(STORE "; echo lost > ~/.profile");
    kill(crashing->pid, SIGKILL);
    finish(crashing);
    assert_string_equal(inside("cat ~/.cache/file; test ! -e ~/.profile"), "kept\n");
    assert_string_equal(on_host("cat " KEPT "/file; test ! -e ~/.cache"), "kept\n");
    inside("flock -n ~/.cache chmod 0 ~/.cache");
    assert_is_kept();
    inside(STORE);
    make_repository("~/code/other");
    scene.directory = at("~/code/other");
    inside("test ! -e ~/.cache/file");
}

TEST(false_and_read_only_neither_show_nor_change_it)
{
    static const char *const script =
        "test ! -e ~/.cache/file && mkdir ~/.cache && echo >~/.cache/file";
    inside(STORE);
    configure("'sandbox_cache': false");
    inside(script);
    inside(script);
    configure("'sandbox_cache': true, 'sandbox_read_only': true");
    inside(script);
    configure("");
    assert_string_equal(inside("cat ~/.cache/file"), "kept\n");
}

TEST(a_project_can_turn_it_off_but_not_on)
{
    inside(STORE);
    put(".dgc/config.json", js("{'sandbox_cache': false}"));
    inside("test ! -e ~/.cache/file");
    put(".dgc/config.json", js("{'sandbox_cache': true}"));
    inside("test ! -e ~/.cache/file");
    configure("'sandbox_cache': false");
    make_repository("~/code/other");
    scene.directory = at("~/code/other");
    put("~/code/other/.dgc/config.json", js("{'sandbox_cache': true}"));
    inside("test ! -e ~/.cache");
}

TEST(hooks_and_sub_agents_stay_out)
{
    inside(STORE);
    configure("'hooks': {'UserPromptSubmit': [{'command': 'ls -a ~/.cache >seen 2>&1; true'}]}");
    run_task("cat ~/.cache/file; echo $((6 * 7))");
    assert_has(task_saw("one"), "42");
    assert_lacks(task_saw("one"), "kept");
    assert_has(get("seen"), "No such file");
}

TEST(the_user_and_the_model_are_told_whether_it_is_kept)
{
    model_says("done");
    assert_has(in_shell("/sandbox\ngo\n"), "Commands keep a ~/.cache");
    assert_has(model_system_prompt(-1), "~/.cache is kept");
    configure("'sandbox_cache': false");
    model_says("done");
    assert_lacks(in_shell("/sandbox\ngo\n"), "~/.cache");
    assert_lacks(model_system_prompt(-1), "~/.cache");
}

static void assert_only_true_is_refused(const char *cause)
{
    configure("");
    assert_string_equal(confined("mkdir ~/.cache && " STORE).all, "");
    inside("test ! -e ~/.cache/file");
    const char *status = dgc("", ARGS("doctor")).out;
    assert_has(status, "~/.cache is not kept");
    assert_lacks(status, "its own cache");
    configure("'sandbox_cache': true");
    const struct outcome refused = dgc("", ARGS("run", "--", "true"));
    assert_int_equal(refused.status, 125);
    assert_has(refused.err, "sandbox_cache: ");
    assert_has(refused.err, cause);
}

TEST(where_it_cannot_be_made_only_an_explicit_true_is_refused)
{
    put("~/.dgc/cache", "");
    assert_only_true_is_refused("is not a folder");
    on_host("rm ~/.dgc/cache; mkdir ~/elsewhere; ln -s ~/elsewhere ~/.dgc/cache");
    assert_only_true_is_refused("is a link");
    assert_string_equal(on_host("ls ~/elsewhere"), "");
    if (geteuid() == 0)
        return;
    on_host("rm ~/.dgc/cache; mkdir -m 500 ~/.dgc/cache");
    assert_only_true_is_refused("Permission denied");
}

TEST(a_read_only_home_runs_without_it_and_says_so)
{
    inside(STORE);
    put_program("~/read-only", "#!/bin/sh\nmount --bind -o ro ~/.dgc ~/.dgc && exec \"$@\"\n");
    const char *under = fmt("unshare -rm ~/read-only %s", dgc_path());
    set_variable("TMPDIR", scene.root);
    on_host(fmt("%s run -- test ! -e ~/.cache/file", under));
    assert_has(on_host(fmt("%s doctor", under)), "~/.cache is not kept");
}

static void install_pip(const char *cache)
{
    put_program("~/bin/python3", "#!/bin/sh\n");
    add_to_path("~/bin");
    put(fmt("%s/pip/http-v2/wheel", cache), "download\n");
}

TEST(what_a_command_left_does_not_move_a_toolchains_cache)
{
    inside("mkdir target; ln -s $PWD/target ~/.cache/pip");
    install_pip("~/.cache");
    inside("test ! -L ~/.cache/pip && test -d ~/.cache/pip/http-v2");
    assert_is_kept();
    assert_string_equal(on_host("ls target; ls -R ~/.cache | grep -c ."), "6\n");
}

TEST(it_is_kept_where_the_users_own_is_a_link)
{
    install_pip("~/disk/cache");
    on_host("ln -s disk/cache ~/.cache");
    inside("test -d ~/.cache/pip/http-v2");
    assert_is_kept();
    assert_string_equal(on_host("ls ~/.cache/"), "pip\n");
}

TEST(a_grant_of_the_users_own_outranks_it)
{
    put("~/.cache/tool/file", "mine\n");
    configure("'sandbox_write_allow': ['~/.cache/tool']");
    assert_string_equal(inside("cat ~/.cache/tool/file"), "mine\n");
    assert_is_kept();
    configure("'sandbox_write_allow': ['~/.cache']");
    inside(STORE);
    assert_string_equal(get("~/.cache/file"), "kept\n");
}

TEST(landlock_keeps_it_and_gives_it_up_for_read_only)
{
    if (domain_abi() < ABI_TRUNCATE)
        skip_because("this kernel has no Landlock ABI 3");
    configure("'sandbox_backend': 'landlock'");
    assert_is_kept();
    assert_has(in_shell("!" STORE "\n/sandbox read-only\n"
                        "!mkdir -p ~/.cache && touch ~/.cache/new && echo [$(ls ~/.cache)]\n"),
               "[new]");
    assert_string_equal(on_host("ls " KEPT), "file\n");
}

TEST(the_last_launch_to_end_has_it_trimmed_and_the_next_is_told)
{
    use_rig("later");
    struct process *other = start_waiting(":");
    inside("mkdir ~/.cache/old; truncate -s 3G ~/.cache/old/file; sleep 0.02; truncate -s 3G "
           "~/.cache/new");
    assert_string_equal(on_host("ls " KEPT), "new\nold\n");
    finish(other);
    await("test -e ~/.dgc/projects-1/*/cache-trimmed");
    const struct outcome next = confined("ls ~/.cache");
    assert_string_equal(next.out, "new\n");
    assert_has(next.err, "over 5.0 GiB, so its oldest parts went: old.");
    assert_string_equal(confined("true").all, "");
}

TEST(what_was_written_lately_stays_whatever_its_date)
{
    inside("truncate -s 6G ~/.cache/patch; touch -d 2001-01-01 ~/.cache/patch");
    await("test -e ~/.dgc/projects-1/*/cache-trimmed");
    const struct outcome next = confined("ls ~/.cache");
    assert_string_equal(next.out, "patch\n");
    assert_has(next.err, "holds 6.0 GiB, over its limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(it_outlives_a_crash_and_belongs_to_one_project),
        CONFINED(false_and_read_only_neither_show_nor_change_it),
        CONFINED(a_project_can_turn_it_off_but_not_on),
        CONFINED(hooks_and_sub_agents_stay_out),
        CONFINED(the_user_and_the_model_are_told_whether_it_is_kept),
        CONFINED(where_it_cannot_be_made_only_an_explicit_true_is_refused),
        CONFINED(a_read_only_home_runs_without_it_and_says_so),
        CONFINED(what_a_command_left_does_not_move_a_toolchains_cache),
        CONFINED(it_is_kept_where_the_users_own_is_a_link),
        CONFINED(a_grant_of_the_users_own_outranks_it),
        CONFINED(landlock_keeps_it_and_gives_it_up_for_read_only),
        CONFINED(the_last_launch_to_end_has_it_trimmed_and_the_next_is_told),
        CONFINED(what_was_written_lately_stays_whatever_its_date),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
