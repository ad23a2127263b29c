#include "agent/history/images.h"

#include "base/base64.h"
#include "base/file.h"
#include "base/image_format.h"
#include "base/sha256.h"

/* These are Anthropic's limits. In base64 an image may have 5 MB there, and a request 32 MB. */
#define MAX_BYTES (3584 * KIB)
#define MAX_TOTAL_BYTES (18 * MIB)

enum {
    MAX_SIDE = 8000,
    MAX_COUNT = 100,
    /* A request with more images than these few may have none with a longer side. */
    FEW = 20,
    MAX_SIDE_OF_MANY = 2000,
};

static bool check(struct image_format *format, const struct buffer *bytes, struct error *error)
{
    if (!image_format_find(format, bytes))
        return error_set(error, "it is not a PNG, JPEG, GIF or WebP image");
    if (!format->width || !format->height)
        return error_set(error, "this %s image is damaged or cut short", format->name);
    if (format->width > MAX_SIDE || format->height > MAX_SIDE)
        return error_set(error,
                         "this image has %zu x %zu pixels, over the limit of 8,000 a side. Make a "
                         "smaller copy",
                         format->width, format->height);
    return bytes->length <= MAX_BYTES ||
           error_set(error,
                     "this image has %zu bytes, over the limit of 3.5 MiB. Make a smaller copy",
                     bytes->length);
}

char *images_add(json_t **images, const struct buffer *bytes, struct error *error)
{
    struct image_format format = {0};
    if (!check(&format, bytes, error))
        return NULL;
    AUTO(buffer) data = {0};
    base64_encode(&data, bytes);
    AUTO_FREE char *digest = sha256_hex(bytes->data, bytes->length);
    if (!*images)
        *images = json_array();
    json_array_append_new(*images, json_pack("{ss ss ss si si}", "media_type", format.media_type,
                                             "data", data.data, "sha256", digest, "width",
                                             (int)format.width, "height", (int)format.height));
    return xformat("%s image, %zu x %zu pixels", format.name, format.width, format.height);
}

const char *images_identity(const json_t *image)
{
    const char *identity = json_get_text(image, json_get_text(image, "sha256") ? "sha256" : "data");
    return identity ? identity : "";
}

struct load {
    size_t count;
    size_t bytes;
    bool has_large;
};

static struct load load_with(struct load load, const json_t *image)
{
    load.count++;
    load.bytes += json_string_length(json_object_get(image, "data")) / 4 * 3;
    load.has_large = load.has_large || json_get_integer(image, "width") > MAX_SIDE_OF_MANY ||
                     json_get_integer(image, "height") > MAX_SIDE_OF_MANY;
    return load;
}

static struct load load_of(const json_t *messages)
{
    struct load load = {0};
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *images = json_object_get(json_array_get(messages, i), "images");
        for (size_t j = 0; j < json_array_size(images); j++)
            load = load_with(load, json_array_get(images, j));
    }
    return load;
}

/* Returns static words for the limit that `load` is over, or NULL. */
static const char *limit_passed(struct load load)
{
    if (load.bytes > MAX_TOTAL_BYTES)
        return "18 MiB of images";
    if (load.count > FEW && load.has_large)
        return "20 images if one has over 2,000 pixels a side";
    return load.count > MAX_COUNT ? "100 images" : NULL;
}

bool images_attach(json_t *message, const json_t *images, const json_t *messages,
                   struct error *error)
{
    struct load load = images ? load_of(messages) : (struct load){0};
    for (size_t i = 0; i < json_array_size(images); i++) {
        load = load_with(load, json_array_get(images, i));
        const char *limit = limit_passed(load);
        if (!limit) {
            json_array_append(json_ensure(message, "images", JSON_ARRAY),
                              json_array_get(images, i));
            continue;
        }
        size_t left = json_array_size(images) - i;
        AUTO_FREE char *what =
            left > 1 ? xformat("The last %zu images are", left) : xstrdup("An image is");
        AUTO_FREE char *why =
            xformat("%s left out, because a conversation holds at most %s. /compact makes room.",
                    what, limit);
        AUTO_FREE char *text = xformat("%s\n[%s]", json_get_text(message, "content"), why);
        json_set_text(message, "content", text);
        return error_set(error, "%s", why);
    }
    return true;
}
