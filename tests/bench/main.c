/* Runs every benchmark but the peers', or those that the arguments name, each in a scene of its
 * own. */
#include "base/text.h"
#include "tests/bench/measure.h"

static const struct {
    const char *name;
    void (*run)(void);
} benchmarks[] = {{"sandbox", bench_sandbox}, {"endurance", bench_endurance},
                  {"grep", bench_grep},       {"peers", bench_peers},
                  {"build", bench_build},     {"proxy", bench_proxy},
                  {"screen", bench_screen},   {"tasks", bench_tasks},
                  {"growth", bench_growth},   {"cache", bench_cache},
                  {"stores", bench_stores},   {"large-stores", bench_large_stores}};

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        if (argc > 1 ? !text_in(benchmarks[i].name, (const char *const *)argv + 1)
                     : benchmarks[i].run == bench_peers)
            continue;
        if (scene_open(NULL) != 0)
            return 1;
        benchmarks[i].run();
        if (scene_close(NULL) != 0)
            return 1;
    }
    return 0;
}
