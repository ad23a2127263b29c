/* Images in messages. Every later request carries them, so they are held to what the strictest
 * service accepts. */
#ifndef AGENT_HISTORY_IMAGES_H
#define AGENT_HISTORY_IMAGES_H

#include "base/buffer.h"
#include "base/json.h"

/* Appends the file `bytes` to the list `*images`, which it makes if that is NULL. Returns a few
 * words on the image, which the caller frees, or NULL if it is none that a model can be given. */
char *images_add(json_t **images, const struct buffer *bytes, struct error *error);
/* Returns text that tells the image from others, borrowed. It is short unless the digest is lost.
 */
const char *images_identity(const json_t *image);
/* Gives `message` those of the borrowed `images` that fit in one request with `messages`. If any
 * does not, this fails, and says so in the message's text too. */
bool images_attach(json_t *message, const json_t *images, const json_t *messages,
                   struct error *error);

#endif
