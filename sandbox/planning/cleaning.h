/*
 * Takes the secrets out of a tool's settings: only listed keys stay, and URLs lose their
 * credentials. It works on text, and touches no file.
 */
#ifndef SANDBOX_PLANNING_CLEANING_H
#define SANDBOX_PLANNING_CLEANING_H

#include "base/buffer.h"
#include "base/strings.h"

enum settings_format {
    /* Each line is KEY=value. */
    SETTINGS_LINES,
    /* Lines of KEY=value stand in sections, and an indented line continues a value. */
    SETTINGS_INI,
    SETTINGS_TOML,
    /* Only the lines of KEY: value that are not indented count. */
    SETTINGS_YAML,
    /* A key is the names of the elements below the root, with dots between them. */
    SETTINGS_XML,
};

struct cleaned {
    /* The cleaned settings, which are empty when nothing was kept. */
    struct buffer text;
    /* Every KEY=value of the original, for dgc's own use. */
    struct strings values;
};

/* Fills in `cleaned`, which starts zeroed. `keys` lists what to keep, as for `patterns_expand`. */
void cleaned_build(struct cleaned *cleaned, const char *text, enum settings_format format,
                   const char *keys);
void cleaned_release(struct cleaned *cleaned);

/* Returns `text` without the user, password and query of each URL in it. The caller frees it. */
char *cleaned_urls(const char *text);
/* Adds the patterns between the spaces of `list`, which may be NULL, with braces expanded. */
void patterns_expand(struct strings *patterns, const char *list);

#endif
