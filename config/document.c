#include "config/document.h"

#include <errno.h>
#include <string.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    MAX_LEVELS = 64
};

/* Turns the text into strict JSON in place. Only blanks are put in, so line numbers stay true. */
struct cleaner {
    char *at;
    int line;
    int depth;
    /* The last character that was neither a blank nor in a comment. */
    char *previous;
    bool comma_follows_value;
    bool found_comment;
};

static void blank_out(struct cleaner *cleaner, size_t length)
{
    for (; length; length--, cleaner->at++) {
        if (*cleaner->at == '\n')
            cleaner->line++;
        else
            *cleaner->at = ' ';
    }
}

static void pass_token(struct cleaner *cleaner)
{
    char *start = cleaner->at++;
    bool after_value = cleaner->previous && !strchr("[{,:", *cleaner->previous);
    if (*start == '"') {
        while (*cleaner->at && !strchr("\"\n", *cleaner->at))
            cleaner->at += cleaner->at[0] == '\\' && cleaner->at[1] ? 2 : 1;
        cleaner->at += *cleaner->at == '"';
    } else if (*start == '[' || *start == '{') {
        cleaner->depth++;
    } else if (*start == ']' || *start == '}') {
        cleaner->depth--;
        if (cleaner->comma_follows_value)
            *cleaner->previous = ' ';
    }
    cleaner->comma_follows_value = *start == ',' && after_value;
    cleaner->previous = start;
}

static bool clean(struct cleaner *cleaner, struct error *error)
{
    while (*cleaner->at) {
        if (text_after(cleaner->at, "//") || *cleaner->at == '#') {
            cleaner->found_comment = true;
            blank_out(cleaner, strcspn(cleaner->at, "\r\n"));
        } else if (text_after(cleaner->at, "/*")) {
            const char *end = strstr(cleaner->at + 2, "*/");
            if (!end)
                return error_set(error, "this comment is never closed");
            cleaner->found_comment = true;
            blank_out(cleaner, (size_t)(end + 2 - cleaner->at));
        } else if (text_after(cleaner->at, "\u00A0")) {
            /* Text copied from a web page is indented with these. */
            blank_out(cleaner, strlen("\u00A0"));
        } else if (strchr(" \t\r\n", *cleaner->at)) {
            blank_out(cleaner, 1);
        } else {
            pass_token(cleaner);
        }
        if (cleaner->depth > MAX_LEVELS)
            return error_set(error, "it is nested deeper than the limit of %d levels", MAX_LEVELS);
    }
    return true;
}

/* jansson quotes the text near a fault, and that may be a key of the model. */
static bool report_syntax(const struct document *document, const json_error_t *fault,
                          struct error *error)
{
    const char *near = strstr(fault->text, " near '");
    bool harmless =
        !near || json_error_code(fault) == json_error_duplicate_key || strlen(near) < 16;
    int length = harmless ? (int)strlen(fault->text) : (int)(near - fault->text);
    return error_set(error, "%s, line %d, column %d: %.*s", document->path, fault->line,
                     fault->column, length, fault->text);
}

/* JSON starts with ASCII, so the NULs of its first character name the encoding (RFC 4627, 3). */
static struct encoding encoding_of_json(const struct buffer *bytes)
{
    struct encoding marked = encoding_of(bytes);
    const char *start = bytes->data;
    if (marked.mark || bytes->length < 4 || (start[0] && start[1]))
        return marked;
    if (start[0])
        return (struct encoding){.name = start[2] ? "UTF-16LE" : "UTF-32LE"};
    return (struct encoding){.name = start[1] ? "UTF-16BE" : "UTF-32BE"};
}

/* In settings, a byte that is not UTF-8 stands for the character of that number, as in Latin-1. */
static bool decode(const struct buffer *bytes, struct buffer *text, struct error *error)
{
    AUTO(buffer) decoded = {0};
    if (!encoding_decode(encoding_of_json(bytes), bytes, &decoded, error))
        return false;
    for (size_t at = 0; at < decoded.length; at++) {
        size_t valid = utf8_valid_length(decoded.data + at, decoded.length - at);
        buffer_add(text, decoded.data + at, valid);
        at += valid;
        if (at < decoded.length)
            utf8_encode(text, (unsigned char)decoded.data[at]);
    }
    return true;
}

static bool parse(struct document *document, struct error *error)
{
    AUTO(buffer) text = {0};
    buffer_reserve(&text, 0);
    if (!decode(&document->bytes, &text, error))
        return error_wrap(error, "%s", document->path);
    struct cleaner cleaner = {.at = text.data, .line = 1};
    if (!clean(&cleaner, error))
        return error_wrap(error, "%s, line %d", document->path, cleaner.line);
    document->is_blank = !cleaner.previous;
    if (document->is_blank)
        return error_set(error, "%s, line %d: the file is empty; write {} for no settings",
                         document->path, cleaner.line);
    document->has_comments = cleaner.found_comment;
    json_error_t fault;
    document->root =
        json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    if (!document->root)
        return report_syntax(document, &fault, error);
    return json_is_object(document->root) ||
           error_set(error, "%s, line 1: it must be an object in braces, not %s", document->path,
                     json_kind(document->root));
}

bool document_read(struct document *document, const char *directory, const char *name,
                   struct error *error)
{
    AUTO(error) cause = {0};
    document->path = path_join(directory, name);
    if (file_read(document->path, DOCUMENT_MAX_SIZE, &document->bytes, &cause))
        return parse(document, error);
    if (!file_is_missing(errno))
        return error_set(error, "%s", cause.message);
    if (file_mode(document->path))
        return error_set(error, "%s is a link to a file that does not exist", document->path);
    document->root = json_object();
    return true;
}

bool document_check_version(const struct document *document, const char *key, int known,
                            struct error *error)
{
    const json_t *version = json_object_get(document->root, key);
    if (!version || (json_integer_value(version) >= 1 && json_integer_value(version) <= known))
        return true;
    return error_set(
        error, "%s: \"%s\" names a format that this dgc does not know; it reads %d. Upgrade dgc",
        document->path, key, known);
}

void document_release(struct document *document)
{
    free_pointer(&document->path);
    json_release(&document->root);
    buffer_release(&document->bytes);
}
