#include "sandbox/planning/cleaning.h"

#include <string.h>

#include "base/glob.h"
#include "base/text.h"
#include "base/variables.h"

#define URL_ENDS " \t\r\n\"'"

void patterns_expand(struct strings *patterns, const char *list)
{
    AUTO(strings) words = {0};
    strings_split(&words, list ? list : "", " ");
    for (size_t i = 0; i < words.count; i++)
        glob_expand_braces(patterns, words.items[i], NULL);
}

/* Returns where the host begins in `url`, which is the text after "://". */
static const char *skip_credentials(const char *url)
{
    AUTO_FREE char *searched = xstrndup(url, strcspn(url, "/" URL_ENDS));
    const char *colon = strchr(searched, ':');
    /* No port follows the colon, so this may be a password with a slash or a quote in it. */
    if (!strchr(searched, '@') && colon &&
        !strchr(",|", colon[1 + strspn(colon + 1, "0123456789")]))
        replace_text(&searched, xstrndup(url, strcspn(url, " \t\r\n")));
    const char *at = strrchr(searched, '@');
    return at ? url + (at - searched) + 1 : url;
}

char *cleaned_urls(const char *text)
{
    struct buffer out = {0};
    bool in_url = false;
    while (*text) {
        if (text_after(text, "://")) {
            buffer_add_text(&out, "://");
            text = skip_credentials(text + strlen("://"));
            in_url = true;
        } else if (in_url && *text == '?') {
            text += strcspn(text, URL_ENDS);
        } else {
            in_url = in_url && !strchr(URL_ENDS, *text);
            buffer_add_char(&out, *text++);
        }
    }
    return buffer_take(&out);
}

/* Returns the end of the TOML string that starts at `start`. */
static const char *skip_string(const char *start)
{
    size_t quotes = start[1] == *start && start[2] == *start ? 3 : 1;
    const char *next = start + quotes;
    while (*next && strncmp(next, start, quotes) != 0)
        next += *start == '"' && *next == '\\' && next[1] ? 2 : 1;
    return *next ? next + quotes : next;
}

/*
 * The next two functions move `*cursor` past one entry, and return it without its comments. The
 * caller frees the entry.
 */

static char *next_toml_entry(const char **cursor)
{
    AUTO(buffer) entry = {0};
    const char *next = *cursor;
    for (int depth = 0; *next && (*next != '\n' || depth > 0);) {
        const char *end = strchr("\"'", *next) ? skip_string(next) : next + 1;
        depth += (*next == '[' || *next == '{') - (*next == ']' || *next == '}');
        if (*next == '#')
            end = next + strcspn(next, "\n");
        else
            buffer_add(&entry, next, (size_t)(end - next));
        next = end;
    }
    *cursor = next + (*next == '\n');
    return text_trimmed(buffer_text(&entry));
}

static char *next_plain_entry(const char **cursor, bool continues)
{
    AUTO(buffer) entry = {0};
    size_t indent = strspn(*cursor, " \t");
    do {
        const char *line = *cursor;
        size_t length = strcspn(line, "\n");
        size_t kept = 0;
        while (kept < length &&
               !(strchr("#;", line[kept]) && (!kept || strchr(" \t", line[kept - 1]))))
            kept++;
        buffer_add(&entry, line, kept);
        buffer_add_char(&entry, '\n');
        *cursor += length + (line[length] == '\n');
    } while (continues && strpbrk(buffer_text(&entry), "=:") && strspn(*cursor, " \t") > indent);
    return text_trimmed(buffer_text(&entry));
}

static void record(struct cleaned *cleaned, const char *key, const char *value)
{
    AUTO_FREE char *bare = text_trimmed(value);
    size_t length = strlen(bare);
    if (length >= 2 && strchr("\"'", bare[0]) && bare[length - 1] == bare[0])
        replace_text(&bare, xstrndup(bare + 1, length - 2));
    variables_set(&cleaned->values, key, bare);
}

static void clean_entries(struct cleaned *cleaned, const char *text, enum settings_format format,
                          const struct strings *keys)
{
    AUTO_FREE char *section = xstrdup("");
    /* A section's heading waits here, and is written only before a key that is kept. */
    AUTO_FREE char *heading = NULL;
    while (*text) {
        bool is_nested = format == SETTINGS_YAML && strchr(" \t", *text);
        AUTO_FREE char *entry = format == SETTINGS_TOML
                                    ? next_toml_entry(&text)
                                    : next_plain_entry(&text, format == SETTINGS_INI);
        if (is_nested)
            continue;
        if (entry[0] == '[') {
            const char *name = entry + strspn(entry, "[ ");
            replace_text(&section, xformat("%.*s.", (int)strcspn(name, "] "), name));
            replace_text(&heading, cleaned_urls(entry));
            continue;
        }
        size_t length =
            strcspn(entry, format == SETTINGS_INI || format == SETTINGS_YAML ? "=:" : "=");
        if (!entry[length])
            continue;
        AUTO_FREE char *key = xformat("%s%.*s", section, (int)length, entry);
        replace_text(&key, text_trimmed(key));
        record(cleaned, key, entry + length + 1);
        const char *version = text_after(key, "tools.") && strchr(entry, '{')
                                  ? strstr(entry + length, "version")
                                  : NULL;
        if (version)
            replace_text(&entry, xformat("%.*s%.*s", (int)length, entry,
                                         (int)strcspn(version + strlen("version"), ",}"),
                                         version + strlen("version")));
        /* A brace starts a table with keys of its own, or a variable that commands lack. */
        if (!glob_match_any(keys, key) || strchr(entry, '{'))
            continue;
        AUTO_FREE char *safe = cleaned_urls(entry);
        buffer_format(&cleaned->text, "%s%s%s\n", heading ? heading : "", heading ? "\n" : "",
                      safe);
        free_pointer(&heading);
    }
}

/* Returns the dotted key of the innermost open element. The caller frees it. */
static char *key_of(const struct strings *elements)
{
    const struct strings below_root = {elements->items + 1, elements->count - 1};
    return strings_join(&below_root, ".");
}

static bool is_kept(const struct strings *keys, const struct strings *elements)
{
    AUTO_FREE char *key = key_of(elements);
    for (size_t i = 0; i < keys->count; i++) {
        const char *rest = text_after(keys->items[i], key);
        if (rest && (!*key || !*rest || *rest == '.'))
            return true;
    }
    return false;
}

static void close_element(struct cleaned *cleaned, struct strings *elements, const char *content,
                          const struct strings *keys)
{
    AUTO_FREE char *key = key_of(elements);
    AUTO_FREE char *safe = cleaned_urls(strings_contain(keys, key) ? content : "");
    if (*safe)
        record(cleaned, key, content);
    if (is_kept(keys, elements))
        buffer_format(&cleaned->text, "%s</%s>\n", safe, elements->items[elements->count - 1]);
    strings_remove(elements, elements->count - 1);
}

/* Attributes, comments and CDATA are never copied. */
static void clean_elements(struct cleaned *cleaned, const char *text, const struct strings *keys)
{
    AUTO(strings) elements = {0};
    AUTO(buffer) content = {0};
    for (const char *tag; (tag = strchr(text, '<'));) {
        const char *closer = text_after(tag, "<!--") ? "-->" : text_after(tag, "<![") ? "]]>" : ">";
        const char *end = strstr(tag, closer);
        if (!end)
            break;
        buffer_add(&content, text, (size_t)(tag - text));
        text = end + strlen(closer);
        if (tag[1] == '!' || tag[1] == '?')
            continue;
        if (tag[1] != '/') {
            buffer_release(&content);
            strings_push(&elements, xstrndup(tag + 1, strcspn(tag + 1, " \t\r\n/>")));
            if (is_kept(keys, &elements))
                buffer_format(&cleaned->text, "<%s>", elements.items[elements.count - 1]);
        }
        if (elements.count && (tag[1] == '/' || end[-1] == '/'))
            close_element(cleaned, &elements, buffer_text(&content), keys);
        buffer_release(&content);
    }
    if (elements.count || !cleaned->values.count)
        cleaned_release(cleaned);
}

void cleaned_build(struct cleaned *cleaned, const char *text, enum settings_format format,
                   const char *keys)
{
    AUTO(strings) patterns = {0};
    patterns_expand(&patterns, keys);
    if (format == SETTINGS_XML)
        clean_elements(cleaned, text, &patterns);
    else
        clean_entries(cleaned, text, format, &patterns);
}

void cleaned_release(struct cleaned *cleaned)
{
    buffer_release(&cleaned->text);
    strings_release(&cleaned->values);
}
