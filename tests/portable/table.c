/* Each cell of the table of backends is true, for the backends that need no bench of their own. */
#include "sandbox/report/capabilities.h"
#include "tests/support/claims.h"
#include "tests/support/probes.h"

enum {
    COLUMNS = 80
};

TEST(the_table_fits_a_terminal)
{
    AUTO(buffer) table = {0};
    capabilities_write(&table);
    for (const char *line = buffer_text(&table); *line; line = strchr(line, '\n') + 1)
        assert_in_range(strcspn(line, "\n"), 1, COLUMNS);
}

TEST(every_probe_has_a_row)
{
    AUTO_JSON json_t *table = capabilities_json();
    for (const struct probe *probe = probes; probe->row; probe++)
        assert_non_null(json_object_get(json_object_get(table, "gate"), probe->row));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_fits_a_terminal),
        cmocka_unit_test(every_probe_has_a_row),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
#ifdef __APPLE__
    failures += check_claims(&(struct bench){.backend = "seatbelt"});
#endif
#ifdef WITH_LINUX_BACKENDS
    failures += check_claims(&(struct bench){.backend = "bwrap"});
    failures += check_claims(&(struct bench){.backend = "landlock"});
#endif
    return failures + check_claims(&(struct bench){.backend = "gate"});
}
