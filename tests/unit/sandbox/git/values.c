/* An edit of a config file changes the keys that it names, and no other byte. */
#include "sandbox/git/values.h"

#include "tests/support/process.h"

/* Returns `text` with the changes that turn `before` into `after`, or NULL if that is refused. */
static const char *edited(const char *text, const char *before, const char *after)
{
    struct buffer buffers[3] = {0};
    buffer_add_text(&buffers[0], text);
    buffer_add_text(&buffers[1], before);
    buffer_add_text(&buffers[2], after);
    AUTO_JSON json_t *old = git_values_parse(&buffers[1]);
    AUTO_JSON json_t *new = git_values_parse(&buffers[2]);
    AUTO_JSON json_t *changes = git_values_compare(old, new);
    bool done = git_values_apply(changes, &buffers[0], NULL);
    buffer_release(&buffers[1]);
    buffer_release(&buffers[2]);
    const char *result = keep(buffer_take(&buffers[0]));
    return done ? result : NULL;
}

TEST(order_and_comments_stay)
{
    static const char *const cases[][4] = {
        {"# mine\n[a]\n\tb = 1 # why\n\tc = 2\n[d]\n\te = 3\n", "", "[a]c=4\nf=5",
         "# mine\n[a]\n\tb = 1 # why\n\tc = 4\n\tf = 5\n[d]\n\te = 3\n"},
        {"[a]\n\tb = 1\n[c \"D\"]\n\te = 2\n\tf\n[g]\n\th = 3\n", "[c \"D\"]e=2\nf", "",
         "[a]\n\tb = 1\n[g]\n\th = 3\n"},
        {"[a] # why\n\tb = 1\n", "[a]b", "", "[a] # why\n"},
        {"[a] b = 1\n c = 2", "", "[a]b=3\n[d \"x\\\"y\"]e=a b",
         "[a]\n\tb = 3\n c = 2\n[d \"x\\\"y\"]\n\te = \"a b\"\n"},
        {"[a]\nb = 1\n[include]\npath = x\n[a]\nb = 2\\\n3\n", "", "[a]b=4\nb=5",
         "[include]\npath = x\n[a]\n\tb = 4\n\tb = 5\n"},
        {"\xEF\xBB\xBF[A]\r\n\tB = 1\r\n\tc = \xE9\r\n", "", "[a]b=2",
         "\xEF\xBB\xBF[A]\r\n\tb = 2\n\tc = \xE9\r\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(edited(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
}

TEST(git_reads_each_value_as_it_was_meant)
{
    put("config", edited("", "", "[user]name = \" a\\\"b\\\\;#\\n[core]\\t \"\nemail ="));
    assert_string_equal(on_host("git config -f config -l"),
                        "user.name= a\"b\\;#\n[core]\t \nuser.email=\n");
}

TEST(a_file_that_would_swallow_the_edit_is_refused)
{
    assert_null(edited("[a]\nb = 1\\", "", "[c]d=2"));
    assert_null(edited("", "", "sectionless = 1"));
    assert_null(edited("[a]\nb c = 1\n", "", "[a]b=2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(order_and_comments_stay),
        CASE(git_reads_each_value_as_it_was_meant),
        CASE(a_file_that_would_swallow_the_edit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
