/* Every index that git writes gives its gitlinks, and one that git would read otherwise is refused.
 */
#include "sandbox/git/index.h"

#include "sandbox/git/config.h"
#include "tests/support/process.h"

#define ADD_LINK(path) "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD)," path "; "

static const char *links_after(const char *script, enum git_index_state state)
{
    AUTO(git_links) links = {0};
    on_host(script);
    assert_int_equal(git_index_find_links(at(".git"), GIT_SHA1_SIZE, &links), state);
    return keep(strings_join(&links.gitlinks, " "));
}

TEST(every_form_of_the_index_gives_the_same_gitlinks)
{
    on_host("mkdir a; (cd a; touch $(seq 300)); git add a; " ADD_LINK("a/150x") ADD_LINK("z"));
    static const char *const scripts[] = {
        "git update-index --index-version 4",
        "git config index.threads 4; git update-index --force-write-index; grep -q IEOT .git/index",
        "git update-index --index-version 2; grep -q IEOT .git/index",
        "git update-index --split-index",
        "echo changed > a/7; git add a/7",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_string_equal(links_after(scripts[i], GIT_INDEX_READ), "a/150x z");
    assert_string_equal(links_after(ADD_LINK("a/99"), GIT_INDEX_READ), "a/150x a/99 z");
}

TEST(a_name_must_end_where_its_length_says)
{
    links_after(ADD_LINK("abc") "sed -i 's/\\x03abc/\\x02abc/' .git/index", GIT_INDEX_FORGED);
}

TEST(a_missing_index_has_no_links_and_a_strange_one_may_have_any)
{
    assert_string_equal(links_after("rm .git/index", GIT_INDEX_READ), "");
    links_after("echo something else > .git/index", GIT_INDEX_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_form_of_the_index_gives_the_same_gitlinks),
        CASE(a_name_must_end_where_its_length_says),
        CASE(a_missing_index_has_no_links_and_a_strange_one_may_have_any),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
