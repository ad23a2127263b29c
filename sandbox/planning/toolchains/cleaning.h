/* Settings without their secrets: only listed keys, and no credentials in a URL. Only text. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_CLEANING_H
#define SANDBOX_PLANNING_TOOLCHAINS_CLEANING_H

#include "base/buffer.h"
#include "base/strings.h"

enum settings_format {
    /* KEY=value, one on each line. */
    SETTINGS_LINES,
    /* The same in sections, where an indented line continues a value. */
    SETTINGS_INI,
    SETTINGS_TOML,
    /* A key is the names of the elements below the root, with dots between them. */
    SETTINGS_XML,
};

struct cleaned {
    /* Empty when nothing was kept. */
    struct buffer text;
    /* Every KEY=value of the original, for dgc's own use. */
    struct strings values;
};

/* `cleaned` starts zeroed. `keys` are patterns, as for `patterns_expand`. */
void cleaned_build(struct cleaned *cleaned, const char *text, enum settings_format format,
                   const char *keys);
void cleaned_release(struct cleaned *cleaned);

/* `text` without the user, password and query of each URL in it. The caller frees it. */
char *cleaned_urls(const char *text);
/* Adds the patterns between the spaces of `list`, which may be NULL, with braces expanded. */
void patterns_expand(struct strings *patterns, const char *list);
bool patterns_match(const struct strings *patterns, const char *text);

#endif
