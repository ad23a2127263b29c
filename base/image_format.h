/* Knows PNG, JPEG, GIF and WebP by their content. It reads their structure, and decodes no pixel.
 */
#ifndef BASE_IMAGE_FORMAT_H
#define BASE_IMAGE_FORMAT_H

#include <stdbool.h>

#include "base/buffer.h"

/* The texts are static. */
struct image_format {
    const char *name;
    const char *media_type;
    /* The size in pixels. One of them is 0 if the file is damaged or cut short. */
    size_t width;
    size_t height;
};

/* Returns false, and leaves `format` alone, for bytes that do not start as one of the four do. */
bool image_format_find(struct image_format *format, const struct buffer *bytes);

#endif
