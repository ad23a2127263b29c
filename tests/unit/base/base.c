#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/encoding.h"
#include "base/excerpt.h"
#include "base/glob.h"
#include "base/ignore.h"
#include "base/path.h"
#include "base/route.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tests/support/process.h"
#include "tui/safe_text.h"

TEST(paths_compare_by_whole_names)
{
    assert_string_equal(path_below("/a/b/c", "/a"), "b/c");
    assert_string_equal(path_below("/a", "/"), "a");
    assert_false(path_within("/ab", "/a"));
    assert_string_equal(keep(path_tidy("/a/./b//../../../c/")), "/c");
    assert_string_equal(keep(path_expand("~/x", "/base", "/home")), "/home/x");
    assert_string_equal(keep(path_expand("~x", "/base", "/home")), "/base/~x");
}

TEST(a_route_lists_each_link_and_goes_on_past_a_missing_name)
{
    on_host("mkdir -p real/sub; ln -s real/sub a; ln -s a b; ln -s loop loop");
    AUTO(route) route = {0};
    assert_true(route_find(&route, at("b/../new/file"), NULL));
    assert_string_equal(route.real, at("real/new/file"));
    assert_int_equal(route.mode, 0);
    assert_string_equal(keep(strings_join(&route.targets, " ")), "a real/sub");
    assert_true(route_find(&route, at("missing/../a"), NULL));
    assert_string_equal(route.real, at("real/sub"));
    assert_false(route_find(&route, at("loop"), NULL));
}

TEST(a_walk_by_descriptor_refuses_links_and_parents)
{
    on_host("mkdir -p real/sub; ln -s real link");
    AUTO_CLOSE int project = directory_open_real(scene.project);
    AUTO_CLOSE int real = directory_open_below(project, "real/sub");
    assert_true(real >= 0);
    assert_int_equal(directory_open_below(project, "link/sub"), -1);
    assert_int_equal(directory_make_below(project, "link/new", 0700), -1);
    assert_int_equal(directory_open_below(project, "real/.."), -1);
}

TEST(removal_copes_with_depth_and_modes_and_follows_no_link)
{
    on_host("mkdir -p tree/$(printf 'd/%.0s' $(seq 200)) tree/shut/in; ln -s ~/private tree/link; "
            "chmod 0 tree/shut");
    assert_true(directory_remove_tree(AT_FDCWD, at("tree")));
    assert_false(exists("tree"));
    assert_string_equal(get("~/private/notes"), CANARY);
}

TEST(reading_a_file_stops_at_the_limit_and_at_a_fifo)
{
    AUTO(buffer) content = {0};
    on_host("mkfifo fifo");
    assert_false(file_read(at("fifo"), KIB, &content, NULL));
    assert_false(file_read(at("file.txt"), 3, &content, NULL));
    assert_true(file_read(at("file.txt"), 4, &content, NULL));
}

TEST(globs_match_as_in_git)
{
    assert_true(glob_match_path("src/**/*.c", "src/a.c"));
    assert_true(glob_match_path("src/**/*.c", "src/x/y/a.c"));
    assert_false(glob_match_path("src/*.c", "src/x/a.c"));
    assert_false(glob_match_path("src/**", "src"));
    assert_true(glob_match_text("[!a-c]?\\*", "dé*"));
    assert_true(glob_match_text(keep(glob_escape("a[1]*\\?")), "a[1]*\\?"));
    assert_false(glob_match_text("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b",
                                 "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
}

static void ignores_as_git_does(const char *rules, const char *name)
{
    AUTO(ignore) ignore = {.directory = scene.project};
    put(".gitignore", rules);
    AUTO_CLOSE int project = directory_open_real(scene.project);
    ignore_load_at(&ignore, IGNORE_AS_GIT, project);
    assert_int_equal(ignore_matches(&ignore, at(name), false),
                     unconfined(fmt("git check-ignore '%s'", name)).status == 0);
}

TEST(a_byte_order_mark_is_no_part_of_the_first_ignore_rule)
{
    ignores_as_git_does("\uFEFF.env\r\n", ".env");
    ignores_as_git_does("first\n\uFEFF.env\n", ".env");
}

TEST(a_set_may_hold_named_classes)
{
    static const char *const rules[] = {"key[[:digit:]]", "key[![:digit:]]",
                                        "key[_[:upper:][:digit:]]", "key[[:alpha:]]"};
    static const char *const names[] = {"key7", "keyd", "keyD", "key_", "keyd]"};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        for (size_t j = 0; j < COUNT_OF(names); j++)
            ignores_as_git_does(rules[i], names[j]);
    }
}

TEST(sha256_agrees_with_coreutils_around_block_ends)
{
    for (int length = 54; length <= 66; length++) {
        const char *text = fmt("%*s", length, "x");
        assert_has(on_host(fmt("sha256sum < %s", put("input", text))),
                   keep(sha256_hex(text, (size_t)length)));
    }
    assert_has(keep(sha256_hex("", 0)), "e3b0c44298fc1c149afbf4c8996fb924");
}

TEST(every_encoding_comes_back_byte_for_byte)
{
    static const char *const makers[] = {"cat",
                                         "{ printf '\\357\\273\\277'; cat; }",
                                         "iconv -t UTF-16",
                                         "{ printf '\\376\\377'; iconv -t UTF-16BE; }",
                                         "{ printf '\\0\\0\\376\\377'; iconv -t UTF-32BE; }",
                                         "iconv -t UTF-32"};
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        AUTO(buffer) bytes = {0};
        AUTO(buffer) text = {0};
        AUTO(buffer) again = {0};
        on_host(fmt("printf 'ab é 😀\\r\\n' | %s > encoded", makers[i]));
        assert_true(file_read(at("encoded"), KIB, &bytes, NULL));
        struct encoding encoding = encoding_of(&bytes);
        assert_true(encoding_decode(encoding, &bytes, &text, NULL));
        assert_string_equal(text.data, "ab é 😀\r\n");
        assert_true(encoding_encode(encoding, &text, &again, NULL));
        assert_int_equal(again.length, bytes.length);
        assert_memory_equal(again.data, bytes.data, bytes.length);
    }
}

static const char *show(const char *format)
{
    AUTO(buffer) bytes = {0};
    AUTO(buffer) shown = {0};
    AUTO(error) error = {0};
    on_host(fmt("printf '%s' > encoded", format));
    assert_true(file_read(at("encoded"), KIB, &bytes, NULL));
    return fmt("%s",
               encoding_show(&bytes, &shown, NULL, &error) ? buffer_text(&shown) : error.message);
}

TEST(no_encoding_is_guessed)
{
    assert_string_equal(show("caf\\351 \\303\\251 \\303"), "caf\\xE9 é \\xC3");
    assert_string_equal(show("\\377\\376"), "");
    assert_string_equal(show(""), "");
    assert_has(show("a\\0b\\0"), "UTF-16 needs a byte-order mark");
    assert_has(show("\\377\\376a\\0\\0\\0"), "holds a NUL");
    assert_has(show("\\377\\376a\\0b"), "not valid UTF-16LE");
    assert_has(show("\\376\\377\\330\\0\\0a"), "not valid UTF-16BE");
}

TEST(an_excerpt_keeps_head_and_tail_in_bounded_memory)
{
    AUTO(excerpt) excerpt = {.limit = 20};
    AUTO(buffer) out = {0};
    excerpt_add(&excerpt, "the start", 9);
    for (int i = 0; i < 100000; i++)
        excerpt_add(&excerpt, "é", 2);
    excerpt_add(&excerpt, "the end", 7);
    excerpt_write(&excerpt, &out);
    assert_string_equal(out.data, "the start\n[... 199998 bytes left out ...]\néthe end");
    assert_true(excerpt.head.capacity + excerpt.tail.capacity <= 256);
}

static const char *filtered(enum text_source source, const char *text)
{
    struct text_filter filter = {source, {0}};
    struct buffer out = {0};
    for (; *text; text++)
        text_filter_add(&filter, text, 1, &out);
    text_filter_end(&filter, &out);
    return keep(buffer_take(&out));
}

TEST(text_cannot_control_the_terminal_however_it_is_split)
{
    const char *text = "é\033[31mred\033[2J\033]52;c;x\a\xe2\x80\xae\xff\b\r\n";
    assert_string_equal(filtered(TEXT_PLAIN, text), "é^[[31mred^[[2J^[]52;c;x^G<U+202E>\uFFFD^H\n");
    assert_string_equal(filtered(TEXT_COMMAND, text), "éred<U+202E>\uFFFD^H\n");
    assert_string_equal(filtered(TEXT_COMMAND_COLOURED, text), "é\033[31mred<U+202E>\uFFFD^H\n");
    assert_string_equal(filtered(TEXT_PLAIN, "rm -rf\rls"), "rm -rf^Mls");
    assert_string_equal(filtered(TEXT_COMMAND, "\033]never ends"), "^[]never ends");
}

TEST(replacing_never_looks_into_the_replacement)
{
    AUTO_FREE char *grown = text_replaced("a-aa", "a", "aa");
    AUTO_FREE char *same = text_replaced("abc", "", "x");
    assert_string_equal(grown, "aa-aaaa");
    assert_string_equal(same, "abc");
}

TEST(buffers_compare_past_a_nul)
{
    const struct buffer one = {.data = "a\0b", .length = 3};
    assert_true(buffer_equal(&one, &(struct buffer){.data = "a\0b", .length = 3}));
    assert_false(buffer_equal(&one, &(struct buffer){.data = "a\0c", .length = 3}));
    assert_true(buffer_equal(&(struct buffer){0}, &(struct buffer){.data = ""}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(paths_compare_by_whole_names),
        CASE(a_route_lists_each_link_and_goes_on_past_a_missing_name),
        CASE(a_walk_by_descriptor_refuses_links_and_parents),
        CASE(removal_copes_with_depth_and_modes_and_follows_no_link),
        CASE(reading_a_file_stops_at_the_limit_and_at_a_fifo),
        CASE(globs_match_as_in_git),
        CASE(replacing_never_looks_into_the_replacement),
        CASE(buffers_compare_past_a_nul),
        CASE(a_byte_order_mark_is_no_part_of_the_first_ignore_rule),
        CASE(a_set_may_hold_named_classes),
        CASE(sha256_agrees_with_coreutils_around_block_ends),
        CASE(every_encoding_comes_back_byte_for_byte),
        CASE(no_encoding_is_guessed),
        CASE(an_excerpt_keeps_head_and_tail_in_bounded_memory),
        CASE(text_cannot_control_the_terminal_however_it_is_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
