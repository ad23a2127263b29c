#include "sandbox/services/remotes/push_request.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sandbox/git/names.h"

enum {
    MAX_SHALLOW_LINES = 100000,
    DELETE_CHARACTER = 0x7f,
};

struct parser {
    size_t id_length;
    packet_source *source;
    void *data;
    struct buffer packet;
    /* The packet's text without its newline, or NULL for a flush. Anything may follow its NUL. */
    const char *line;
};

static void parser_release(struct parser *parser)
{
    buffer_release(&parser->packet);
}

static bool next_line(struct parser *parser, struct error *error)
{
    struct buffer *packet = &parser->packet;
    int length = packet_read(parser->source, parser->data, packet);
    parser->line = NULL;
    if (length > PACKET_HEADER_SIZE) {
        buffer_resize(packet, packet->length - (packet->data[packet->length - 1] == '\n'));
        parser->line = packet->data + PACKET_HEADER_SIZE;
    }
    return parser->line || length == PACKET_FLUSH ||
           error_set(error, "the push is malformed, or was cut short.");
}

static bool is_short_text(const char *text)
{
    for (const char *at = text; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == DELETE_CHARACTER || at - text == PUSH_MAX_TEXT)
            return false;
    }
    return true;
}

/* Takes an id and the space after it. `*id` stays NULL for one that is all zeros. */
static bool take_id(const char **at, size_t length, char **id)
{
    if (strspn(*at, "0123456789abcdef") != length || (*at)[length] != ' ')
        return false;
    *id = strspn(*at, "0") == length ? NULL : xstrndup(*at, length);
    *at += length + 1;
    return true;
}

static bool add_update(struct push_request *request, const struct parser *parser,
                       struct error *error)
{
    if (request->count == PUSH_MAX_REFS)
        return error_set(error, "the push is over the limit of %d refs.\nFix: push them in parts.",
                         PUSH_MAX_REFS);
    request->updates = array_grow(request->updates, request->count, sizeof(*request->updates));
    struct ref_update *update = &request->updates[request->count++];
    const char *at = parser->line;
    if (!take_id(&at, parser->id_length, &update->old_id) ||
        !take_id(&at, parser->id_length, &update->new_id) || (!update->old_id && !update->new_id))
        return error_set(error,
                         "the push has a malformed update, or deletes a ref that is absent.");
    if (!is_short_text(at) || !git_is_ref_name(at, false))
        return error_set(error, "the push names a ref that is invalid, or over %d bytes long.",
                         PUSH_MAX_TEXT);
    update->name = xstrdup(at);
    for (size_t i = 0; i + 1 < request->count; i++) {
        if (text_equal(request->updates[i].name, update->name))
            return error_set(error, "the push names %s twice.", update->name);
    }
    return true;
}

static bool read_options(struct push_request *request, struct parser *parser, struct error *error)
{
    while (next_line(parser, error)) {
        if (!parser->line)
            return true;
        if (request->options.count == PUSH_MAX_OPTIONS || !is_short_text(parser->line))
            return error_set(error, "a push takes up to %d options, each a line of up to %d bytes.",
                             PUSH_MAX_OPTIONS, PUSH_MAX_TEXT);
        strings_add(&request->options, parser->line);
    }
    return false;
}

bool push_request_read(struct push_request *request, size_t id_length, packet_source *source,
                       void *data, struct error *error)
{
    AUTO(parser) parser = {id_length, source, .data = data};
    AUTO(strings) capabilities = {0};
    for (size_t shallow_lines = 0; next_line(&parser, error);) {
        if (!parser.line) {
            request->is_atomic = strings_contain(&capabilities, "atomic");
            return !strings_contain(&capabilities, "push-options") ||
                   read_options(request, &parser, error);
        }
        /* Where a shallow clone's history ends is of no use: dgc has the remote's. */
        if (text_after(parser.line, "shallow ") && shallow_lines++ < MAX_SHALLOW_LINES)
            continue;
        const char *rest = parser.line + strlen(parser.line) + 1;
        if (!request->count && rest < parser.packet.data + parser.packet.length)
            strings_split(&capabilities, rest, " ");
        if (!add_update(request, &parser, error))
            break;
    }
    return false;
}

bool push_request_has_pack(const struct push_request *request)
{
    for (size_t i = 0; i < request->count; i++) {
        if (request->updates[i].new_id)
            return true;
    }
    return false;
}

void push_request_release(struct push_request *request)
{
    for (size_t i = 0; i < request->count; i++) {
        free(request->updates[i].name);
        free(request->updates[i].old_id);
        free(request->updates[i].new_id);
    }
    free_pointer(&request->updates);
    request->count = 0;
    strings_release(&request->options);
}
