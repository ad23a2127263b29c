/* The model's event stream: any split gives the same reply, which can be sent back. */
#include "agent/model/text_calls.h"
#include "agent/model/wires.h"
#include "base/text.h"
#include "tests/fuzz/support/fuzz.h"

static void on_piece(void *shown, bool reasoning, const char *text)
{
    if (!reasoning)
        buffer_add_text(shown, text);
}

static bool assemble(struct reply *reply, const struct wire *wire, struct input input, size_t step)
{
    AUTO(buffer) shown = {0};
    *reply = (struct reply){.piece = on_piece, .data = &shown};
    reply_begin(reply, wire->format);
    for (bool wanted = true; wanted && input.length;) {
        struct input piece = input_piece(&input, step);
        wanted = reply_feed(reply, piece.bytes, piece.length);
    }
    bool whole = reply_finish(reply);
    reply->data = NULL;
    REQUIRE(whole == !reply->error.message);
    REQUIRE(text_equal(buffer_text(&shown), buffer_text(&reply->content)));
    return whole;
}

static bool same_text(const struct buffer *left, const struct buffer *right)
{
    return text_equal(buffer_text(left), buffer_text(right));
}

/* Ids are left out, since missing ones are drawn at random. */
static void check_same(const struct reply *left, const struct reply *right)
{
    REQUIRE(text_equal(left->error.message, right->error.message));
    REQUIRE(left->stop == right->stop);
    REQUIRE(same_text(&left->content, &right->content));
    REQUIRE(same_text(&left->reasoning, &right->reasoning));
    REQUIRE(left->usage.prompt == right->usage.prompt && left->usage.cached <= left->usage.prompt);
    REQUIRE(left->call_count == right->call_count);
    for (size_t i = 0; i < left->call_count; i++) {
        REQUIRE(text_equal(left->calls[i].name, right->calls[i].name));
        REQUIRE(same_text(&left->calls[i].arguments, &right->calls[i].arguments));
    }
}

static void check_message(const struct reply *reply)
{
    AUTO_JSON json_t *message = reply_to_message(reply, true);
    AUTO_FREE char *line = json_to_line(message);
    AUTO_JSON json_t *sent = json_loads(line, JSON_ALLOW_NUL, NULL);
    const json_t *calls = json_object_get(sent, "calls");
    AUTO(strings) ids = {0};
    REQUIRE(json_get_text(sent, "content") && json_array_size(calls) == reply->call_count);
    for (size_t i = 0; i < reply->call_count; i++) {
        const char *id = json_get_text(json_array_get(calls, i), "id");
        const json_t *call = json_array_get(calls, i);
        AUTO_JSON json_t *arguments = json_loads(json_get_text(call, "arguments"), 0, NULL);
        REQUIRE(!text_is_empty(id) && !strings_contain(&ids, id));
        REQUIRE(!text_is_empty(json_get_text(call, "name")) && json_is_object(arguments));
        strings_add(&ids, id);
    }
}

static void check_request(struct reply *reply, const struct wire *wire)
{
    AUTO(settings) settings = {0};
    settings_set_defaults(&settings);
    reply->origin = json_object();
    const struct endpoint endpoint = connection_main(&settings);
    AUTO_JSON json_t *messages = json_pack("[o]", reply_to_message(reply, true));
    struct wire_request request = {&endpoint, &settings, "system", messages, .project = "/project"};
    AUTO_JSON json_t *body = wire->write(&request);
    AUTO_FREE char *line = json_dumps(body, 0);
    REQUIRE(line);
}

static void check_text_calls(const char *content)
{
    AUTO_JSON json_t *tools = json_pack("[{ss}]", "name", "bash");
    AUTO(reply) reply = {0};
    buffer_add_text(&reply.content, content);
    text_calls_take(&reply, tools);
    const char *cut = text_after(content, buffer_text(&reply.content));
    REQUIRE(cut && (*cut != '\0') == (reply.call_count > 0));
    for (size_t i = 0; i < reply.call_count; i++)
        REQUIRE(text_equal(reply.calls[i].name, "bash"));
    check_message(&reply);
}

void fuzz(struct input input)
{
    static const struct wire *const wires[] = {&anthropic_wire, &chat_wire, &responses_wire,
                                               &ollama_wire};
    size_t choice = input_byte(&input);
    const struct wire *wire = wires[choice / 32 % COUNT_OF(wires)];
    size_t step = 1 + choice % 32;
    AUTO(reply) whole = {0};
    AUTO(reply) split = {0};
    if (assemble(&whole, wire, input, input.length)) {
        check_message(&whole);
        check_request(&whole, wire);
    }
    assemble(&split, wire, input, step);
    check_same(&whole, &split);
    AUTO_FREE char *content = input_text(&input, '\0');
    check_text_calls(content);
}
