#include "base/search_path.h"
#include "base/path.h"
#include "tests/support/process.h"

static bool is_below(const void *directory, const char *path)
{
    return path_within(path, directory);
}

TEST(a_filtered_path_has_nothing_that_leads_through_a_writable_place)
{
    on_host("mkdir -p bin ~/safe ~/granted; ln -s ~/safe out; ln -s $PWD/bin ~/in; "
            "ln -s loop ~/loop");
    AUTO(strings) roots = {0};
    strings_add(&roots, scene.project);
    const struct writable_places writable = {&roots, is_below, at("~/granted")};
    const char *list = fmt(":.:bin:%s:%s:%s:%s:%s:%s", at("bin"), at("out"), at("~/in"),
                           at("~/loop"), at("~/granted"), at("~/safe"));
    assert_string_equal(keep(search_path_filter(list, &writable)), at("~/safe"));
    assert_string_equal(keep(search_path_filter(NULL, &writable)), "");
}

TEST(a_lookup_passes_over_all_but_a_trusted_executable_file)
{
    on_host("mkdir -p ~/link ~/directory/tool ~/plain ~/good; touch tool ~/plain/tool ~/good/tool;"
            "chmod +x tool ~/good/tool; ln -s $PWD/tool ~/link/tool");
    AUTO(strings) roots = {0};
    strings_add(&roots, scene.project);
    const struct writable_places writable = {.roots = &roots};
    const char *bad =
        fmt("%s:%s:%s:%s", scene.project, at("~/link"), at("~/directory"), at("~/plain"));
    assert_null(search_path_find(bad, "tool", &writable));
    assert_string_equal(keep(search_path_find(fmt("%s:%s", bad, at("~/good")), "tool", &writable)),
                        at("~/good/tool"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_filtered_path_has_nothing_that_leads_through_a_writable_place),
        CASE(a_lookup_passes_over_all_but_a_trusted_executable_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
