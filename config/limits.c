#include "config/limits.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/policy.h"

/* With less memory not even a shell starts, and "512" is more likely a forgotten unit. */
#define LEAST_MEMORY (16.0 * MIB)
#define MOST_MEMORY (1000.0 * MIB * MIB)

static bool read_processes(const struct reading *reading)
{
    double count = 0;
    struct reading as_number = *reading;
    as_number.field = &count;
    if (!read_number(&as_number))
        return false;
    uint64_t *whole = reading->field;
    *whole = (uint64_t)count;
    return (double)*whole >= count || read_expected(reading, "a whole number");
}

/*
 * Returns the bytes in a unit, or 0 if it is none. "g", "gb", "gi" and "gib" are all 1,024 cubed.
 */
static double bytes_in(const char *unit)
{
    static const char *const endings[] = {"", "b", "i", "ib", NULL};
    double bytes = 1;
    for (const char *letter = "kmgt"; *unit && *letter; letter++) {
        bytes *= KIB;
        if (*unit == *letter && text_in(unit + 1, endings))
            return bytes;
    }
    return *unit ? 0 : 1;
}

static bool read_memory(const struct reading *reading)
{
    AUTO_FREE char *word = read_as_word(reading->value);
    AUTO_FREE char *digits = xstrndup(word, strspn(word, "0123456789."));
    const char *rest = word + strlen(digits);
    AUTO_FREE char *unit = text_lowered(rest + strspn(rest, " "));
    double number = 0;
    bool is_size = text_to_number(digits, &number) && bytes_in(unit) > 0;
    double bytes = number * bytes_in(unit);
    if (!is_size || (bytes > 0 && bytes < LEAST_MEMORY) || bytes > MOST_MEMORY)
        return read_expected(reading, "a size from \"16M\" to \"1000T\", such as \"2G\", or 0");
    *(uint64_t *)reading->field = (uint64_t)bytes;
    return true;
}

bool read_limits(const struct reading *reading)
{
    static const struct key keys[] = {
        {"processes", read_processes, .offset = offsetof(struct limit_settings, processes), 0, 4e6},
        {"memory", read_memory, .offset = offsetof(struct limit_settings, memory)},
        {0},
    };
    return read_group(reading, keys);
}
