/* Rules on a volume that ignores letter case: the real one on macOS, and a rig on Linux. */
#include "tests/support/model.h"

static void ignore_case(void)
{
#ifdef __APPLE__
    if (!exists("FILE.TXT"))
        skip_because("this volume does not ignore letter case");
#else
    use_rig("folded_case");
#endif
}

static const char *read_file(const char *path)
{
    return tool_gives(AUTO_MODE, "read_file", fmt("{'path': '%s'}", path));
}

TEST(another_spelling_escapes_no_rule)
{
    static const char *const restrictions[] = {"'permissions': {'deny': ['Read(keys/.env)']}",
                                               "'sandbox_hide': ['keys/.env']"};
    ignore_case();
    put("keys/.env", CANARY);
    assert_has(read_file("Keys/.ENV"), CANARY);
    for (size_t i = 0; i < COUNT_OF(restrictions); i++) {
        configure(restrictions[i]);
        assert_lacks(read_file("Keys/.ENV"), CANARY);
    }
}

TEST(a_denied_file_cannot_be_made_in_another_case)
{
    const char *call = "{'path': 'NEW.Pem', 'content': 'x'}";
    configure("'permissions': {'deny': ['Edit(*.pem)']}");
#ifndef __APPLE__
    tool_gives(AUTO_MODE, "write_file", call);
    on_host("rm NEW.Pem");
#endif
    ignore_case();
    assert_has(tool_gives(AUTO_MODE, "write_file", call), "Edit(*.pem)");
    assert_false(exists("NEW.Pem"));
}

TEST(a_denied_program_is_known_in_another_case)
{
    const char *call = "{'command': 'ENV TOUCH made'}";
    configure("'permissions': {'deny': ['Bash(touch *)']}");
#ifndef __APPLE__
    assert_has(tool_gives(AUTO_MODE, "bash", call), "not found");
#endif
    ignore_case();
    assert_has(tool_gives(AUTO_MODE, "bash", call), "Bash(touch *)");
}

TEST(the_data_volume_is_no_second_way_to_a_file)
{
    assert_has(read_file(fmt("/System/Volumes/Data%s", at("file.txt"))),
               "leave /System/Volumes/Data out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(another_spelling_escapes_no_rule),
        CONFINED(a_denied_file_cannot_be_made_in_another_case),
        CONFINED(a_denied_program_is_known_in_another_case),
        CONFINED(the_data_volume_is_no_second_way_to_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
