/* How much of a long turn's requests a server could take from its cache, on each wire. A token is
 * taken as a fixed number of bytes. */
#include <stdio.h>

#include "base/json.h"
#include "tests/bench/measure.h"

enum {
    ROUNDS = 30,
    /* In these rounds an instruction file changes, and the model makes many calls at once. */
    ROUND_OF_CHANGE = 10,
    ROUND_OF_MANY = 20,
    MANY = 12,
    /* How many blocks Anthropic looks back from a mark. */
    LOOK_BACK = 20,
    TARGET = 90,
};

/* Each of these returns the events for one call, or for the answer if `arguments` is NULL. */
static const char *chat_events(int index, const char *id, const char *arguments)
{
    const char *delta = arguments ? fmt("'tool_calls': [{'index': %d, 'id': '%s', 'function': "
                                        "{'name': 'bash', 'arguments': '%s'}}]",
                                        index, id, arguments)
                                  : "'content': 'done'";
    return js("data: {'choices': [{'delta': {%s}}]}\n\n", delta);
}

static const char *responses_events(int index, const char *id, const char *arguments)
{
    const char *item =
        arguments
            ? fmt("'type': 'function_call', 'call_id': '%s', 'name': 'bash', 'arguments': '%s'", id,
                  arguments)
            : "'type': 'message', 'content': [{'type': 'output_text', 'text': 'done'}]";
    return js("data: {'type': 'response.output_item.done', 'output_index': %d, 'item': {%s}}\n\n",
              index, item);
}

static const char *anthropic_events(int index, const char *id, const char *arguments)
{
    const char *block =
        arguments ? fmt("'type': 'tool_use', 'id': '%s', 'name': 'bash'", id) : "'type': 'text'";
    const char *delta = arguments
                            ? fmt("'type': 'input_json_delta', 'partial_json': '%s'", arguments)
                            : "'type': 'text_delta', 'text': 'done'";
    return js("data: {'type': 'content_block_start', 'index': %d, 'content_block': {%s}}\n\n"
              "data: {'type': 'content_block_delta', 'index': %d, 'delta': {%s}}\n\n"
              "data: {'type': 'content_block_stop', 'index': %d}\n\n",
              index, block, index, delta, index);
}

static const struct scripted_wire {
    const char *name;
    const char *(*events)(int index, const char *id, const char *arguments);
    const char *ending;
    /* The service caches only up to a `cache_control`. */
    bool needs_marks;
} scripted_wires[] = {
    {"chat_completions", chat_events,
     "data: {'choices': [{'finish_reason': 'stop'}]}\n\ndata: [DONE]\n\n", false},
    {"responses", responses_events, "data: {'type': 'response.completed', 'response': {}}\n\n",
     false},
    {"anthropic", anthropic_events,
     "data: {'type': 'message_delta', 'delta': {'stop_reason': 'end_turn'}}\n\n"
     "data: {'type': 'message_stop'}\n\n",
     true},
};

static void queue_turn(const struct scripted_wire *wire)
{
    for (int round = 1; round <= ROUNDS; round++) {
        AUTO(buffer) stream = {0};
        const char *command = round == ROUND_OF_CHANGE
                                  ? "echo Use tabs. >> AGENTS.md"
                                  : fmt("seq %d000 %d399", round + 9, round + 9);
        for (int i = 0; i < (round == ROUND_OF_MANY ? MANY : 1); i++)
            buffer_add_text(&stream, wire->events(i, fmt("call_%d_%d", round, i),
                                                  fmt("{\\'command\\': \\'%s\\'}", command)));
        model_sends(200, fmt("%s%s", stream.data, js("%s", wire->ending)), false);
    }
    model_sends(200, fmt("%s%s", wire->events(0, NULL, NULL), js("%s", wire->ending)), false);
}

/* Returns a request's tools, system prompt and history as one list, which the caller owns. */
static json_t *blocks_of(int index)
{
    static const char *const members[] = {"tools", "system", "instructions", "messages", "input"};
    AUTO_JSON json_t *body = json_loads(model_request(index), 0, NULL);
    json_t *blocks = json_array();
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        json_t *member = json_object_get(body, members[i]);
        if (json_is_string(member))
            json_array_append(blocks, member);
        for (size_t j = 0; j < json_array_size(member); j++) {
            json_t *item = json_array_get(member, j);
            if (json_array_extend(blocks, json_object_get(item, "content")) != 0)
                json_array_append(blocks, item);
        }
    }
    return blocks;
}

static bool is_marked(const json_t *blocks, size_t index)
{
    return json_object_get(json_array_get(blocks, index), "cache_control") != NULL;
}

static const char *text_of(const json_t *blocks, size_t index)
{
    AUTO_JSON json_t *list = json_pack("[o]", json_copy(json_array_get(blocks, index)));
    json_object_del(json_array_get(list, 0), "cache_control");
    return keep(json_to_line(list));
}

static bool is_found_from_a_mark(const json_t *blocks, size_t index)
{
    bool found = false;
    for (size_t i = index; i < index + LOOK_BACK; i++)
        found = found || is_marked(blocks, i);
    return found;
}

/* Returns how many bytes of `now` are in the cache that the request `before` has left. */
static size_t cached_bytes(const struct scripted_wire *wire, const json_t *before,
                           const json_t *now)
{
    size_t common = 0;
    size_t cached = 0;
    for (size_t i = 0; i < json_array_size(before) && i < json_array_size(now); i++) {
        if (strcmp(text_of(before, i), text_of(now, i)) != 0)
            break;
        common += strlen(text_of(now, i));
        if (!wire->needs_marks || (is_marked(before, i) && is_found_from_a_mark(now, i)))
            cached = common;
    }
    return cached;
}

static double cached_share(const struct scripted_wire *wire)
{
    size_t cached = 0;
    size_t total = 0;
    AUTO_JSON json_t *before = NULL;
    for (int index = 0; index <= ROUNDS; index++) {
        json_t *now = blocks_of(index);
        for (size_t i = 0; i < json_array_size(now); i++)
            total += strlen(text_of(now, i));
        cached += cached_bytes(wire, before, now);
        json_release(&before);
        before = now;
    }
    return 100.0 * (double)cached / (double)total;
}

void bench_cache(void)
{
    for (size_t i = 0; i < COUNT_OF(scripted_wires); i++) {
        const struct scripted_wire *wire = &scripted_wires[i];
        put("AGENTS.md", "Be brief.\n");
        configure(fmt("'api_mode': '%s', 'context_size': 200000", wire->name));
        queue_turn(wire);
        assert_string_equal(dgc("", ARGS("--mode", "auto", "-p", "go")).out, "done\n");
        assert_int_equal(model_request_count(), ROUNDS + 1);
        assert_has(model_request(ROUNDS), "39399");
        double share = cached_share(wire);
        printf("%-56s %7.2f %%  (target %d or more%s)\n",
               fmt("a turn's prompt from the cache, %s", wire->name), share, TARGET,
               share < TARGET ? ", MISSED" : "");
        model_forget();
    }
}
