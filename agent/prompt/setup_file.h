/*
 * The one way to read a set-up file: instructions, a rule, a skill, a command, or what one of them
 * imports. dgc reads these outside the sandbox and without a question, so each is judged by where
 * it really lies. Whatever exists and cannot be used is named to the user once.
 */
#ifndef AGENT_PROMPT_SETUP_FILE_H
#define AGENT_PROMPT_SETUP_FILE_H

#include "agent/context/context.h"
#include "base/buffer.h"

enum setup_origin {
    /* A stranger or a command may have written it, so it must lie in the project. */
    SETUP_PROJECT,
    /* The user's own, which may lie anywhere. */
    SETUP_PERSONAL,
};

/* A file or a folder. It starts zeroed, and owns its members. */
struct setup_file {
    /* The absolute path as it was named, and where that leads. */
    char *path;
    char *real;
    /* The path for people: from the project, or from `~`. */
    char *name;
    /* A personal path that a command could have changed counts as the project's. */
    enum setup_origin origin;
    bool is_folder;
    /* `setup_file_read` fills these. The text is UTF-8, with no byte-order mark and no CR. */
    struct buffer bytes;
    struct buffer text;
};

struct setup_files {
    struct setup_file *items;
    size_t count;
};

/* Returns true when the absolute `path` exists and may be used. Only absence gets no notice. */
bool setup_file_find(const struct context *context, const char *path, enum setup_origin origin,
                     struct setup_file *file);
/* Finds `name` in a folder that was found. */
bool setup_file_find_in(const struct context *context, const struct setup_file *folder,
                        const char *name, struct setup_file *file);
/* Finds a path that another file names, which an ask rule also keeps out. */
bool setup_file_find_import(const struct context *context, const char *path,
                            enum setup_origin origin, struct setup_file *file);
/* Reads a file that was found, or gives a notice. A file of over `limit` bytes is not read. */
bool setup_file_read(const struct context *context, struct setup_file *file, size_t limit);
/* Adds the sorted names in a folder that was found, or gives a notice. */
bool setup_file_list(const struct context *context, const struct setup_file *folder,
                     struct strings *names);
/* Finds each *.md at any depth below a folder that was found, in order of path, and reads none. */
void setup_file_find_markdown(const struct context *context, const struct setup_file *folder,
                              struct setup_files *files);
/* Tells the user once: the file's name, a space, the text, and a full stop. */
void setup_file_notice(const struct context *context, const struct setup_file *file,
                       const char *format, ...) PRINTF_LIKE(3);
void setup_file_release(struct setup_file *file);

/* Moves `file` to the end of the list, and leaves it zeroed. */
void setup_files_push(struct setup_files *files, struct setup_file *file);
void setup_files_release(struct setup_files *files);

#endif
