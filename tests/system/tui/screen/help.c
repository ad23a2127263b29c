/* /help lists the commands in groups, and explains each. */
#include "tests/support/pane.h"
#include "tui/slash/command.h"
#include "tui/slash/help_pages.h"
#include "tui/slash/slash.h"

TEST(every_command_has_a_page_that_names_its_forms_in_78_columns)
{
    for (const struct help_page *page = help_pages; page->name; page++)
        assert_non_null(slash_find(page->name));
    for (size_t i = 0; slash_commands[i]; i++) {
        const struct slash_command *command = slash_commands[i];
        const struct help_page *page = help_page_find(command->name);
        const char *text = page ? page->text : "no page";
        assert_has(text, command->name);
        AUTO(strings) words = {0};
        strings_split(&words, command->usage, " []|");
        for (size_t word = 0; word < words.count; word++) {
            if (strpbrk(words.items[word], "aeiou"))
                assert_has(text, words.items[word]);
        }
        AUTO(strings) rows = {0};
        strings_split(&rows, fmt("%s%-13s %s", text, command->name, command->help), "\n");
        for (size_t row = 0; row < rows.count; row++)
            assert_in_range(strlen(rows.items[row]), 1, 78);
    }
}

TEST(a_name_is_explained_however_it_is_given)
{
    put("~/.dgc/commands/fix.md", "---\ndescription: Mend it\nargument-hint: <file>\n---\nFix\n");
    const char *page = help_page_find("/effort")->text;
    assert_string_equal(in_shell("/help effort\n/HELP /Effort\n/help think\n/help effort low\n"),
                        fmt("%s%s%s%s", page, page, page, page));
    const char *shown = in_shell("/help /fix\n/help sandbx\n/help perm\n/help zzzzzz\n"
                                 "/help keys\n/help\n");
    assert_has(shown, "/fix <file>\nMend it\n\nIt comes from ~/.dgc/commands/fix.md.");
    assert_has(shown, "No command is called /sandbx. Did you mean /help sandbox?");
    assert_has(shown, "Did you mean /help permissions?");
    assert_has(shown, "No command is called /zzzzzz. /help lists the commands.");
    assert_has(shown, "\nKeys\nCtrl-C ");
    assert_has(shown, "\nYour commands and skills\n/fix          <file>  Mend it\n");
    assert_int_equal(model_request_count(), 0);
}

TEST(the_list_is_paged_and_a_name_completes)
{
    pane_start("");
    pane_enter("/help");
    pane_shows("\n\nSafety\n/sandbox      show what the sandbox holds, or change it\n/mode ");
    assert_true(pane_pen("Safety").effects & PEN_BOLD);
    assert_int_not_equal(pane_pen("/sandbox").foreground, PEN_DEFAULT);
    assert_int_equal(pane_pen("show what").foreground, PEN_DEFAULT);
    KEYS("End");
    pane_shows("\nShift-Tab     change the mode");
    KEYS("q");
    KEYS("/help und", "Tab", "Enter");
    pane_shows("\n/undo keep   the same, but leave files that were edited since\n");
    assert_int_not_equal(pane_pen("/undo keep").foreground, PEN_DEFAULT);
    pane_enter("/status");
    pane_shows("\nEndpoint  ");
    assert_int_not_equal(pane_pen("Endpoint").foreground, PEN_DEFAULT);
    pane_enter("/help keys");
    assert_has(pane_shows("\ny, a, n, r    at a question"), "› /help keys\n\nKeys\nEnter ");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_command_has_a_page_that_names_its_forms_in_78_columns),
        CASE(a_name_is_explained_however_it_is_given),
        CONFINED(the_list_is_paged_and_a_name_completes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
