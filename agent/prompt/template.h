/* The body of a skill or a command: text with placeholders, and commands for their output. */
#ifndef AGENT_PROMPT_TEMPLATE_H
#define AGENT_PROMPT_TEMPLATE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

/* There is one more text than commands, and each command stands after the text of its index. */
struct template
{
    struct strings texts;
    struct strings commands;
};

/* Finds each !`command`, and each fence that opens with ```!. `template` starts zeroed. */
void template_parse(struct template *template, const char *body);
void template_release(struct template *template);

/* What placeholders stand for. All is borrowed. */
struct template_values {
    /* The rest of the user's line, and its words. */
    const char *arguments;
    const struct strings *words;
    /* The names that the first words also have. */
    const struct strings *names;
    /* Entries of the form NAME=value, for ${NAME}. */
    const struct strings *variables;
    /* $1 is the first word, rather than $0. */
    bool counts_from_one;
    /* Filling sets these two when it has put in an argument, and one that was given as $N. */
    bool has_used_arguments;
    bool has_used_number;
};

/* Splits arguments as a shell does at quotes and blanks. A quote that never closes is a letter. */
void template_split_words(const char *arguments, struct strings *words);
/* Returns true when `body` has $1 and no $0, as in files from before $0 became the first word. */
bool template_counts_from_one(const char *body);
/* Appends `text` with its placeholders filled. What is put in is not scanned again. */
void template_fill(struct buffer *out, const char *text, struct template_values *values);
/* Fills a command, and quotes what it puts in. Fails where it cannot be sure of the quoting. */
bool template_fill_command(struct buffer *out, const char *command, struct template_values *values,
                           struct error *error);

#endif
