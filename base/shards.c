#include "base/shards.h"

#include <unistd.h>

#include "base/loop.h"

struct shard {
    shard_work *work;
    void *data;
    size_t part;
    size_t count;
    struct worker worker;
    json_t *results;
    struct error *error;
};

static json_t *do_part(void *data, struct error *error)
{
    const struct shard *shard = data;
    return shard->work(shard->data, shard->part, shard->count, error);
}

static void take_part(void *data, json_t *result, const char *failure)
{
    const struct shard *shard = data;
    json_array_append(shard->results, result ? result : json_null());
    if (failure)
        error_set(shard->error, "%s", failure);
}

json_t *shards_run(shard_work *work, void *data, size_t most, struct error *error)
{
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    size_t count = processors > 0 && (size_t)processors < most ? (size_t)processors : most;
    AUTO_FREE struct shard *shards = xcalloc(count, sizeof(*shards));
    AUTO_JSON json_t *results = json_array();
    AUTO(error) failure = {0};
    struct loop *loop = loop_new();
    for (size_t part = 0; part < count; part++) {
        shards[part] =
            (struct shard){work, data, part, count, .results = results, .error = &failure};
        if (part)
            worker_start(&shards[part].worker, loop, do_part, take_part, &shards[part]);
    }
    AUTO_JSON json_t *own = do_part(&shards[0], &failure);
    take_part(&shards[0], own, NULL);
    while (json_array_size(results) < count)
        loop_step(loop);
    for (size_t part = 0; part < count; part++)
        worker_release(&shards[part].worker);
    loop_free(loop);
    if (!failure.message)
        return json_incref(results);
    error_set(error, "%s", failure.message);
    return NULL;
}
