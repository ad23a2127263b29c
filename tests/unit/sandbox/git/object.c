/* Only what git writes for a commit or a tag is taken for one. */
#include "sandbox/git/object.h"
#include "tests/support/scene.h"

#define ID "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
#define LONG_ID ID "0123456789abcdef01234567"
#define WHO " A U Thor <a@example.org> 1700000000 -0130\n"
#define PEOPLE "author" WHO "committer" WHO
#define HEAD "tree " ID "\n" PEOPLE
#define TAG "object " ID "\ntype commit\ntag v1\n"

/* Returns the kind and the title, or else the cause. */
static const char *judge(const char *bytes, size_t length)
{
    AUTO(buffer) text = {0};
    AUTO(git_object) object = {0};
    AUTO(error) error = {0};
    buffer_add(&text, bytes, length);
    return git_object_parse(&object, &text, &error) ? fmt("%s:%s", object.kind, object.title)
                                                    : fmt("%s", error.message);
}

TEST(commits_and_tags_are_told_from_the_rest)
{
    static const char *const cases[][2] = {
        {HEAD "\nsubject\n\nbody\n", "commit:subject"},
        {HEAD "\n", "commit:"},
        {"tree " LONG_ID "\nparent " LONG_ID "\n" PEOPLE "\nx", "commit:x"},
        {HEAD "encoding latin1\nmergetag object " ID "\n \n gpgsig x\nchange-id z\n\nm",
         "commit:m"},
        {TAG "tagger" WHO "\nrelease\n", "tag:v1"},
        {"", "it starts as neither does"},
        {"certificate version 0.1\npusher" WHO "\n", "it starts as neither does"},
        {"tree " ID "0\n" PEOPLE "\n", "it starts as neither does"},
        {"tree " ID "\nparent " LONG_ID "\n" PEOPLE "\n", "a parent is no object's name"},
        {"tree " ID "\ncommitter" WHO "\n", "its author is missing or malformed"},
        {"tree " ID "\nauthor" WHO "committer a <b> 1 +1\n\n",
         "its committer is missing or malformed"},
        {HEAD "gpgsig x\n\n", "a header is malformed, repeated or a signature"},
        {HEAD "author" WHO "\n", "a header is malformed, repeated or a signature"},
        {HEAD " more\n\n", "a header is malformed, repeated or a signature"},
        {HEAD, "no empty line follows its headers"},
        {"object " ID "\ntag v1\ntagger" WHO "\n", "its type or its name is missing"},
        {TAG "\n", "its tagger is missing or malformed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(judge(cases[i][0], strlen(cases[i][0])), cases[i][1]);
    assert_string_equal(judge(HEAD "\na", sizeof(HEAD "\na")), "it holds a NUL");
}

TEST(the_size_is_limited)
{
    const char *text = fmt(HEAD "\nx\n%*s", GIT_OBJECT_MAX_SIZE, "");
    assert_string_equal(judge(text, GIT_OBJECT_MAX_SIZE), "commit:x");
    assert_has(judge(text, GIT_OBJECT_MAX_SIZE + 1), "over the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(commits_and_tags_are_told_from_the_rest),
        CASE(the_size_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
