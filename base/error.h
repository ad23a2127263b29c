/* The one way to report failure: return false, NULL or -1, and say why in a `struct error`. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#include "base/memory.h"

struct error {
    char *message;
};

/* All three return false and keep errno. They do nothing else when `error` is NULL. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* Appends ": " and the text for errno. */
bool error_system(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* Puts context and ": " before the message that is already there. */
bool error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2);

void error_release(struct error *error);

#endif
