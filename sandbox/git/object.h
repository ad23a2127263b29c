/* Recognises the text of a commit or a tag that has no signature yet. */
#ifndef SANDBOX_GIT_OBJECT_H
#define SANDBOX_GIT_OBJECT_H

#include "base/buffer.h"
#include "base/error.h"

enum {
    GIT_OBJECT_MAX_SIZE = 1 << 20,
};

/* A zeroed object is empty. It owns its text, except for `kind`. */
struct git_object {
    /* This is "commit" or "tag". */
    const char *kind;
    /* The name of a commit's tree, or of the object that a tag points to. */
    char *target;
    /* The first line of a commit's message, or a tag's name. Either may be cut. */
    char *title;
};

/* Fills in `object`, or says what keeps `text` from being one. The caller releases it always. */
bool git_object_parse(struct git_object *object, const struct buffer *text, struct error *error);
void git_object_release(struct git_object *object);

#endif
