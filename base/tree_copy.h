/* A copy of a small tree, kept up to date. Links are copied as links, and never followed. */
#ifndef BASE_TREE_COPY_H
#define BASE_TREE_COPY_H

#include "base/error.h"
#include "base/strings.h"

/*
 * Makes the real folder `copy` hold the entries `names` of the real folder `source`, and no others
 * but those whose names start with a dot. Nothing else may write in `copy`. What lies past 5,000
 * entries or 64 MiB is left out, and that is a failure.
 */
bool tree_copy_update(const char *source, const struct strings *names, const char *copy,
                      struct error *error);

#endif
