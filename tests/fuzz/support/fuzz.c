#include "tests/fuzz/support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz((struct input){(const char *)bytes, length});
    return 0;
}

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

struct input input_piece(struct input *input, size_t limit)
{
    struct input piece = {input->bytes, limit < input->length ? limit : input->length};
    *input = (struct input){input->bytes + piece.length, input->length - piece.length};
    return piece;
}

unsigned input_byte(struct input *input)
{
    struct input piece = input_piece(input, 1);
    return piece.length ? (unsigned char)*piece.bytes : 0;
}

char *input_text(struct input *input, char separator)
{
    const char *end = memchr(input->bytes, separator, input->length);
    struct input piece = input_piece(input, end ? (size_t)(end - input->bytes) : input->length);
    input_byte(input);
    return xstrndup(piece.bytes, piece.length);
}
