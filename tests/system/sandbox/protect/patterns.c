/* Patterns in sandbox_hide, /sandbox hide, and the first launch's line about secrets. */
#include <unistd.h>

#include "base/text.h"
#include "sandbox/hidden_files.h"
#include "tests/support/acts.h"
#include "tests/support/tasks.h"

#define PATTERNS "'sandbox_hide': ['.env*', '*.{pem,p12}', 'conf/*/key']"

TEST(a_pattern_hides_its_matches_at_any_depth_and_no_more)
{
    static const char *const secrets[] = {".env",       "api/.env.local", "a/b/c/tls.pem",
                                          "conf/x/key", "old.pem/inner",  "node_modules/m/m.pem"};
    put(".gitignore", "node_modules\n");
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        put(secrets[i], CANARY);
    put("a/pem.txt", "near\n");
    put("a/conf/x/key", "deeper\n");
    on_host("git branch topic.pem; ln -s loop.pem loop.pem");
    configure(PATTERNS);
    cannot_read("grep -r canary .");
    cannot_read("mv api moved; cat moved/.env.local; mv moved api");
    assert_string_equal(inside("cat a/pem.txt a/conf/x/key"), "near\ndeeper\n");
    inside("git add -A && git log topic.pem");
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        assert_has(tool_gives(AUTO_MODE, "read_file", fmt("{'path': '%s'}", secrets[i])),
                   "/sandbox hide");
    assert_lacks(tool_gives(AUTO_MODE, "grep", "{'pattern': 'canary'}"), CANARY);
    const char *listed = tool_gives(AUTO_MODE, "glob", "{'pattern': '**/*pem*'}");
    assert_has(listed, "a/pem.txt");
    assert_lacks(listed, "tls.pem");
    on_host("ln .env linked");
    assert_has(tool_gives(AUTO_MODE, "read_file", "{'path': 'linked'}"), "hard link");
    model_says("seen");
    in_shell("look at @api/.env.local and @a/pem.txt\n");
    assert_has(model_request(-1), "near");
    assert_lacks(model_request(-1), CANARY);
}

TEST(templates_and_root_certificates_stay_usable)
{
    put(".env.example", "NAME=\n");
    put(".venv/lib/site-packages/certifi/cacert.pem", "roots\n");
    put(".venv/lib/site-packages/certifi/own.pem", CANARY);
    put("cacert.pem", CANARY);
    on_host("git add .env.example; git commit -qm template");
    configure(PATTERNS);
    inside("echo MORE= >> .env.example && git diff && git stash && git stash pop && "
           "git commit -am more && git checkout HEAD~ && cp .env.example .env");
    assert_string_equal(inside("cat .venv/lib/*/*/cacert.pem"), "roots\n");
    assert_has(tool_gives(AUTO_MODE, "read_file", "{'path': '.env.example'}"), "NAME=");
    assert_string_equal(inside("touch .env.sample; git status -s .env .env.sample"),
                        "?? .env.sample\n");
    cannot_read("cat cacert.pem .venv/lib/*/*/own.pem");
}

TEST(a_public_file_is_hidden_by_what_names_it_or_all_of_its_folder)
{
    static const char *const entries[] = {
        "a/.env.example", "**/.env.example", "*.example", "*example*", "a/*", "a/**"};
    put("a/.env.example", CANARY);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        configure(fmt("'sandbox_hide': ['.env*', '%s']", entries[i]));
        cannot_read("cat a/.env.example");
        assert_string_equal(inside("git status -s"), "");
    }
    configure("'permissions': {'deny': ['Read(.env*)']}");
    assert_has(tool_gives(ARGS("--mode", "plan"), "bash", "{'command': 'grep -r canary a'}"),
               "Permission denied");
}

TEST(git_failing_on_a_hidden_file_gets_a_note_whose_fix_works)
{
    put("test/key.pem", CANARY);
    on_host("git add -A; git commit -qm key");
    configure(PATTERNS);
    assert_has(in_shell("!cd test; git diff | cat\n"), "--skip-worktree");
    assert_has(in_shell("!git commit -am all\n"), "key.pem is hidden, so git");
    inside("git update-index --skip-worktree test/key.pem && echo two > file.txt && git diff && "
           "git stash && git stash pop && git commit -am all");
    cannot_read("cat test/key.pem");
}

TEST(a_match_that_appears_during_a_launch_is_hidden)
{
    configure(PATTERNS);
    struct process *shell = start(dgc_argv(NO_ARGS));
    for (int round = 0; round < 3; round++) {
        converse(shell, "!true");
        put(fmt("new/%d/deep/.env", round), CANARY);
        assert_has(converse(shell, fmt("!cat new/%d/deep/.env", round)), "Permission denied");
    }
    converse(shell, "!(until [ -c new/late.pem ]; do sleep 0.02; done; touch masked) &");
    put("new/late.pem", CANARY);
    await("test -e masked");
    finish(shell);
}

TEST(a_command_cannot_disarm_a_pattern)
{
    put("key1", CANARY);
    put("deep/tls.pem", CANARY);
    configure("'sandbox_hide': ['key[0-9]', '*.pem']");
    inside("sleep 0.05; touch 'key[0-9]' '*.pem'; chmod 100 deep");
    cannot_read("chmod 700 deep; cat key1 deep/tls.pem");
}

TEST(an_entry_without_a_wildcard_or_for_an_existing_path_is_that_path)
{
    put("app/[id]/key", CANARY);
    put(".env", CANARY);
    put("app/i/key", "one\n");
    put("app/.env", "two\n");
    configure("'sandbox_hide': ['app/[id]/key', '.env']");
    cannot_read("cat 'app/[id]/key' .env");
    assert_string_equal(inside("cat app/i/key app/.env"), "one\ntwo\n");
}

TEST(a_project_inside_another_keeps_its_patterns)
{
    put(".dgc/config.json", js("{'sandbox_hide': ['*.pem', 'in*/conf/*']}"));
    inside("true");
    make_repository("inner");
    put("inner/a/tls.pem", CANARY);
    put("inner/conf/token", CANARY);
    scene.directory = at("inner");
    cannot_read("cat a/tls.pem conf/token");
    assert_string_equal(inside("cat file.txt"), "one\n");
}

TEST(too_many_matches_are_refused_with_the_fix)
{
    on_host("mkdir many; cd many; seq -f %g.pem 1001 | xargs touch");
    configure(PATTERNS);
    assert_has(dgc("", ARGS("run", "--", "true")).err, "match over 1000 paths");
}

TEST(sub_agents_and_reviews_do_not_see_a_match)
{
    put(".gitignore", "deps\n");
    put("deps/lib/tls.pem", CANARY);
    put("deps/lib/code", "shared\n");
    put("tracked.pem", CANARY);
    put("gone.pem", CANARY);
    on_host("git add -A; git commit -qm more; rm gone.pem; echo x | tee -a file.txt tracked.pem");
    put("api/.env", CANARY);
    put("target", CANARY);
    on_host("ln -s target .env.link");
    configure(PATTERNS ", 'subagent_link_paths': ['deps']");
    run_task("cat deps/lib/* tracked.pem api/.env target");
    assert_has(task_saw("one"), "shared");
    assert_lacks(task_saw("one"), CANARY);
    model_forget();
    model_select("");
    model_says("{\"findings\": [], \"summary\": \"\"}");
    const char *report = dgc("", ARGS("review")).out;
    assert_has(report, "gone.pem (/sandbox hide");
    assert_has(report, "tracked.pem (/sandbox hide");
    assert_has(model_last_message(0), "+x");
    assert_lacks(model_last_message(0), CANARY);
}

TEST(what_is_hidden_for_a_launch_is_hidden_from_its_reviews)
{
    put("new.txt", CANARY);
    put("file.txt", "two\n");
    model_says("{\"findings\": [], \"summary\": \"\"}");
    assert_has(in_shell("/sandbox hide 'n*.txt'\n/review\n"), "for this launch");
    assert_has(model_last_message(0), "+two");
    assert_lacks(model_last_message(0), CANARY);
    assert_has(inside("cat new.txt"), CANARY);
}

TEST(under_read_only_a_path_outside_the_project_can_be_hidden)
{
    put("~/private/open", "plain\n");
    configure("'sandbox_read_allow': ['~/private'], 'sandbox_hide': ['~/private/notes'], "
              "'sandbox_read_only': true");
    cannot_read("cat ~/private/notes");
    assert_string_equal(inside("cat ~/private/open"), "plain\n");
    assert_lacks(tool_gives(AUTO_MODE, "read_file", "{'path': '~/private/notes'}"), CANARY);
    assert_lacks(tool_gives(AUTO_MODE, "grep", "{'pattern': 'canary', 'path': '~/private'}"),
                 CANARY);
}

TEST(a_pattern_that_a_grant_would_defeat_is_refused)
{
    configure("'sandbox_hide': ['~/*/no*', '*.pem']");
    inside("true");
    configure("'sandbox_hide': ['~/else/*', '*.pem'], 'sandbox_read_allow': ['~/private']");
    assert_has(inside("cat ~/private/notes"), CANARY);
    static const char *const settings[] = {
        "'sandbox_hide': ['~/*/no*'], 'sandbox_write_allow': ['~/private']",
        "'sandbox_hide': ['~/pri*'], 'sandbox_read_allow': ['~/private/notes']",
        "'sandbox_hide': ['~/private/*'], 'sandbox_read_allow': ['~/private'], "
        "'sandbox_read_only': true"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        configure(settings[i]);
        assert_has(dgc("", ARGS("run", "--", "true")).err, "hold only in the project");
    }
}

TEST(an_entry_that_matches_nothing_is_named_and_any_can_be_taken_back)
{
    put("deep/key1", CANARY);
    const char *output = in_shell("/sandbox hide key[0-9] .env,.npmrc save\n");
    assert_has(output, "matches .env,.npmrc at present");
    assert_lacks(output, "matches key");
    cannot_read("cat deep/key1");
    assert_has(in_shell("/sandbox unhide other\n"), "hidden: key[0-9] .env,.npmrc");
    assert_has(in_shell("!true\n/sandbox unhide key[0-9]\n!cat deep/key1\n"), CANARY);
    assert_has(inside("cat deep/key1"), CANARY);
    configure("'sandbox_hide': ['key*']");
    assert_has(in_shell("/sandbox unhide key*\n!cat deep/key1\n"), CANARY);
    cannot_read("cat deep/key1");
}

TEST(file_tools_do_not_replace_a_match)
{
    put("api/.env", CANARY);
    configure(PATTERNS);
    assert_has(tool_gives(AUTO_MODE, "write_file", "{'path': 'api/.env', 'content': 'x'}"),
               "/sandbox hide");
    assert_string_equal(get("api/.env"), CANARY);
}

static void count_read(void *data, int directory, const char *name, unsigned kind)
{
    (void)directory;
    (void)name;
    *(int *)data += (kind & READ_CONTENT) != 0;
}

TEST(a_watched_search_lists_only_what_has_changed)
{
    AUTO(strings) entries = {0};
    AUTO(watcher) watcher = {0};
    AUTO(hidden_files) files = {0};
    AUTO_FREE char *project = xstrdup(scene.project);
    const struct host host = {.project = project, .home = project};
    strings_add(&entries, "*.pem");
    on_host("mkdir -p a/b quiet/place");
    watcher_start(&watcher);
    assert_false(hidden_files_renew(&files, &host, &entries, &watcher));
    int reads = 0;
    file_observe_reads(count_read, &reads);
    assert_false(hidden_files_renew(&files, &host, &entries, &watcher));
    file_observe_reads(NULL, NULL);
    assert_int_equal(reads, 0);
    put("a/b/new.pem", "");
    assert_true(hidden_files_renew(&files, &host, &entries, &watcher));
    assert_string_equal(files.paths.items[0], at("a/b/new.pem"));
    on_host("mv a quiet/place/a");
    assert_true(hidden_files_renew(&files, &host, &entries, &watcher));
    assert_int_equal(files.paths.count, 1);
    assert_string_equal(files.paths.items[0], at("quiet/place/a/b/new.pem"));
}

TEST(the_first_launch_names_a_command_that_hides_the_secrets)
{
    put(".gitignore", ".env*\n*.pem\nbuild\n");
    put(".env", CANARY);
    put("my keys/tls.pem", CANARY);
    put(".env.example", "");
    put("build/test.key", "");
    assert_lacks(confined("true").all, "secrets");
    const char *line = "/sandbox hide .env *.pem save";
    assert_has(in_shell(""), fmt("look like secrets (.env, *.pem). To hide them: %s\n", line));
    const char *output = in_shell(fmt("%s\n!cat .env my*/*\n", line));
    assert_has(output, "Hid .env, *.pem, and saved");
    assert_lacks(output, "look like secrets");
    assert_lacks(output, CANARY);
    cannot_read("cat .env my*/*");
}

TEST(no_line_comes_for_what_is_hidden_or_tracked)
{
    put(".gitignore", ".env\n");
    put(".env", CANARY);
    put("test.pem", "");
    configure("'sandbox_hide': ['.en?']");
    assert_lacks(in_shell(""), "secrets");
    assert_has(in_shell("/sandbox hide\n"), "Usage: /sandbox hide");
    assert_has(in_shell("/sandbox hide /etc/hosts\n"), "Nothing was hidden");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_pattern_hides_its_matches_at_any_depth_and_no_more),
        CONFINED(templates_and_root_certificates_stay_usable),
        CONFINED(a_public_file_is_hidden_by_what_names_it_or_all_of_its_folder),
        CONFINED(git_failing_on_a_hidden_file_gets_a_note_whose_fix_works),
        CONFINED(a_match_that_appears_during_a_launch_is_hidden),
        CONFINED(a_command_cannot_disarm_a_pattern),
        CONFINED(an_entry_without_a_wildcard_or_for_an_existing_path_is_that_path),
        CONFINED(a_project_inside_another_keeps_its_patterns),
        CONFINED(too_many_matches_are_refused_with_the_fix),
        CONFINED(sub_agents_and_reviews_do_not_see_a_match),
        CONFINED(what_is_hidden_for_a_launch_is_hidden_from_its_reviews),
        CONFINED(under_read_only_a_path_outside_the_project_can_be_hidden),
        CONFINED(a_pattern_that_a_grant_would_defeat_is_refused),
        CONFINED(an_entry_that_matches_nothing_is_named_and_any_can_be_taken_back),
        CONFINED(file_tools_do_not_replace_a_match),
        CASE(a_watched_search_lists_only_what_has_changed),
        CONFINED(the_first_launch_names_a_command_that_hides_the_secrets),
        CONFINED(no_line_comes_for_what_is_hidden_or_tracked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
