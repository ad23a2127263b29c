/* Cuts the diff of a review into requests that fit the model's context. */
#ifndef AGENT_REVIEW_PARTS_H
#define AGENT_REVIEW_PARTS_H

#include "base/json.h"

/*
 * `files` is as `review_diff` gives it. The result, which the caller owns, lists objects with
 * "text" of about `size` bytes at most, and the "files" in it. Every line gets its number.
 */
json_t *review_parts(const json_t *files, size_t size);

#endif
