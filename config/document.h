/* A JSON file as people really save it: any Unicode encoding, comments, trailing commas. */
#ifndef CONFIG_DOCUMENT_H
#define CONFIG_DOCUMENT_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json.h"

#define DOCUMENT_MAX_SIZE (4 * MIB)

/* A document owns all its members. */
struct document {
    char *path;
    /* The root is always an object, and an empty one when the file does not exist. */
    json_t *root;
    /* The file, byte for byte. */
    struct buffer bytes;
    bool has_comments;
    /* The file exists, and has nothing but blanks and comments. That is an error. */
    bool is_blank;
};

/* Reads into the zeroed `document`. Errors name the file, and the line where there is one. */
bool document_read(struct document *document, const char *directory, const char *name,
                   struct error *error);
/* Refuses a file whose `key` names a later format than `known`. No key means format 1. */
bool document_check_version(const struct document *document, const char *key, int known,
                            struct error *error);
void document_release(struct document *document);

#endif
