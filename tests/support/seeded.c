#include "tests/support/seeded.h"

#include <stdio.h>
#include <stdlib.h>

/* These are global for the same reason as the scene. */
static unsigned long long seed;
static uint64_t generator;

unsigned long long seeded_start(unsigned long long fallback)
{
    const char *given = getenv("DGC_TEST_SEED");
    seed = given ? strtoull(given, NULL, 10) : fallback;
    generator = seed;
    return seed;
}

int seeded_setup(void **state)
{
    (void)state;
    seeded_start(1);
    return 0;
}

void seeded_refute(const char *condition, const char *example, const char *file, int line)
{
    fprintf(stderr, "%s\ndoes not hold for %s\nTo see it again, set DGC_TEST_SEED=%llu\n",
            condition, example, seed);
    _fail(file, line);
}

/* This is Knuth's generator, because the numbers of rand() differ between C libraries. */
size_t draw(size_t bound)
{
    generator = generator * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(generator >> 33) % bound;
}

const char *draw_path(bool tidy)
{
    /* "a-" and "ab" start like "a", and sort on either side of "a/". */
    static const char *const names[] = {"a", "b", "a-", "ab", "..", ".", ""};
    const char *path = names[draw(tidy ? 4 : 6)];
    for (size_t more = draw(4); more; more--)
        path = fmt("%s/%s", path, names[draw(tidy ? 4 : COUNT_OF(names))]);
    return path;
}
