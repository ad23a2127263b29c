#include "tests/support/wires.h"

#include "base/json.h"

void wire_configure(enum scripted_wire wire, const char *members)
{
    configure(fmt("'mode': 'auto', 'api_mode': '%s'%s%s",
                  wire == MESSAGES ? "anthropic" : "responses", *members ? ", " : "", members));
}

/* `members` is in js() form. */
static void add_event(struct buffer *body, const char *type, const char *members)
{
    buffer_format(body, "event: %s\n%s\n\n", type,
                  js("data: {'type':'%s'%s%s}", type, *members ? "," : "", members));
}

static const char *quoted(const char *text)
{
    AUTO_JSON json_t *string = json_string(text);
    return keep(json_to_line(string));
}

static const char *arguments_for(const char *command)
{
    return quoted(fmt("{\"command\":%s}", quoted(command)));
}

static void add_block(struct buffer *body, int index, const char *start, const char *const *deltas)
{
    add_event(body, "content_block_start", fmt("'index':%d,'content_block':{%s}", index, start));
    for (; *deltas; deltas++)
        add_event(body, "content_block_delta", fmt("'index':%d,'delta':{%s}", index, *deltas));
    add_event(body, "content_block_stop", fmt("'index':%d", index));
}

static void write_messages(struct buffer *body, const char *text, const char *command,
                           enum ending ending)
{
    size_t number = model_reply_count();
    add_event(body, "message_start",
              "'message':{'usage':{'input_tokens':10,'cache_read_input_tokens':60,"
              "'cache_creation_input_tokens':30,'output_tokens':1}}");
    add_event(body, "ping", "");
    add_block(body, 0, "'type':'thinking','thinking':'','signature':''",
              ARGS("'type':'thinking_delta','thinking':'hm'",
                   "'type':'thinking_delta','thinking':', é'",
                   fmt("'type':'signature_delta','signature':'seal-%zu'", number)));
    if (text)
        add_block(body, 1, "'type':'text','text':''",
                  ARGS(fmt("'type':'text_delta','text':%s", quoted(text))));
    if (command)
        add_block(body, text ? 2 : 1,
                  fmt("'type':'tool_use','id':'toolu_%zu','name':'bash','input':{}", number),
                  ARGS(fmt("'type':'input_json_delta','partial_json':%s", arguments_for(command))));
    const char *whole = command ? "tool_use" : "end_turn";
    if (ending == ENDS_PAUSED)
        whole = "pause_turn";
    if (ending == ENDS_OVERLOADED) {
        add_event(body, "error", "'error':{'type':'overloaded_error','message':'Overloaded'}");
    } else if (ending != ENDS_CUT_OFF) {
        add_event(body, "message_delta",
                  fmt("'delta':{'stop_reason':'%s'},'usage':{'output_tokens':20}",
                      ending == ENDS_AT_LIMIT ? "max_tokens" : whole));
        add_event(body, "message_stop", "");
    }
}

static void add_item(struct buffer *body, const char *start, const char *kind, const char *delta,
                     const char *rest)
{
    add_event(body, "response.output_item.added", fmt("'item':{%s}", start));
    add_event(body, fmt("response.%s.delta", kind), fmt("'delta':%s", delta));
    add_event(body, "response.output_item.done", fmt("'item':{%s,%s}", start, rest));
}

static void write_responses(struct buffer *body, const char *text, const char *command,
                            enum ending ending)
{
    size_t number = model_reply_count();
    add_event(body, "response.created", "'response':{'error':null}");
    add_item(body, fmt("'type':'reasoning','id':'rs_%zu','summary':[]", number),
             "reasoning_summary_text", "'hm, é'", fmt("'encrypted_content':'seal-%zu'", number));
    if (text)
        add_item(body, fmt("'type':'message','id':'msg_%zu','phase':'final_answer'", number),
                 "output_text", quoted(text),
                 fmt("'content':[{'type':'output_text','text':%s}]", quoted(text)));
    if (command)
        add_item(body,
                 fmt("'type':'function_call','id':'fc_%zu','call_id':'call_%zu','name':'bash'",
                     number, number),
                 "function_call_arguments", arguments_for(command),
                 fmt("'arguments':%s", arguments_for(command)));
    if (ending == ENDS_OVERLOADED)
        add_event(body, "response.failed",
                  "'response':{'error':{'code':'rate_limit_exceeded','message':'Slow down.'}}");
    else if (ending == ENDS_AT_LIMIT)
        add_event(body, "response.incomplete",
                  "'response':{'incomplete_details':{'reason':'max_output_tokens'}}");
    else if (ending == ENDS_WHOLE)
        add_event(body, "response.completed",
                  "'response':{'status':'completed','usage':{'input_tokens':100,"
                  "'input_tokens_details':{'cached_tokens':60},'output_tokens':20}}");
}

void wire_replies(enum scripted_wire wire, const char *text, const char *command,
                  enum ending ending)
{
    AUTO(buffer) body = {0};
    (wire == MESSAGES ? write_messages : write_responses)(&body, text, command, ending);
    model_answers(fmt("HTTP/1.1 200 X\r\nretry-after-ms: 1\r\n\r\n%s", body.data));
}
