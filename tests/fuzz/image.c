/* Images: measuring reads nothing outside the file, and base64 gives back the same bytes. */
#include "base/base64.h"
#include "base/image_format.h"
#include "base/memory.h"
#include "tests/fuzz/support/fuzz.h"

void fuzz(struct input input)
{
    AUTO(buffer) bytes = {0};
    AUTO(buffer) encoded = {0};
    AUTO(buffer) decoded = {0};
    struct image_format format = {0};
    buffer_add(&bytes, input.bytes, input.length);
    REQUIRE(image_format_find(&format, &bytes) == (format.media_type != NULL));
    base64_encode(&encoded, &bytes);
    REQUIRE(base64_decode(&decoded, buffer_text(&encoded)) && decoded.length == bytes.length);
    REQUIRE(memcmp(buffer_text(&decoded), buffer_text(&bytes), bytes.length) == 0);
}
