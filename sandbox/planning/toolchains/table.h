/*
 * What each toolchain needs of the host. Every member is optional, and a list is separated by
 * spaces. A "place" is written as sandbox/planning/toolchains/places.h says.
 */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_TABLE_H
#define SANDBOX_PLANNING_TOOLCHAINS_TABLE_H

#include "sandbox/planning/cleaning.h"

/* A cache of downloads. One of build results is never listed, as it holds other projects' code. */
struct toolchain_cache {
    const char *place;
    /* The directories in it to show, since a token may lie beside them. "." is all of it. */
    const char *parts;
    /* True if the tool fails on a read-only cache, or gains nothing from one. */
    bool needs_writing;
    /* True if it holds programs that must be found, even where it can only be shown read-only. */
    bool holds_programs;
    /* Patterns for the names at the top of a part that hold the user's work or logins. */
    const char *omitted;
    /* Patterns for the files in a part that hold tokens, besides `toolchain_cache_tokens`. */
    const char *tokens;
    /* A key of the settings that must name the place, because the tool would pick another. */
    const char *key;
};

struct toolchain_settings {
    const char *place;
    enum settings_format format;
    /* Patterns for what a copy keeps, as SECTION.KEY. */
    const char *keys;
    /* The key that names a file of CA certificates. */
    const char *certificates;
};

struct toolchain {
    /* A toolchain is in use when PATH has one of `programs`, or a directory within `root`. */
    const char *programs;
    const char *root;
    /* Places to show, read-only. */
    const char *trees;
    /* A place in those that the tool rewrites after each install, and fails if it cannot. */
    const char *shims;
    /* The files that pick a version, in the home or a directory above the project. */
    const char *version_files;
    /* Patterns for the variables to pass, without the credentials in their URLs. */
    const char *variables;
    struct toolchain_cache cache;
    struct toolchain_settings settings;

    /* The rest holds whether or not it is in use. */

    /* What a program in PREFIX/bin looks for in PREFIX, if that has the marker. */
    const char *marker;
    const char *parts;
    /* A variable that is passed when the prefix that it names is visible. */
    const char *location;
    /* Patterns for the files to mask in a prefix or tree that is shown. */
    const char *tokens;
};

extern const struct toolchain toolchains[];
extern const size_t toolchain_count;
/* The files that are taken for tokens at the top of any cache. */
extern const char toolchain_cache_tokens[];

#endif
