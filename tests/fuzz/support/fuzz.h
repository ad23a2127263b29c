/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_SUPPORT_FUZZ_H
#define TESTS_FUZZ_SUPPORT_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/buffer.h"

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

struct input {
    const char *bytes;
    size_t length;
};

/* Each target defines this. The bytes have no NUL after them. */
void fuzz(struct input input);
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* These take from the front, and give 0 or "" once nothing is left. */
unsigned input_byte(struct input *input);
struct input input_piece(struct input *input, size_t limit);
/* Up to the next `separator`, which is dropped. The caller frees it. */
char *input_text(struct input *input, char separator);

#endif
