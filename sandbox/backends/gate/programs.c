#include "sandbox/backends/gate/programs.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/gate/paths.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

void gate_writes_targets(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const struct strings targets = gate_targets(arguments);
    gate_write_each(call, &targets, gate_how(arguments));
}

void gate_writes_first(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const struct strings targets = gate_targets(arguments);
    if (targets.count && !text_equal(targets.items[0], "-"))
        gate_write(call, targets.items[0], gate_how(arguments));
}

void gate_writes_here(const struct gate_call *call, const struct gate_arguments *arguments)
{
    gate_write(call, ".", WRITE_THROUGH | (arguments->program->how & WRITE_LIKELY));
}

static void judge_arguments(struct gate_call call, const struct gate_arguments *arguments)
{
    const struct gate_program *program = arguments->program;
    AUTO_FREE char *directory = NULL;
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (word_listed(arguments->options.items[i], program->directories)) {
            replace_text(&directory, gate_locate_directory(&call, arguments->values.items[i]));
            call.directory = directory;
        }
    }
    for (size_t i = 0; i < arguments->options.count; i++) {
        const char *value = arguments->values.items[i];
        if (word_listed(arguments->options.items[i], program->outputs) && !text_equal(value, "-"))
            gate_write(&call, value, WRITE_FILE);
    }
    if (program->judge && (!program->when || gate_option(arguments, program->when)) &&
        !gate_option(arguments, program->unless))
        program->judge(&call, arguments);
}

bool gate_judge_by_table(const struct gate_call *call, const struct gate_program *table,
                         const char *name, const struct strings *words)
{
    while (table->names && !word_listed(name, table->names))
        table++;
    if (!table->names)
        return false;
    for (size_t i = 0; i < words->count; i++) {
        if (!gate_spend_on_text(call->scan, words->items[i]))
            return true;
    }
    if (words->count == 1 && word_listed(words->items[0], "--help --version"))
        return true;
    if (gate_descend(call->scan)) {
        AUTO(gate_arguments) arguments = {.program = table, .words = words};
        gate_arguments_parse(&arguments);
        judge_arguments(*call, &arguments);
        gate_ascend(call->scan);
    }
    return true;
}

static bool judge_as(const struct gate_call *call, const char *name, const struct strings *words)
{
    for (const struct gate_program *const *table = call->scan->tables; *table; table++) {
        if (gate_judge_by_table(call, *table, name, words))
            return true;
    }
    return false;
}

/* Strips the version from a name such as python3.12 or gcc-14. The caller frees the result. */
static char *without_version(const char *name)
{
    size_t length = strlen(name);
    while (length && strchr("0123456789.-", name[length - 1]))
        length--;
    return xstrndup(name, length);
}

void gate_judge_program(const struct gate_call *call, const struct strings *words)
{
    if (!words->count)
        return;
    const char *word = words->items[0];
    const char *name = path_name(word);
    /* A slash inside a substitution or `${...}` does not end the unseen part. */
    if (word_is_unseen(name) || word_has_wildcard(name) ||
        (word_is_unseen(word) && strpbrk(name, ")}`"))) {
        AUTO_FREE char *shown = word_excerpt(word);
        gate_report(call->scan, GATE_ASK, "the scan cannot see which program %s is", shown);
        return;
    }
    const struct gate_call named = {call->scan, call->directory, name, call->input};
    const struct strings rest = words_from(words, 1);
    AUTO_FREE char *plain = without_version(name);
    if (!judge_as(&named, name, &rest) && !text_equal(plain, name))
        judge_as(&named, plain, &rest);
}
