/* `dgc clean`, on stores as this dgc and earlier ones leave them. */
#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "sandbox/host.h"
#include "tests/support/process.h"

static const char *store_of(const char *project, const char *kind)
{
    const struct host host = {.state = (char *)at("~/.dgc"), .project = (char *)at(project)};
    return keep(host_project_state(&host, kind));
}

static void store(const char *project, const char *kind)
{
    put(fmt("%s/file", store_of(project, kind)), "stored\n");
}

static bool is_stored(const char *project, const char *kind)
{
    return exists(fmt("%s/file", store_of(project, kind)));
}

/* Checkpoints as an earlier dgc left them, with no record of the project. */
static void store_checkpoints(const char *project)
{
    store(project, "checkpoints");
    put(fmt("%s/turns.json", store_of(project, "checkpoints")),
        js("{'version': 1, 'project': '%s'}", at(project)));
}

static void work_in(const char *project)
{
    put(fmt("%s/file", project), "");
    scene.directory = at(project);
    inside("echo > ~/.cache/file");
    scene.directory = scene.project;
}

static const char *clean(void)
{
    const struct outcome outcome = dgc("", ARGS("clean"));
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

TEST(only_checkpoints_and_caches_of_a_gone_project_are_removed)
{
    static const char *const kinds[] = {"checkpoints", "cache",    "remotes-1", "conversations",
                                        "worktrees",   "applying", "git",       "later-kind"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        store("~/code/gone", kinds[i]);
        store(scene.project, kinds[i]);
    }
    store_checkpoints("~/code/gone");
    store_checkpoints(scene.project);
    put("~/private/file", "mine\n");
    const char *cache = store_of("~/code/gone", "cache");
    on_host(fmt("cd %s; truncate -s 3M big; ln -s ~/private link; mkdir -m 0 shut", cache));
    const char *before = on_host("ls -a ~/.dgc/*/*");
    const struct outcome dry = dgc("", ARGS("clean", "--dry-run"));
    assert_int_equal(dry.status, 0);
    const char *listed = dry.all;
    assert_has(listed, fmt("%s (gone)\n", at("~/code/gone")));
    assert_has(listed, "would free 3.");
    assert_has(listed, "later-kind");
    assert_has(listed, "config.json");
    assert_string_equal(on_host("ls -a ~/.dgc/*/*"), before);
    assert_has(clean(), "Freed 3.");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        assert_int_equal(exists(store_of("~/code/gone", kinds[i])), i > 2);
        assert_true(is_stored(scene.project, kinds[i]));
    }
    assert_true(exists("~/private/file"));
    assert_has(clean(), "Nothing was removed");
}

TEST(each_source_names_a_project_and_none_a_wrong_one)
{
    static const char *const named[] = {"~/code/a", "~/code/b", "~/code/c", "~/code/d"};
    const char *roots = fmt("dgc-roots 1\np 1 %s", at(named[0]));
    put_bytes("~/.dgc/roots", roots, strlen(roots) + 1);
    put("~/.dgc/trust.json", js("{'projects': {'%s': ''}}", at(named[1])));
    put("~/.dgc/restrictions.json", js("{'projects': {'%s': []}}", at(named[2])));
    put(fmt("%s/1.jsonl", store_of(named[3], "conversations")),
        js("{'project': '%s'}\n{}\n", at(named[3])));
    for (size_t i = 0; i < COUNT_OF(named); i++)
        store(named[i], "cache");
    store("~/code/unknown", "checkpoints");
    put(fmt("%s/turns.json", store_of("~/code/unknown", "checkpoints")),
        js("{'project': '%s'}", at("~/code/wrong")));
    assert_has(clean(), fmt("%s (left alone: its path is unknown)",
                            path_name(store_of("~/code/unknown", "cache"))));
    for (size_t i = 0; i < COUNT_OF(named); i++)
        assert_false(is_stored(named[i], "cache"));
    assert_true(is_stored("~/code/unknown", "checkpoints"));
}

TEST(it_needs_no_settings_project_or_working_directory)
{
    on_host("rm -r ~/.dgc");
    assert_has(clean(), "dgc stores 0 KiB");
    assert_false(exists("~/.dgc"));
    store_checkpoints("~/code/gone");
    put("~/.dgc/config.json", "{");
    put("~/.dgc/roots", "damaged");
    put(".dgc/config.json", "{");
    on_host(fmt("mkfifo ~/.dgc/trust.json; mkdir ~/code/gone; cd ~/code/gone; rmdir ../gone; %s "
                "clean",
                dgc_path()));
    assert_false(is_stored("~/code/gone", "checkpoints"));
    assert_int_equal(dgc("", ARGS("clean", "--network", "on")).status, 2);
    assert_int_equal(dgc("", ARGS("clean", "all")).status, 2);
}

TEST(what_may_only_be_out_of_reach_is_not_gone)
{
    static const char *const projects[] = {"~/disk/a/b", "~/moved/a", "~/shut/a"};
    on_host("mkdir ~/disk ~/shut; ln -s /nowhere ~/moved; touch ~/shut/other; chmod 0 ~/shut");
    for (size_t i = 0; i < COUNT_OF(projects); i++)
        store_checkpoints(projects[i]);
    const char *listed = clean();
    assert_has(listed, "its disk may not be mounted at");
    assert_has(listed, "moved is now a link");
    assert_true(is_stored(projects[0], "checkpoints") && is_stored(projects[1], "checkpoints"));
    /* Root can look into the folder, and sees that the project is gone. */
    assert_int_equal(is_stored(projects[2], "checkpoints"), geteuid() != 0);
}

TEST(the_record_tells_an_emptied_folder_from_another_disk)
{
    work_in("~/emptied/a\n\033[2J\377");
    work_in("~/replaced/a");
    work_in("~/code/a");
    on_host(fmt("rm -r ~/emptied/* ~/code/a; mv ~/replaced ~/away; mkdir ~/replaced; sed -i "
                "'2s/^[^ ]*/123/' %s/place",
                store_of("~/code/a", "projects-1")));
    const char *listed = clean();
    assert_has(listed, "emptied/a^J^[[2J");
    assert_has(listed, "it was on another file system");
    assert_true(is_stored("~/replaced/a", "cache") && is_stored("~/code/a", "cache"));
    assert_string_equal(on_host("ls ~/.dgc/cache | wc -l"), "2\n");
}

TEST(what_a_running_dgc_uses_stays)
{
    work_in("~/code/gone");
    scene.directory = at("~/code/gone");
    struct process *running = start(dgc_argv(ARGS("run", "--", "sh", "-c", "echo ready; cat")));
    expect(running, "ready");
    scene.directory = scene.project;
    on_host("mv ~/code/gone ~/code/renamed");
    assert_has(clean(), "a dgc still runs there");
    assert_true(is_stored("~/code/gone", "cache"));
    finish(running);
    store("~/code/gone", "checkpoints");
    AUTO_CLOSE int lock = directory_lock(AT_FDCWD, store_of("~/code/gone", "checkpoints"));
    assert_has(clean(), "in use");
    assert_true(is_stored("~/code/gone", "checkpoints"));
    assert_false(is_stored("~/code/gone", "cache"));
}

TEST(an_interrupted_removal_is_finished_and_moved_tasks_are_listed)
{
    const char *remains = fmt("%s.removing", store_of("~/code/gone", "cache"));
    put(fmt("%s/file", remains), "");
    put(fmt("~/tasks/%s/id/file", path_name(store_of("~/code/gone", "cache"))), "");
    configure("'subagent_worktree_root': '~/tasks'");
    assert_has(clean(), "kept tasks");
    assert_false(exists(remains));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(only_checkpoints_and_caches_of_a_gone_project_are_removed),
        CASE(each_source_names_a_project_and_none_a_wrong_one),
        CASE(it_needs_no_settings_project_or_working_directory),
        CASE(what_may_only_be_out_of_reach_is_not_gone),
        CONFINED(the_record_tells_an_emptied_folder_from_another_disk),
        CONFINED(what_a_running_dgc_uses_stays),
        CASE(an_interrupted_removal_is_finished_and_moved_tasks_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
