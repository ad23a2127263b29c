#include "agent/mcp/tokens.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/variables.h"
#include "config/secret_settings.h"

enum {
    /* A shorter text would also be found in ordinary words. */
    SHORTEST_TOKEN = 8
};

/* A server may quote the whole value, or only the word after "Bearer". */
static void add_if_secret(struct strings *tokens, const char *name, const char *value)
{
    AUTO(strings) words = {0};
    strings_add(&words, value);
    strings_split(&words, value, " ;");
    for (size_t i = 0; i < words.count; i++) {
        if (strlen(words.items[i]) >= SHORTEST_TOKEN &&
            secret_settings_is_secret(name, words.items[i]))
            strings_add_once(tokens, words.items[i]);
    }
}

static void find_in_url(struct strings *tokens, const char *url)
{
    AUTO(strings) parts = {0};
    strings_split(&parts, url, "/?&#");
    /* The first part is the scheme, and the second the host, perhaps after a password. */
    for (size_t i = 1; i < parts.count; i++) {
        const char *part = parts.items[i];
        const char *value = part + strcspn(part, i == 1 ? ":" : "=");
        AUTO_FREE char *name = xstrndup(part, (size_t)(value - part));
        if (i > 1) {
            add_if_secret(tokens, *value ? name : "", *value ? value + 1 : part);
        } else if (strchr(value, '@')) {
            AUTO_FREE char *password = xstrndup(value + 1, strcspn(value + 1, "@"));
            add_if_secret(tokens, "password", password);
        }
    }
}

void mcp_find_tokens(struct strings *tokens, const struct mcp_settings *settings)
{
    for (size_t i = 0; i < settings->headers.count; i++) {
        AUTO_FREE char *name = variable_name(settings->headers.items[i]);
        add_if_secret(tokens, name, variable_value(settings->headers.items[i]));
    }
    find_in_url(tokens, settings->url);
}

/* A string may hold NUL, so it goes by its length. */
static void add_redacted(struct buffer *out, const struct strings *tokens, const char *bytes,
                         size_t length)
{
    buffer_add(out, bytes, length);
    for (size_t i = 0; i < tokens->count; i++) {
        AUTO(buffer) before = *out;
        const char *rest = buffer_text(&before);
        const char *end = rest + before.length;
        const char *found = NULL;
        size_t size = strlen(tokens->items[i]);
        *out = (struct buffer){0};
        while ((found = memmem(rest, (size_t)(end - rest), tokens->items[i], size))) {
            buffer_add(out, rest, (size_t)(found - rest));
            buffer_add_text(out, "[redacted]");
            rest = found + size;
        }
        buffer_add(out, rest, (size_t)(end - rest));
    }
}

json_t *mcp_redact(const struct strings *tokens, json_t *value)
{
    AUTO(buffer) text = {0};
    if (tokens->count && json_is_string(value)) {
        add_redacted(&text, tokens, json_string_value(value), json_string_length(value));
        return json_stringn(buffer_text(&text), text.length);
    }
    if (!tokens->count || !(json_is_array(value) || json_is_object(value)))
        return json_incref(value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(copy, mcp_redact(tokens, json_array_get(value, i)));
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member) {
        buffer_resize(&text, 0);
        add_redacted(&text, tokens, key, strlen(key));
        json_object_set_new(copy, buffer_text(&text), mcp_redact(tokens, member));
    }
    return copy;
}
