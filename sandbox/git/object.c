#include "sandbox/git/object.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/git/names.h"

#define DIGITS "0123456789"

enum {
    TITLE_LENGTH = 200,
    ZONE_DIGITS = 4,
};

/* Takes the header `name` if it comes next. Returns its value, which the caller frees, or NULL. */
static char *take_header(const char **at, const char *name)
{
    const char *rest = text_after(*at, name);
    const char *end = rest && *rest == ' ' ? strchr(rest, '\n') : NULL;
    if (!end)
        return NULL;
    *at = end + 1;
    return xstrndup(rest + 1, (size_t)(end - rest - 1));
}

static bool is_object_name(const char *text)
{
    size_t length = text ? git_name_length(text) : 0;
    return length && !text[length];
}

/* Accepts "SECONDS +ZZZZ". */
static bool is_time(const char *text)
{
    size_t seconds = strspn(text, DIGITS);
    const char *zone = text + seconds;
    if (!seconds || !(text_after(zone, " +") || text_after(zone, " -")))
        return false;
    size_t digits = strspn(zone + 2, DIGITS);
    return digits >= ZONE_DIGITS && !zone[2 + digits];
}

/* Takes the header `name`, whose value must be "NAME <ADDRESS> TIME". */
static bool take_person(const char **at, const char *name, struct error *error)
{
    AUTO_FREE char *value = take_header(at, name);
    const char *opening = value ? strpbrk(value, "<>") : NULL;
    const char *closing = opening && *opening == '<' ? strpbrk(opening + 1, "<>") : NULL;
    return (closing && text_after(closing, "> ") && is_time(closing + 2)) ||
           error_set(error, "its %s is missing or malformed", name);
}

static bool take_parents(const char **at, const char *tree, struct error *error)
{
    for (;;) {
        AUTO_FREE char *parent = take_header(at, "parent");
        if (!parent)
            return true;
        if (!is_object_name(parent) || strlen(parent) != strlen(tree))
            return error_set(error, "a parent is no object's name");
    }
}

/* Git writes `encoding` and `mergetag`, and an amended commit keeps those of other tools. */
static bool take_further_headers(const char **at, struct error *error)
{
    static const char *const reserved[] = {"tree",   "parent",        "author", "committer",
                                           "gpgsig", "gpgsig-sha256", NULL};
    while (**at && **at != '\n') {
        AUTO_FREE char *name = xstrndup(*at, strspn(*at, "abcdefghijklmnopqrstuvwxyz-" DIGITS));
        AUTO_FREE char *value = *name && !text_in(name, reserved) ? take_header(at, name) : NULL;
        if (!value)
            return error_set(error, "a header is malformed, repeated or a signature");
        while (**at == ' ' && strchr(*at, '\n'))
            *at = strchr(*at, '\n') + 1;
    }
    return true;
}

static bool is_at_message(const char *at, struct error *error)
{
    return *at == '\n' || error_set(error, "no empty line follows its headers");
}

static bool parse_commit(struct git_object *object, const char *at, struct error *error)
{
    if (!take_parents(&at, object->target, error) || !take_person(&at, "author", error) ||
        !take_person(&at, "committer", error) || !take_further_headers(&at, error) ||
        !is_at_message(at, error))
        return false;
    AUTO_FREE char *subject = xstrndup(at + 1, strcspn(at + 1, "\n"));
    object->kind = "commit";
    object->title = text_first_line(subject, TITLE_LENGTH);
    return true;
}

static bool parse_tag(struct git_object *object, const char *at, struct error *error)
{
    static const char *const types[] = {"commit", "tag", "tree", "blob", NULL};
    AUTO_FREE char *type = take_header(&at, "type");
    AUTO_FREE char *name = take_header(&at, "tag");
    if (!text_in(type, types) || text_is_empty(name))
        return error_set(error, "its type or its name is missing");
    if (!take_person(&at, "tagger", error) || !is_at_message(at, error))
        return false;
    object->kind = "tag";
    object->title = text_first_line(name, TITLE_LENGTH);
    return true;
}

bool git_object_parse(struct git_object *object, const struct buffer *text, struct error *error)
{
    const char *at = buffer_text(text);
    if (text->length > GIT_OBJECT_MAX_SIZE)
        return error_set(error, "it is over the limit of 1 MiB");
    if (strlen(at) != text->length)
        return error_set(error, "it holds a NUL");
    bool is_tag = text_after(at, "object ") != NULL;
    object->target = take_header(&at, is_tag ? "object" : "tree");
    if (!is_object_name(object->target))
        return error_set(error, "it starts as neither does");
    return is_tag ? parse_tag(object, at, error) : parse_commit(object, at, error);
}

void git_object_release(struct git_object *object)
{
    free_pointer(&object->target);
    free_pointer(&object->title);
}
