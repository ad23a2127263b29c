/* Placeholders and commands in the body of a skill. */
#include "agent/prompt/template.h"
#include "tests/support/scene.h"

static const char *filled(const char *text, const char *arguments, bool is_command)
{
    AUTO(strings) words = {0};
    AUTO(strings) names = {0};
    AUTO(strings) variables = {0};
    AUTO(buffer) out = {0};
    AUTO(error) error = {0};
    template_split_words(arguments, &words);
    strings_add_each(&names, "from", "to", NULL);
    strings_add(&variables, "DIR=/my skill");
    struct template_values values = {arguments, &words, &names, &variables,
                                     .counts_from_one = template_counts_from_one(text)};
    if (!is_command)
        template_fill(&out, text, &values);
    else if (!template_fill_command(&out, text, &values, &error))
        return keep(take_text(&error.message));
    return keep(buffer_take(&out));
}

TEST(placeholders_become_arguments_once)
{
    static const char *const cases[][3] = {
        {"$ARGUMENTS|{{args}}", "a '$0' b", "a '$0' b|a '$0' b"},
        {"$0|$1|$ARGUMENTS[2]|$ARGUMENTS[3]", "a \"b \\\" c\" d\\ e", "a|b \" c|d e|"},
        {"$1 then $2", "a b", "a then b"},
        {"$0 costs $50, \\$1, \\$ARGUMENTS \\$x", "a b", "a costs $50, $1, $ARGUMENTS \\$x"},
        {"$from>$to $total", "don't won't", "don't>won't $total"},
        {"${DIR}/x ${HOME} $", "", "/my skill/x ${HOME} $"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(filled(cases[i][0], cases[i][1], false), cases[i][2]);
}

TEST(arguments_stay_text_in_a_command)
{
    static const char *const cases[][3] = {
        {"ls $ARGUMENTS", "a; \"b c\"", "ls 'a;' 'b c'"},
        {"echo \"x $ARGUMENTS\"", "$(b)", "echo \"x \"'$(b)'\"\""},
        {"echo 'x $ARGUMENTS'", "a;b", "echo 'x ''a;b'''"},
        {"${DIR}/run $0 | awk '{print $1}'", "a b", "'/my skill'/run a | awk '{print $1}'"},
        {"echo $(ls $0)", "plain", "echo $(ls plain)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(filled(cases[i][0], cases[i][1], true), cases[i][2]);
    assert_has(filled("echo \"$(ls $0)\"", "a;b", true), "cannot quote");
    assert_has(filled("echo $$0", "a;b", true), "cannot quote");
    assert_has(filled("cat <<E\n$0\nE", "a;b", true), "cannot quote");
}

TEST(commands_start_a_word_or_fill_a_fence)
{
    AUTO(template) template = {0};
    template_parse(&template, "!`a` no!`b` !`` !`open\n```!\nc\nd\n```\nend\n```!\nnever closed");
    assert_string_equal(keep(strings_join(&template.commands, "|")), "a|c\nd");
    assert_string_equal(keep(strings_join(&template.texts, "|")),
                        "| no!`b` !`` !`open\n|\nend\n```!\nnever closed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(placeholders_become_arguments_once),
        CASE(arguments_stay_text_in_a_command),
        CASE(commands_start_a_word_or_fill_a_fence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
