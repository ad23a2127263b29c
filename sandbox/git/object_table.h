/*
 * Git's objects, each under the name that its own bytes give. Git believes a forged file, a
 * replacement or a graft, but what is found here by name is that very object.
 */
#ifndef SANDBOX_GIT_OBJECT_TABLE_H
#define SANDBOX_GIT_OBJECT_TABLE_H

#include "base/buffer.h"
#include "base/json.h"

enum git_mode {
    GIT_MODE_ABSENT = 0,
    GIT_MODE_TREE = 0040000,
    GIT_MODE_FILE = 0100644,
    GIT_MODE_PROGRAM = 0100755,
    GIT_MODE_LINK = 0120000,
};

/* The owner sets `hash_size`. */
struct object_table {
    size_t hash_size;
    json_t *objects;
};

/* What a commit has at a path. It owns `name`, which is NULL where there is nothing. */
struct tree_entry {
    enum git_mode mode;
    char *name;
};

/* Returns the name of the object of that `kind`, such as "blob". The caller frees it. */
char *git_object_name(size_t hash_size, const char *kind, const struct buffer *content);

/* Adds what `git cat-file --batch` printed. It believes none of the names there. */
void object_table_add(struct object_table *table, const struct buffer *batch);
bool object_table_has(const struct object_table *table, const char *name);
/* Adds each commit to which the tags and parents in the table lead from one of the `tips`. */
void object_table_walk(const struct object_table *table, const struct strings *tips,
                       struct strings *commits);
/* Fills in the zeroed `entry`. Returns false if the table lacks an object on the way to it. */
bool object_table_look_up(const struct object_table *table, const char *commit, const char *path,
                          struct tree_entry *entry);
void object_table_release(struct object_table *table);
void tree_entry_release(struct tree_entry *entry);

#endif
