/*
 * Reads git's configuration files. Running git would mean running it unconfined in a repository
 * that commands have written to, and git does not report an include whose condition is false.
 */
#ifndef SANDBOX_GIT_CONFIG_H
#define SANDBOX_GIT_CONFIG_H

#include "base/buffer.h"
#include "base/error.h"
#include "sandbox/host.h"

struct git_setting {
    /* The key is section.name or section.Subsection.name, with section and name in lower case. */
    char *key;
    char *value;
    /* The file that holds the setting, borrowed from `files`. */
    const char *origin;
    /* Where the setting starts in that file, and where the line after it does. */
    size_t start;
    size_t end;
};

/* Decides an includeIf, such as "gitdir:~/work/", that stands in the file `origin`. */
typedef bool git_condition(const void *data, const char *condition, const char *origin);

struct git_config {
    /*
     * The owner sets these, which are borrowed. Without a `condition`, every include is followed.
     */
    const char *home;
    git_condition *condition;
    const void *condition_data;
    /* With this set, no include of any kind is followed. */
    bool skips_includes;

    struct git_setting *settings;
    size_t count;
    /* Every file that was read or included, whether it exists or not. */
    struct strings files;
};

/* Adds a file's settings. A missing file has none; one that cannot be read is a failure. */
bool git_config_read(struct git_config *config, const char *path, struct error *error);
/* Adds the settings in `text`, as if it were the file at `path`. */
bool git_config_parse(struct git_config *config, const struct buffer *text, const char *path,
                      struct error *error);
/* Adds the system's and the user's files, from where git would look for them. */
void git_config_read_user(struct git_config *config, const struct host *host);
/* Returns the last setting of `key`, borrowed, or NULL if there is none. */
const struct git_setting *git_config_find(const struct git_config *config, const char *key);
/* Returns the size in bytes of the repository's object names. */
size_t git_config_hash_size(const struct git_config *config);
void git_config_release(struct git_config *config);

enum {
    GIT_MAX_CONFIG_SIZE = 4 << 20,
    GIT_SHA1_SIZE = 20,
    GIT_SHA256_SIZE = 32,
};

/* Returns the path of `name` in ~/.config/git, or under XDG_CONFIG_HOME. The caller frees it. */
char *git_user_file(const struct host *host, const char *name);

/* Returns a path's value without the prefix that lets the file be missing. It points into it. */
const char *git_path_value(const char *value);

/* Returns false for a key that this parser takes, but that makes git refuse its whole file. */
bool git_key_is_well_formed(const char *key);
/* Appends the setting as a config file has it, quoted so that it stays one value. */
void git_config_add_text(struct buffer *out, const char *key, const char *value);
/* These append its two lines: the header of its section, and its name with the value. */
void git_config_add_header(struct buffer *out, const char *key);
void git_config_add_line(struct buffer *out, const char *key, const char *value);

#endif
