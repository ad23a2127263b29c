/* How one key of a settings file is read into its member of a struct. Internal to the config. */
#ifndef CONFIG_READING_H
#define CONFIG_READING_H

#include <stddef.h>

#include "base/error.h"
#include "base/json.h"
#include "base/strings.h"

struct key;

struct reading {
    const struct key *key;
    json_t *value;
    /* The member of the struct that the key sets. */
    void *field;
    struct strings *warnings;
    struct error *error;
};

struct key {
    const char *name;
    bool (*read)(const struct reading *reading);
    size_t offset;
    double minimum;
    double maximum;
    /* An earlier release ignored this key, so a file with a fault in it must still open. */
    bool was_ignored;
};

/* Sets the error for a value that is not `what`, and returns false. */
bool read_expected(const struct reading *reading, const char *what);
/* Returns the value as text, so that quotes around it are optional. The caller frees it. */
char *read_as_word(const json_t *value);

bool read_switch(const struct reading *reading);
/* Reads a switch into a field that means the opposite. */
bool read_opposite(const struct reading *reading);
bool read_number(const struct reading *reading);
bool read_text(const struct reading *reading);
/* Adds each item once. A string holds several, parted by any of `separators`. */
bool read_list(const struct reading *reading, const char *separators);
bool read_paths(const struct reading *reading);
/* Reads an argv: each item stays as it is, and the list replaces what was set. */
bool read_arguments(const struct reading *reading);
/* Reads an object with the members in `keys`, which ends with an empty entry, and no others. */
bool read_group(const struct reading *reading, const struct key *keys);

#endif
