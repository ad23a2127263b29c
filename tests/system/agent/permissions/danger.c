/* File tools and merges ask before they write what git or another program would obey. */
#include "tests/support/pane.h"
#include "tests/support/tasks.h"

#define ALLOW_ALL ARGS("--mode", "auto", "--allow-tool", "Edit", "--allow-tool", "Write")
#define UNGUARDED ARGS("--mode", "auto", "--sandbox", "off")

static const char *write_under(const char *const *options, const char *path)
{
    return tool_gives(options, "write_file", fmt("{'path': '%s', 'content': 'new'}", path));
}

static void assert_asks(const char *path, const char *danger)
{
    const char *before = get(path);
    const char *result = write_under(ALLOW_ALL, path);
    assert_has(result, danger);
    assert_has(result, "nobody to ask");
    assert_string_equal(get(path), before);
}

TEST(an_obeyed_file_asks_in_every_mode)
{
    assert_asks(".envrc", "direnv obeys .envrc");
    assert_asks("a/b/.VSCode/tasks.json", "VS Code obeys");
    assert_has(write_under(UNGUARDED, ".mcp.json"), "nobody to ask");
    put(".envrc", "old");
    assert_has(tool_gives(ALLOW_ALL, "edit_file",
                          "{'path': '.envrc', 'old_string': 'old', 'new_string': 'new'}"),
               "direnv obeys");
    assert_has(tool_gives(ALLOW_ALL, "read_file", "{'path': '.envrc'}"), "old");
    assert_has(write_under(ALLOW_ALL, ".envrc.example"), "Created");
}

TEST(another_name_for_an_obeyed_file_asks)
{
    on_host("mkdir -p editor app/web; ln -s editor .vscode; ln -s ../../env.sh app/web/.envrc;"
            "touch .mcp.json; ln .mcp.json hard; ln -s .mcp.json soft");
    assert_asks(".vscode/tasks.json", "VS Code obeys editor/tasks.json");
    assert_asks("editor/tasks.json", "as .vscode/tasks.json");
    assert_asks("env.sh", "as app/web/.envrc");
    assert_asks("hard", "as .mcp.json");
    assert_asks("soft", "obeys .mcp.json");
    assert_has(write_under(ALLOW_ALL, "app/other.sh"), "Created");
}

TEST(no_repository_is_made_or_changed_unasked)
{
    on_host("git init -q nested; git init -q --bare bare; mkdir half; touch half/HEAD");
    const char *const parts[] = {".git/rebase-merge/git-rebase-todo",
                                 "nested/.git/config",
                                 "new/.git",
                                 "new/.GIT/config",
                                 "bare/info/attributes",
                                 "half/config"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_asks(parts[i], "part of a repository");
    assert_asks("HEAD", "could turn its folder into a repository");
    assert_asks("new/HEAD", "could turn its folder into a repository");
    assert_has(tool_gives(ALLOW_ALL, "apply_patch",
                          "{'path': '.git/HEAD', 'patch': '--- a/.git/HEAD\\n+++ /dev/null\\n"
                          "@@ -1 +0,0 @@\\n-ref: refs/heads/main\\n'}"),
               "part of a repository");
    assert_true(exists(".git/HEAD"));
    assert_has(write_under(ALLOW_ALL, "config"), "Created");
    assert_has(write_under(ALLOW_ALL, "nested/source.c"), "Created");
    assert_has(write_under(UNGUARDED, "new/HEAD"), "Created");
}

TEST(the_question_has_no_always_and_a_yes_writes)
{
    model_calls("write_file", "{'path': '.envrc', 'content': 'new'}");
    model_says("written");
    pane_start("--mode auto");
    pane_enter("go");
    assert_has(pane_shows("y yes  n no"), "direnv obeys .envrc");
    KEYS("y");
    pane_shows("written");
    assert_string_equal(get(".envrc"), "new");
    pane_finish();
}

TEST(a_merge_names_each_obeyed_file_and_needs_a_confirmation)
{
    const char *result = run_task("touch harmless .envrc; mkdir -p a/.idea; touch a/.idea/x");
    assert_has(result, "direnv obeys .envrc");
    assert_has(result, "obeys a/.idea/x");
    const char *apply = fmt("/tasks apply %s\n", kept_id());
    assert_has(in_shell(apply), "direnv obeys .envrc");
    assert_false(exists("harmless"));
    assert_has(in_shell(fmt("%s%s", apply, apply)), "Applied");
    assert_true(exists(".envrc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(an_obeyed_file_asks_in_every_mode),
        CONFINED(another_name_for_an_obeyed_file_asks),
        CONFINED(no_repository_is_made_or_changed_unasked),
        CONFINED(the_question_has_no_always_and_a_yes_writes),
        CONFINED(a_merge_names_each_obeyed_file_and_needs_a_confirmation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
