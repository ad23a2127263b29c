/* The file tools. */
#include "agent/workspace/local.h"
#include "sandbox/project.h"
#include "sandbox/sandbox.h"
#include "tests/support/model.h"

static const char *use(const char *tool, const char *arguments)
{
    return tool_gives(ARGS("--mode", "auto"), tool, arguments);
}

TEST(an_edit_keeps_mode_line_ends_and_encoding)
{
    static const char *const recodings[] = {"cat", "{ printf '\\357\\273\\277'; cat; }",
                                            "iconv -t UTF-16", "iconv -t UTF-32"};
    for (size_t i = 0; i < COUNT_OF(recodings); i++) {
        on_host(fmt(
            "printf 'é1\\r\\né2\\r\\nlone\\nend' | %s > text; chmod 750 text; ls -i text > inode;"
            "printf 'é1\\r\\nü\\r\\né2\\r\\nlone\\nend' | %s > ~/wanted",
            recodings[i], recodings[i]));
        assert_has(use("read_file", "{'path': 'text'}"), "1\té1\n2\té2\n");
        use("edit_file", "{'path': 'text', 'old_string': 'é1\\né2', 'new_string': 'é1\\nü\\né2'}");
        on_host("cmp text ~/wanted; test $(stat -c %a text) = 750; test \"$(ls -i text)\" != "
                "\"$(cat inode)\"");
    }
    use("write_file", "{'path': 'text', 'content': '€\\n'}");
    on_host("printf '€\\r\\n' | iconv -t UTF-32 | cmp - text");
    assert_lacks(on_host("ls -A"), ".dgc-");
}

TEST(an_edit_that_is_unclear_changes_nothing)
{
    put("twice", "a a");
    assert_has(use("edit_file", "{'path': 'twice', 'old_string': 'a', 'new_string': 'b'}"),
               "2 times");
    assert_has(use("edit_file", "{'path': 'twice', 'old_string': 'x', 'new_string': 'b'}"),
               "is not in twice");
    assert_string_equal(get("twice"), "a a");
    use("edit_file",
        "{'path': 'twice', 'old_string': 'a', 'new_string': 'b', 'replace_all': true}");
    assert_string_equal(get("twice"), "b b");
}

TEST(writing_makes_directories_and_goes_through_a_link_in_the_project)
{
    on_host("ln -s file.txt link");
    use("write_file", "{'path': 'a/b/new', 'content': 'new'}");
    use("write_file", "{'path': 'link', 'content': 'through'}");
    assert_string_equal(on_host("cat a/b/new file.txt; readlink link"), "newthroughfile.txt\n");
}

TEST(reading_pages_and_refuses_what_is_not_text)
{
    on_host("seq 3000 > long; mkfifo fifo; printf 'a\\0\\1\\2\\3' > binary");
    assert_has(use("read_file", "{'path': 'long'}"),
               "2000\t2000\n[The file has 3000 lines; go on with offset 2001.]");
    assert_has(use("read_file", "{'path': 'long', 'offset': 7, 'limit': 1}"), "7\t7\n[");
    assert_has(use("read_file", "{'path': 'fifo'}"), "not a regular file");
    assert_has(use("read_file", "{'path': 'binary'}"), "not a text file");
    assert_has(use("read_file", "{'path': 'missing'}"), "No such file");
}

TEST(outside_and_protected_paths_ask_even_in_auto)
{
    on_host("ln -s ~/private link; ln -s ~/private/new dangling");
    static const char *const reads[] = {"~/private/notes", "link/notes", "../../private/notes",
                                        "missing/../link/notes"};
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        assert_has(use("read_file", fmt("{'path': '%s'}", reads[i])), "always asks");
    static const char *const writes[] = {"dangling",       ".git/hooks/pre-commit", ".git/config",
                                         ".git/commondir", ".dgc/config.json",      ".GIT/config"};
    for (size_t i = 0; i < COUNT_OF(writes); i++)
        assert_has(use("write_file", fmt("{'path': '%s', 'content': 'x'}", writes[i])),
                   "always asks");
    assert_lacks(use("grep", "{'pattern': 'canary'}"), CANARY);
    assert_has(use("grep", "{'pattern': 'canary', 'path': 'link'}"), "always asks");
    assert_has(tool_gives(ARGS("--mode", "auto", "--sandbox", "off"), "read_file",
                          "{'path': 'link/notes'}"),
               CANARY);
}

TEST(a_link_swapped_in_after_the_decision_is_not_followed)
{
    AUTO(host) host = {0};
    AUTO(place) place = {0};
    AUTO(buffer) content = {0};
    put("dir/notes", "harmless");
    assert_true(host_discover(&host, scene.environment.items, scene.project, NULL));
    struct loop *loop = loop_new();
    struct sandbox *sandbox =
        sandbox_new(loop, &host, &(struct policy){.mode = SANDBOX_ON}, NULL, NULL);
    struct workspace *workspace = local_workspace_new(&host, sandbox);
    assert_true(workspace->resolve(workspace, "dir/notes", &place, NULL));
    assert_true(workspace->read(workspace, &place, KIB, &content, NULL));
    on_host("rm -r dir; ln -s ~/private dir");
    assert_false(workspace->read(workspace, &place, KIB, &content, NULL));
    assert_false(
        workspace->update(workspace, &place, &(struct file_update){.content = &content}, NULL));
    assert_string_equal(get("dir/notes"), CANARY);
    workspace->free(workspace);
    sandbox_free(sandbox);
    loop_free(loop);
}

TEST(mixed_line_ends_and_a_stray_byte_stay_as_they_are)
{
    put("mixed", "é\xFF\nb\nc\nd\r\ne\r\n");
    assert_has(use("read_file", "{'path': 'mixed'}"), "1\té\\xFF\n");
    assert_has(use("grep", "{'pattern': 'é'}"), "mixed:1:");
    use("edit_file", "{'path': 'mixed', 'old_string': 'd\\ne\\n', 'new_string': 'u\\ne\\n'}");
    assert_string_equal(get("mixed"), "é\xFF\nb\nc\nu\r\ne\r\n");
}

TEST(tmp_means_the_private_one)
{
    const char *path = fmt("/tmp/%s", strrchr(scene.root, '/') + 1);
    model_calls("write_file", fmt("{'path': '%s', 'content': 'by tool '}", path));
    model_runs(fmt("echo by command >> %s; ln -s ~/private/notes /tmp/link", path));
    model_calls("read_file", fmt("{'path': '%s'}", path));
    model_calls("read_file", "{'path': '/tmp/link'}");
    model_says("ok");
    in_shell("/mode auto\ngo\n");
    assert_string_equal(model_last_message(3), "1\tby tool by command\n");
    assert_has(model_last_message(4), "always asks");
    assert_false(exists(path));
}

TEST(glob_and_grep_search_what_git_would)
{
    put(".gitignore", "build/\n*.o\n!keep.o\n");
    on_host("mkdir -p src/sub build; for f in a.c src/b.c src/sub/c.h src/d.o src/keep.o "
            "build/e.c; do printf 'x\\nNeedle 42\\r\\n' > $f; done");
    assert_string_equal(use("glob", "{'pattern': '*.c'}"), "a.c\nsrc/b.c\n");
    assert_string_equal(use("glob", "{'pattern': '**/*.{h,o}', 'path': 'src'}"),
                        "src/keep.o\nsrc/sub/c.h\n");
    assert_string_equal(use("grep", "{'pattern': '(?i)needle \\\\d+$', 'glob': 'src/*.c'}"),
                        "src/b.c:2:Needle 42\n");
    assert_string_equal(use("grep", "{'pattern': 'Needle', 'path': 'build/e.c'}"),
                        "build/e.c:2:Needle 42\n");
    assert_has(use("grep", "{'pattern': '('}"), "not a regular expression");
}

TEST(a_search_says_what_lay_too_deep)
{
    on_host("p=$(printf 'd/%.0s' $(seq 129)); mkdir -p $p; echo needle > ${p}deep.c");
    assert_has(use("grep", "{'pattern': 'needle', 'glob': '*.c'}"), "1 directories lie too deep");
    assert_has(use("glob", "{'pattern': '*.c'}"), "1 directories lie too deep");
    assert_has(use("grep", "{'pattern': 'needle', 'path': 'd'}"), "deep.c:1:needle");
}

TEST(a_search_shows_nothing_that_is_denied_or_hidden)
{
    put(".env", CANARY);
    put("key.pem", CANARY);
    on_host("ln -s key.pem alias");
    assert_has(use("grep", "{'pattern': 'canary'}"), CANARY);
    configure("'sandbox_hide': ['.env'], 'permissions': {'deny': ['Read( *.{pem,key})']}");
    assert_lacks(use("grep", "{'pattern': 'canary'}"), CANARY);
    assert_has(use("read_file", "{'path': '.env'}"), "/sandbox hide");
    assert_has(use("read_file", "{'path': 'alias'}"), "deny rule");
    on_host("ln -s key.pem AGENTS.md");
    assert_has(use("edit_file", "{'path': 'key.pem', 'old_string': 'c', 'new_string': 'd'}"),
               "deny rule");
    assert_lacks(model_system_prompt(-1), CANARY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(an_edit_keeps_mode_line_ends_and_encoding),
        CONFINED(an_edit_that_is_unclear_changes_nothing),
        CONFINED(writing_makes_directories_and_goes_through_a_link_in_the_project),
        CONFINED(reading_pages_and_refuses_what_is_not_text),
        CONFINED(outside_and_protected_paths_ask_even_in_auto),
        CONFINED(a_link_swapped_in_after_the_decision_is_not_followed),
        CONFINED(mixed_line_ends_and_a_stray_byte_stay_as_they_are),
        CONFINED(tmp_means_the_private_one),
        CONFINED(glob_and_grep_search_what_git_would),
        CONFINED(a_search_says_what_lay_too_deep),
        CONFINED(a_search_shows_nothing_that_is_denied_or_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
