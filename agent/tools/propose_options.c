/* The tool that asks the user to choose. */
#include <string.h>

#include "agent/tools/asking.h"
#include "base/text.h"

#define MAX_TEXT (4 * KIB)

enum {
    MAX_QUESTIONS = 4,
    MAX_OPTIONS = 50,
};

/* In the short form, the arguments themselves are the one question. */
static size_t count_questions(const struct tool_use *use)
{
    size_t count = json_array_size(json_object_get(use->arguments, "questions"));
    return count ? count : 1;
}

static const json_t *question_at(const struct tool_use *use, size_t index)
{
    const json_t *question = json_array_get(json_object_get(use->arguments, "questions"), index);
    return question ? question : use->arguments;
}

static char *describe(const struct tool_use *use)
{
    AUTO(strings) questions = {0};
    for (size_t i = 0; i < count_questions(use); i++) {
        const char *question = json_get_text(question_at(use, i), "question");
        if (question)
            strings_add(&questions, question);
    }
    return strings_join(&questions, " ");
}

/* Models write an option as a string, a number or an object, in either form. Returns NULL if it has
 * no label. The caller frees the result. */
static char *label_of(const json_t *option)
{
    const json_t *label = json_is_object(option) ? json_object_get(option, "label") : option;
    return json_is_string(label) || json_is_number(label) ? json_as_text(label) : NULL;
}

static bool is_usable(const char *text)
{
    return text && text[strspn(text, " \t\r\n")] && strlen(text) <= MAX_TEXT;
}

static bool check_question(const json_t *question, struct error *error)
{
    const json_t *options = json_object_get(question, "options");
    if (!is_usable(json_get_text(question, "question")))
        return error_set(error, "\"question\" must have some text, and at most 4 KiB");
    if (!json_array_size(options) || json_array_size(options) > MAX_OPTIONS)
        return error_set(error, "\"options\" must list 1 to %d options", MAX_OPTIONS);
    for (size_t i = 0; i < json_array_size(options); i++) {
        const json_t *option = json_array_get(options, i);
        AUTO_FREE char *label = label_of(option);
        if (!is_usable(label))
            return error_set(error, "option %zu needs a label of at most 4 KiB", i + 1);
        if (json_string_length(json_object_get(option, "description")) > MAX_TEXT)
            return error_set(error, "the description of option %zu is over 4 KiB", i + 1);
    }
    return true;
}

static bool check_questions(const struct tool_use *use, struct error *error)
{
    size_t count = count_questions(use);
    if (count > MAX_QUESTIONS)
        return error_set(error, "ask at most %d questions in one call", MAX_QUESTIONS);
    if (question_at(use, 0) != use->arguments &&
        json_array_size(json_object_get(use->arguments, "options")))
        return error_set(error, "give either \"question\" and \"options\", or \"questions\"");
    for (size_t i = 0; i < count; i++) {
        if (!check_question(question_at(use, i), error))
            return error_wrap(error, "question %zu", i + 1);
    }
    return true;
}

static void after_pick(struct tool_use *use, const struct pick *pick);

static void ask(struct tool_use *use, size_t index)
{
    const json_t *question = question_at(use, index);
    const json_t *options = json_object_get(question, "options");
    const char *header = json_get_text(question, "header");
    AUTO_FREE char *short_header = text_first_line(header ? header : "", 80);
    AUTO(buffer) title = {0};
    if (count_questions(use) > 1)
        buffer_format(&title, "(%zu of %zu) ", index + 1, count_questions(use));
    buffer_format(&title, "%s%s%s", short_header, *short_header ? ": " : "",
                  json_get_text(question, "question"));
    struct choice_list choice = {title.data, .own_label = "Type your own answer",
                                 .allows_several =
                                     json_is_true(json_object_get(question, "multi_select"))};
    bool has_suggestion = false;
    for (size_t i = 0; i < json_array_size(options); i++) {
        const json_t *option = json_array_get(options, i);
        const char *description = json_get_text(option, "description");
        bool recommended = json_is_true(json_object_get(option, "recommended"));
        strings_push(&choice.labels, label_of(option));
        strings_format(&choice.descriptions, "%s%s", recommended ? "(recommended) " : "",
                       description ? description : "");
        if (recommended && !has_suggestion)
            choice.suggested = i;
        has_suggestion = has_suggestion || recommended;
    }
    asking_start(use, choice, after_pick);
}

/* Tells the model the answer, and adds it to the summary. */
static void record(struct tool_result *result, const struct choice_list *choice,
                   const struct pick *pick)
{
    AUTO(strings) parts = {0};
    buffer_format(&result->text, "%s\n", choice->question);
    for (size_t i = 0; pick && i < choice->labels.count; i++) {
        if (!pick->chosen[i])
            continue;
        buffer_format(&result->text, "The user chose: %s\n", choice->labels.items[i]);
        strings_add(&parts, choice->labels.items[i]);
    }
    if (!pick) {
        buffer_add_text(&result->text, "The user declined to answer, and was asked no more.\n");
        strings_add(&parts, "declined");
    } else if (*pick->words) {
        buffer_format(&result->text, "The user wrote: %s\n", pick->words);
        strings_add(&parts, pick->words);
    }
    AUTO_FREE char *answer = strings_join(&parts, ", ");
    AUTO_FREE char *line = text_first_line(answer, 200);
    replace_text(&result->summary,
                 result->summary ? xformat("%s; %s", result->summary, line) : take_text(&line));
}

static void after_pick(struct tool_use *use, const struct pick *pick)
{
    const struct asking *asking = use->state;
    record(&use->result, &asking->choice, pick);
    if (pick && asking->count < count_questions(use))
        ask(use, asking->count);
    else
        use->finished(use->data);
}

static enum tool_progress start(struct tool_use *use, struct error *error)
{
    if (!check_questions(use, error))
        return TOOL_FAILED;
    if (asking_is_possible(use->context)) {
        ask(use, 0);
        return TOOL_WAITING;
    }
    use->result.summary = xstrdup("there is nobody to ask");
    buffer_add_text(&use->result.text,
                    "There is nobody to ask, so nothing was chosen. Decide yourself and say what "
                    "you assumed, or end with the question if a wrong guess would do harm.");
    return TOOL_DONE;
}

/* The label is checked by `check_question`, which also takes a bare string for an option. */
static const struct parameter option_members[] = {
    {"label", JSON_STRING, false, .description = "Required. A few words."},
    {"description", JSON_STRING, false, .description = "What it entails."},
    {"recommended", JSON_TRUE, false, .description = "Your pick."},
    {0},
};

static const struct parameter question_members[] = {
    {"question", JSON_STRING, true, .description = "The question."},
    {"header", JSON_STRING, false, .description = "Its topic."},
    {"multi_select", JSON_TRUE, false, .description = "Allow several."},
    {"options", JSON_ARRAY, true, "The choices.", option_members},
    {0},
};

const struct tool propose_options_tool = {
    .name = "propose_options",
    .rule_name = "ProposeOptions",
    .action = ACTION_MANAGE,
    .description = "Ask the user to choose, when the decision is theirs. They can also type an "
                   "answer. Give question and options, or else questions.",
    .parameters =
        (const struct parameter[]){
            {"question", JSON_STRING, false, .description = "One question."},
            {"options", JSON_ARRAY, false, .description = "Its choices."},
            {"header", JSON_STRING, false, .description = "Its topic."},
            {"multi_select", JSON_TRUE, false, .description = "Allow several."},
            {"questions", JSON_ARRAY, false, "One to four.", question_members},
            {0},
        },
    .start = start,
    .describe = describe,
    .cancel = asking_cancel,
    .release = asking_release,
    .is_offered = asking_is_offered,
};
