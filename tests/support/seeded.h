/* The generator of every property test. DGC_TEST_SEED varies its numbers, or repeats a failure. */
#ifndef TESTS_SUPPORT_SEEDED_H
#define TESTS_SUPPORT_SEEDED_H

#include "tests/support/scene.h"

/* Lists a test that starts from the seed, so that it does not depend on the tests before it. */
#define PROPERTY(name) cmocka_unit_test_setup(name, seeded_setup)
/* Draws one element of an array. */
#define PICK(table) ((table)[draw(COUNT_OF(table))])
/* Fails unless the condition holds. The other arguments describe the case, as for printf. */
#define HOLDS(condition, ...)                                                                      \
    ((condition) ? (void)0 : seeded_refute(#condition, fmt(__VA_ARGS__), __FILE__, __LINE__))

/* Starts the numbers again from DGC_TEST_SEED, or from `fallback`. Returns the seed that it used.
 */
unsigned long long seeded_start(unsigned long long fallback);
int seeded_setup(void **state);
void seeded_refute(const char *condition, const char *example, const char *file, int line);

/* Returns a number below `bound`. */
size_t draw(size_t bound);
/* Returns a relative path that the scene owns. Unless `tidy`, it may hold "..", "." and "//". */
const char *draw_path(bool tidy);

#endif
