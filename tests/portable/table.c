/* Each cell of the table of backends is true, for the backends that need no bench of their own. */
#include "tests/support/claims.h"
#include "tests/support/process.h"

enum {
    COLUMNS = 80
};

TEST(the_table_fits_a_terminal)
{
    const char *line = strstr(dgc("", ARGS("doctor")).out, "\nBackends, ");
    assert_non_null(line);
    const char *last = strstr(line, "\ngate is not");
    assert_non_null(last);
    for (line = strchr(line + 1, '\n'); line <= last; line = strchr(line + 1, '\n'))
        assert_in_range(strcspn(line + 1, "\n"), 1, COLUMNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_table_fits_a_terminal),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
#ifdef __APPLE__
    failures += check_claims(&(struct bench){.backend = "seatbelt"});
#endif
#ifdef WITH_LINUX_BACKENDS
    failures += check_claims(&(struct bench){.backend = "bwrap"});
    failures += check_claims(&(struct bench){.backend = "landlock"});
    /* A cell without a condition must also be true of the oldest kernel that dgc accepts. */
    failures += check_claims(&(struct bench){.backend = "landlock", .landlock_abi = "3"});
#endif
    return failures + check_claims(&(struct bench){.backend = "gate"});
}
