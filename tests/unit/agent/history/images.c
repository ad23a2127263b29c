/* Which images a model is given. */
#include "agent/history/images.h"
#include "agent/history/message.h"
#include "base/base64.h"
#include "base/file.h"
#include "tests/support/pictures.h"
#include "tests/support/scene.h"

static const char *const samples[][3] = {
    {SMALL_PNG, "PNG", "image/png"},       {SMALL_JPEG, "JPEG", "image/jpeg"},
    {SMALL_GIF, "GIF", "image/gif"},       {LOSSY_WEBP, "WebP", "image/webp"},
    {LOSSLESS_WEBP, "WebP", "image/webp"}, {EXTENDED_WEBP, "WebP", "image/webp"}};

/* Returns the words on the image, or else the error. */
static const char *add(json_t **images, const struct buffer *bytes)
{
    AUTO(error) error = {0};
    char *words = images_add(images, bytes, &error);
    return keep(words ? words : xstrdup(error.message));
}

/* Adds a GIF of that width, with zeros after it up to `length`. */
static const char *add_gif(json_t **images, unsigned width, size_t length)
{
    AUTO(buffer) bytes = {0};
    assert_true(base64_decode(&bytes, SMALL_GIF));
    bytes.data[6] = (char)(width & 255);
    bytes.data[7] = (char)(width >> 8);
    AUTO_FREE char *zeros = xcalloc(length + 1, 1);
    buffer_add(&bytes, zeros, length > bytes.length ? length - bytes.length : 0);
    return add(images, &bytes);
}

TEST(each_format_is_measured_and_is_refused_when_cut_anywhere)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        AUTO(buffer) bytes = {0};
        AUTO_JSON json_t *images = NULL;
        assert_true(base64_decode(&bytes, samples[i][0]));
        assert_string_equal(add(&images, &bytes), fmt("%s image, 3 x 2 pixels", samples[i][1]));
        assert_string_equal(json_get_text(json_array_get(images, 0), "data"), samples[i][0]);
        assert_string_equal(json_get_text(json_array_get(images, 0), "media_type"), samples[i][2]);
        while (bytes.length) {
            buffer_resize(&bytes, bytes.length - 1);
            assert_has(add(&images, &bytes), bytes.length > 12 ? "cut short" : "image");
        }
        assert_int_equal(json_array_size(images), 1);
    }
}

TEST(an_image_is_known_by_a_digest_of_its_bytes)
{
    AUTO_JSON json_t *images = NULL;
    add_gif(&images, 3, KIB);
    add_gif(&images, 4, KIB);
    add_gif(&images, 3, KIB);
    const char *first = images_identity(json_array_get(images, 0));
    assert_int_equal(strlen(first), 64);
    assert_string_not_equal(first, images_identity(json_array_get(images, 1)));
    assert_string_equal(first, images_identity(json_array_get(images, 2)));
}

TEST(base64_may_be_wrapped_or_unpadded_but_nothing_else)
{
    AUTO(buffer) bytes = {0};
    assert_true(base64_decode(&bytes, "YW\r\nJjZA"));
    assert_string_equal(bytes.data, "abcd");
    assert_false(base64_decode(&bytes, "YW*j"));
    assert_false(base64_decode(&bytes, "YWJjZ"));
    assert_false(base64_decode(&bytes, "YQ==YQ=="));
}

TEST(an_image_is_taken_up_to_the_limits)
{
    AUTO_JSON json_t *images = NULL;
    assert_has(add_gif(&images, 8000, 3584 * KIB), "GIF image, 8000 x 2");
    assert_has(add_gif(&images, 8001, 0), "8001 x 2 pixels, over the limit of 8,000");
    assert_has(add_gif(&images, 3, 3584 * KIB + 1), "over the limit of 3.5 MiB");
    assert_has(add_gif(&images, 0, 0), "damaged");
    assert_int_equal(json_array_size(images), 1);
    assert_true(json_string_length(json_object_get(json_array_get(images, 0), "data")) < 5000000);
}

TEST(a_conversation_takes_no_more_than_one_request_can_carry)
{
    static const struct {
        unsigned width;
        size_t length;
        size_t most;
        const char *limit;
    } rows[] = {
        {2000, 0, 100, "100 images"}, {2001, 0, 20, "20 images"}, {3, 3 * MIB, 6, "18 MiB"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_JSON json_t *images = NULL;
        AUTO_JSON json_t *messages = json_array();
        AUTO(error) error = {0};
        add_gif(&images, rows[i].width, rows[i].length);
        while (json_array_size(messages) < rows[i].most - 1) {
            json_t *earlier = message_new("tool", "");
            assert_true(images_attach(earlier, images, messages, &error));
            json_array_append_new(messages, earlier);
        }
        json_array_append(images, json_array_get(images, 0));
        json_array_append(images, json_array_get(images, 0));
        AUTO_JSON json_t *message = message_new("tool", "three");
        assert_false(images_attach(message, images, messages, &error));
        assert_int_equal(json_array_size(json_object_get(message, "images")), 1);
        assert_has(error.message, rows[i].limit);
        assert_has(json_get_text(message, "content"), "three\n[The last 2 images are left out");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_format_is_measured_and_is_refused_when_cut_anywhere),
        CASE(an_image_is_known_by_a_digest_of_its_bytes),
        CASE(base64_may_be_wrapped_or_unpadded_but_nothing_else),
        CASE(an_image_is_taken_up_to_the_limits),
        CASE(a_conversation_takes_no_more_than_one_request_can_carry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
