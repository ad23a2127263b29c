#include "agent/prompt/imports.h"

#include <cmark.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "agent/prompt/given_file.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define BLANKS " \t\r\n"
#define OPENERS BLANKS "([*_\"'>"
#define CLOSERS ".,;:!?)]*_\"'"
#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
/* This stands on both sides of a word's number, in the text that cmark gets. */
#define MARK "\x01"

enum {
    MAX_WORDS = 1024,
    MAX_CLOSERS = 6,
    MAX_ATTACHED = 32,
};

/* Beyond ASCII there are more blanks and brackets, and scripts that put no blank between words. */
static bool may_precede_import(char character)
{
    return (unsigned char)character > 0x7F || strchr(OPENERS, character);
}

/* Reads a word, in which a backslash keeps the next character. The caller frees the result. */
static char *read_word(const char *at)
{
    struct buffer word = {0};
    for (; *at && !strchr(BLANKS "`<@", *at); at++) {
        at += at[0] == '\\' && at[1] && at[1] != '\n';
        buffer_add_char(&word, *at);
    }
    return buffer_take(&word);
}

/*
 * cmark takes a name such as __init__.md apart, and its positions are not exact. So each word is
 * read from the source and numbered, and cmark only tells which numbers end up in prose. Tags are
 * spoilt, since Markdown sees neither prose nor code between them.
 */
static bool number_words(const char *text, struct strings *words, struct buffer *numbered)
{
    for (const char *at = text; *at; at++) {
        bool is_spoilt = *at == *MARK || (*at == '<' && !text_after(at, "<!--"));
        buffer_add(numbered, is_spoilt ? "?" : at, 1);
        if (*at != '@' || (at > text && !may_precede_import(at[-1])))
            continue;
        if (words->count == MAX_WORDS)
            return false;
        buffer_format(numbered, MARK "%zu" MARK, words->count);
        strings_push(words, read_word(at + 1));
    }
    return true;
}

static void add_prose(const struct buffer *markdown, struct buffer *prose)
{
    cmark_node *document = cmark_parse_document(markdown->data, markdown->length, 0);
    cmark_iter *nodes = cmark_iter_new(document);
    while (cmark_iter_next(nodes) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(nodes);
        if (cmark_node_get_type(node) == CMARK_NODE_TEXT)
            buffer_add_text(prose, cmark_node_get_literal(node));
    }
    cmark_iter_free(nodes);
    cmark_node_free(document);
}

bool imports_scan(const char *text, struct strings *words)
{
    AUTO(strings) all = {0};
    AUTO(buffer) numbered = {0};
    AUTO(buffer) prose = {0};
    bool is_whole = !strchr(text, '@') || number_words(text, &all, &numbered);
    if (all.count)
        add_prose(&numbered, &prose);
    for (const char *at = buffer_text(&prose); (at = strstr(at, "@" MARK));) {
        at += strlen("@" MARK);
        size_t number = strtoul(at, NULL, 10);
        if (number < all.count && *all.items[number])
            strings_add_once(words, all.items[number]);
    }
    return is_whole;
}

/* Returns the first character after an extension that cannot be part of one, or NULL. */
static char *find_end_of_extension(char *name)
{
    for (char *dot = name; (dot = strchr(dot, '.')); dot++) {
        char *end = dot + 1 + strspn(dot + 1, LETTERS_AND_DIGITS);
        if (end > dot + 1 && !strchr("./-_", *end) && dot > name && dot[-1] != '/')
            return end;
    }
    return NULL;
}

/* Returns the path that `name` stands for, which the caller frees, or NULL. What follows a file's
 * name is cut from `name`: the rest of the sentence, or a #heading. */
static char *locate(char *name, const char *base, const char *home)
{
    for (int cuts = 0; cuts <= MAX_CLOSERS && name[strspn(name, CLOSERS "/~")]; cuts++) {
        char *path = path_expand(name, base, home);
        if (file_mode(path))
            return path;
        free(path);
        char *last = name + strlen(name) - 1;
        char *cut = strchr(CLOSERS, *last) ? last : find_end_of_extension(name);
        if (!cut)
            break;
        *cut = '\0';
    }
    return NULL;
}

/* Any other word may be a person's handle or a package, such as @types/node. */
static bool looks_like_file(const char *name)
{
    const char *dot = strrchr(path_name(name), '.');
    return text_after(name, "./") || text_after(name, "../") || text_after(name, "~/") ||
           (dot && isalpha((unsigned char)dot[1]));
}

static bool holds(const struct setup_files *files, const char *real)
{
    for (size_t i = 0; i < files->count; i++) {
        if (text_equal(files->items[i].real, real))
            return true;
    }
    return false;
}

void imports_add_word(struct imports *imports, const char *word, const char *base,
                      enum setup_origin origin)
{
    const struct context *context = imports->context;
    AUTO(setup_file) file = {0};
    AUTO_FREE char *name = xstrdup(word);
    AUTO_FREE char *path = locate(name, base, context->host->home_as_given);
    if (!path && looks_like_file(name))
        strings_add_once(&imports->missing, name);
    if (!path || !setup_file_find_import(context, path, origin, &file) ||
        holds(&imports->found, file.real))
        return;
    if (file.is_folder)
        setup_file_notice(context, &file, "is not imported: it is a folder");
    else
        setup_files_push(&imports->found, &file);
}

static void name_missing(const struct imports *imports)
{
    AUTO_FREE char *names = strings_summary(&imports->missing, 8);
    if (imports->missing.count)
        setup_file_notice(imports->context, imports->from, "imports what does not exist: %s",
                          names);
}

void imports_find(const struct context *context, const struct setup_file *from, const char *text,
                  const char *base, struct setup_files *found)
{
    AUTO(strings) words = {0};
    AUTO(imports) imports = {.context = context, .from = from};
    if (!imports_scan(text, &words))
        setup_file_notice(context, from,
                          "has many words with an @, and only the first %d can import", MAX_WORDS);
    for (size_t i = 0; i < words.count; i++)
        imports_add_word(&imports, words.items[i], base, from->origin);
    name_missing(&imports);
    for (size_t i = 0; i < imports.found.count; i++)
        setup_files_push(found, &imports.found.items[i]);
}

void imports_attach(struct imports *imports, struct buffer *out)
{
    const struct context *context = imports->context;
    name_missing(imports);
    if (imports->found.count > MAX_ATTACHED)
        setup_file_notice(context, imports->from,
                          "names many files, and only the first %d are attached", MAX_ATTACHED);
    for (size_t i = 0; i < imports->found.count && i < MAX_ATTACHED; i++) {
        struct setup_file *file = &imports->found.items[i];
        if (!setup_file_read(context, file, GIVEN_FILE_LIMIT))
            continue;
        buffer_format(out, "\n\n[%s attached %s]\n", imports->from->name, file->name);
        if (!given_file_write(out, buffer_text(&file->text)))
            setup_file_notice(context, file, "is long, so the model gets only " GIVEN_FILE_KEPT);
    }
}

void imports_release(struct imports *imports)
{
    setup_files_release(&imports->found);
    strings_release(&imports->missing);
}
