/* The tool that keeps the model's list of steps. */
#include "agent/tool_api/tool.h"
#include "base/text.h"

static const struct {
    const char *name;
    const char *mark;
} states[] = {{"pending", "[ ]"},
              {"in_progress", "[>]"},
              {"completed", "[x]"},
              {"done", "[x]"},
              {"cancelled", "[-]"}};

static const char *mark_of(const char *status)
{
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (!status || text_equal_folded(status, states[i].name))
            return states[i].mark;
    }
    return NULL;
}

/* The list lives in the conversation, so it is saved and resumed with that. */
static enum tool_progress start(struct tool_use *use, struct error *error)
{
    const json_t *todos = json_object_get(use->arguments, "todos");
    size_t done = 0;
    for (size_t i = 0; i < json_array_size(todos); i++) {
        const json_t *todo = json_array_get(todos, i);
        const char *mark = mark_of(json_get_text(todo, "status"));
        if (!mark) {
            error_set(error, "the status of item %zu must be pending, in_progress or completed",
                      i + 1);
            return TOOL_FAILED;
        }
        done += text_equal(mark, "[x]");
        buffer_format(&use->result.text, "%s %s\n", mark, json_get_text(todo, "content"));
    }
    use->result.summary = xformat("%zu of %zu done", done, json_array_size(todos));
    context_emit(use->context, (struct event){EVENT_CALL_OUTPUT, buffer_text(&use->result.text),
                                              .call = use->summary});
    buffer_format(&use->result.text, "[%s]", use->result.summary);
    return TOOL_DONE;
}

static const struct parameter item[] = {
    {"content", JSON_STRING, true, .description = "The step."},
    {"status", JSON_STRING, false, .description = "pending, in_progress or completed."},
    {0},
};

const struct tool todo_tool = {
    .name = "todo",
    .rule_name = "Todo",
    .action = ACTION_MANAGE,
    .description =
        "Show the user your plan for work of several steps. Each call replaces the list.",
    .parameters =
        (const struct parameter[]){
            {"todos", JSON_ARRAY, true, "The whole list.", item},
            {0},
        },
    .start = start,
};
