#include "sandbox/backends/gate/options.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

static bool takes_value(const struct gate_program *program, const char *option)
{
    return word_listed(option, program->values) || word_listed(option, program->outputs) ||
           word_listed(option, program->directories);
}

/* Returns the long option that `given` abbreviates, or else `given`. The caller frees it. */
static char *full_name(const struct gate_program *program, const char *given)
{
    const char *const lists[] = {program->directories, program->outputs,   program->values,
                                 program->attached,    program->flags,     program->when,
                                 program->unless,      program->recursive, program->flips_links};
    const char *longer = NULL;
    for (size_t i = 0; program->abbreviates && i < COUNT_OF(lists); i++) {
        if (word_listed(given, lists[i]))
            return xstrdup(given);
        if (!longer && lists[i])
            longer = strstr(lists[i], given);
    }
    return longer ? xstrndup(longer, strcspn(longer, " ")) : xstrdup(given);
}

/* Records an option. Returns true if it takes `next`, the following word, as its value. */
static bool add_option(struct gate_arguments *arguments, const char *option, const char *attached,
                       const char *next)
{
    bool takes_next = !attached && next && takes_value(arguments->program, option);
    strings_add(&arguments->options, option);
    if (takes_next)
        strings_add(&arguments->values, next);
    else
        strings_add(&arguments->values, attached ? attached : "");
    return takes_next;
}

static bool add_long(struct gate_arguments *arguments, const char *word, const char *next)
{
    const char *equals = strchr(word, '=');
    AUTO_FREE char *given = xstrndup(word, strcspn(word, "="));
    AUTO_FREE char *option = full_name(arguments->program, given);
    return add_option(arguments, option, equals ? equals + 1 : NULL, next);
}

static bool add_cluster(struct gate_arguments *arguments, const char *word, const char *next)
{
    const struct gate_program *program = arguments->program;
    for (const char *at = word + 1; *at; at++) {
        const char option[] = {'-', *at, '\0'};
        if (takes_value(program, option) || word_listed(option, program->attached))
            return add_option(arguments, option, at[1] ? at + 1 : NULL, next);
        add_option(arguments, option, NULL, NULL);
    }
    return false;
}

static bool is_long(const struct gate_program *program, const char *word)
{
    const char first[] = {'-', word[1], '\0'};
    return word[1] == '-' || (program->has_long_singles &&
                              (takes_value(program, word) || !takes_value(program, first)));
}

void gate_arguments_parse(struct gate_arguments *arguments)
{
    const struct strings *words = arguments->words;
    bool has_ended = false;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *next = i + 1 < words->count ? words->items[i + 1] : NULL;
        if (has_ended || word[0] != '-' || !word[1]) {
            strings_add(&arguments->operands, word);
            has_ended = has_ended || arguments->program->stops_early;
        } else if (text_equal(word, "--")) {
            has_ended = true;
        } else if (is_long(arguments->program, word)) {
            i += add_long(arguments, word, next);
        } else {
            i += add_cluster(arguments, word, next);
        }
    }
}

void gate_arguments_release(struct gate_arguments *arguments)
{
    strings_release(&arguments->options);
    strings_release(&arguments->values);
    strings_release(&arguments->operands);
}

const char *gate_option(const struct gate_arguments *arguments, const char *options)
{
    for (size_t i = arguments->options.count; i-- > 0;) {
        if (word_listed(arguments->options.items[i], options))
            return arguments->values.items[i];
    }
    return NULL;
}

const char *gate_operand(const struct gate_arguments *arguments, size_t index)
{
    return index < arguments->operands.count ? arguments->operands.items[index] : NULL;
}

struct strings gate_targets(const struct gate_arguments *arguments)
{
    const struct gate_program *program = arguments->program;
    size_t skip = gate_option(arguments, program->instead) ? 0 : program->skip;
    /* A variable in the last place may stand for the targets too. */
    const char *last = gate_operand(arguments, arguments->operands.count - 1);
    if (last && skip >= arguments->operands.count && program->how && word_is_unseen(last) &&
        !(program->how & WRITE_BYTES))
        skip = arguments->operands.count - 1;
    return words_from(&arguments->operands, skip);
}

unsigned gate_how(const struct gate_arguments *arguments)
{
    unsigned how = arguments->program->how;
    if (gate_option(arguments, arguments->program->recursive))
        how |= WRITE_TREE;
    if (gate_option(arguments, arguments->program->flips_links))
        how ^= WRITE_THROUGH;
    return how;
}
