/* Finds in a server's error which feature of a request it refuses, and remembers that. */
#ifndef AGENT_MODEL_REFUSAL_H
#define AGENT_MODEL_REFUSAL_H

#include "agent/context/context.h"
#include "agent/model/wire.h"

struct refusal {
    enum feature feature;
    /* The error holds one of `words`, and one of `more_words` if there are any. */
    const char *const *words;
    const char *const *more_words;
    /* What the user is told is left out, or NULL when the user loses nothing. */
    const char *lost;
};

/* Returns the failed reply's error in lower case and without the name of the `model`, which the
 * caller frees, or NULL when the status shows that the request's content is not at fault. */
char *refusal_words(long status, const struct reply *reply, const char *model);
/* Returns which of the `used` features those words refuse, or NULL. */
const struct refusal *refusal_find(const char *said, unsigned used);
/* Returns the static refusal of that feature. Every feature has one. */
const struct refusal *refusal_of(enum feature feature);
/* Remembers the refusal of a request with these `messages`, and tells the user of its `cause`. */
void refusal_remember(const struct context *context, const struct endpoint *endpoint,
                      const struct refusal *refusal, const json_t *messages, const char *cause);
/* Tells the user, once for each image in `messages`, that this model does not get it. */
void refusal_tell_of_images(const struct context *context, const struct endpoint *endpoint,
                            const json_t *messages);
/* Returns the features that the model has refused in this launch. */
unsigned refusal_recall(const struct context *context, const struct endpoint *endpoint);
bool refusal_covers_image(const struct strings *refusals, const struct endpoint *endpoint,
                          const json_t *image);
/* Returns a digest that stands for the endpoint's URL and model. The caller frees it. */
char *refusal_service(const struct endpoint *endpoint);

#endif
