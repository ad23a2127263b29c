/* Blocking work, shared among the processors. It is for a worker, which may fork freely. */
#ifndef BASE_SHARDS_H
#define BASE_SHARDS_H

#include "base/worker.h"

/*
 * Does part number `part` of `count`, in a child unless it is the first. Returns NULL on failure.
 */
typedef json_t *shard_work(void *data, size_t part, size_t count, struct error *error);

/* Runs up to `most` parts. Returns a list of their results, which the caller owns, or NULL. */
json_t *shards_run(shard_work *work, void *data, size_t most, struct error *error);

#endif
