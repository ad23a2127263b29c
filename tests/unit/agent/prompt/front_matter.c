/* Front matter as people write it, and as a stranger might. */
#include "agent/prompt/front_matter.h"
#include "tests/support/scene.h"

/* Returns the members and the body, or the error. */
static const char *parsed(const char *text)
{
    AUTO(front_matter) front = {0};
    AUTO(error) error = {0};
    if (!front_matter_parse(&front, text, &error))
        return keep(take_text(&error.message));
    return fmt("%s%s", keep(json_dumps(front.members, JSON_COMPACT)), front.body);
}

TEST(the_body_follows_the_second_fence)
{
    assert_string_equal(parsed("text\n---\na: b\n---\n"), "{}text\n---\na: b\n---\n");
    assert_string_equal(parsed("\n--- \r\na: b\r\n---\r\n\r\n body"), js("{'a':'b'} body"));
    assert_string_equal(parsed("---\n---"), "{}");
}

TEST(values_that_yaml_refuses_are_text)
{
    static const char *const cases[][2] = {
        {"a: Use when: x\nb: true", "{'a':'Use when: x','b':'true'}"},
        {"a: Use when: x\r\n  and y\r\n# note\r\nb:\r", "{'a':'Use when: x and y'}"},
        {"a:\n  Use this when: x\n  and y: z\n  too", "{'a':'Use this when: x and y: z too'}"},
        {"a: [x] [y]\nb: >-\n  p: q\n  r", "{'a':'[x] [y]','b':'p: q r'}"},
        {"a: **/*.ts\nb:\n\t- **/*.c\n\t- x", "{'a':'**/*.ts','b':['**/*.c','x']}"},
        {"a: Fix #12 now\nb: x # why", "{'a':'Fix #12 now','b':'x'}"},
        {"a:\u00a0x\u00a0y\nb:\n\u00a0-\u00a0z", "{'a':'x y','b':['z']}"},
        {"a:x", "{'a':'x'}"},
        {"a: &n [x]\nb: *n\nc:\n  d: 1", "{'a':['x'],'b':['x'],'c':{'d':'1'}}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(parsed(fmt("---\n%s\n---\n", cases[i][0])), js("%s", cases[i][1]));
}

TEST(what_is_unclear_or_too_big_is_refused)
{
    assert_has(parsed("---\na: b\n"), "no closing ---");
    assert_has(parsed("---\njust words\n---\n"), "key: value");
    assert_has(parsed("---\na: b\na: c\n---\n"), "a is given twice");
    assert_has(parsed("---\na: [[[[[[[[[[[[[[[[[[[[\n---\n"), "more than 16 deep");
    assert_has(parsed(fmt("---\na: %40000s\n---\n", "b")), "longer than 32 KiB");
    const char *bomb = "k0: &k0 [x, x]\n";
    for (int i = 1; i < 40; i++)
        bomb = fmt("%sk%d: &k%d [*k%d, *k%d]\n", bomb, i, i, i - 1, i - 1);
    assert_has(parsed(fmt("---\n%s---\n", bomb)), "aliases stand for more than");
}

static const char *listed(const char *value)
{
    AUTO(front_matter) front = {0};
    AUTO(strings) items = {0};
    AUTO(error) error = {0};
    assert_true(front_matter_parse(&front, fmt("---\na: %s\n---\n", value), NULL));
    if (!front_matter_list(&front, "a", ", ", &items, &error))
        return keep(take_text(&error.message));
    return keep(strings_join(&items, "|"));
}

TEST(a_string_splits_outside_brackets_and_quotes)
{
    assert_string_equal(listed("Read, Bash(git add:*) Edit"), "Read|Bash(git add:*)|Edit");
    assert_string_equal(listed("[**/*.{c,h}, x]"), "**/*.{c,h}|x");
    assert_string_equal(listed("\"a b\", \"c\""), "a b|c");
    assert_string_equal(listed("\n- a b\n- c"), "a b|c");
    assert_has(listed("\n- b: c"), "put it in quotes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_body_follows_the_second_fence),
        CASE(values_that_yaml_refuses_are_text),
        CASE(what_is_unclear_or_too_big_is_refused),
        CASE(a_string_splits_outside_brackets_and_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
