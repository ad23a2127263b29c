/* Follows bash's compound commands, to tell their own words from those of a simple command. */
#ifndef BASE_SHELL_GRAMMAR_H
#define BASE_SHELL_GRAMMAR_H

#include <stdbool.h>
#include <stddef.h>

/* What the next word is. */
enum shell_expectation {
    EXPECT_COMMAND,
    /* This follows `time`, which may have an option before its command. */
    EXPECT_TIMED_COMMAND,
    EXPECT_ARGUMENT,
    EXPECT_FUNCTION_NAME,
    EXPECT_LOOP_NAME,
    EXPECT_LOOP_IN,
    EXPECT_LOOP_ITEM,
    EXPECT_CASE_SUBJECT,
    EXPECT_CASE_IN,
    EXPECT_FIRST_PATTERN,
    EXPECT_PATTERN,
    /* This lasts from `[[` to `]]`. */
    EXPECT_CONDITION,
    /* This lasts to the closing parenthesis, as in arithmetic or an array. */
    EXPECT_DATA,
};

/* The state within one pair of parentheses. A zeroed one expects a command. */
struct shell_grammar {
    enum shell_expectation expects;
    size_t open_cases;
};

/* Takes a word, which is "" if any of it is quoted. Returns true if a simple command has it. */
bool shell_grammar_take_word(struct shell_grammar *grammar, const char *word);
void shell_grammar_take_redirection(struct shell_grammar *grammar);
/* Takes a newline, `;`, `&&`, `;;` and so on. */
void shell_grammar_take_separator(struct shell_grammar *grammar, const char *separator);
/* Takes a closing parenthesis and returns true, if that ends the patterns of a `case`. */
bool shell_grammar_end_patterns(struct shell_grammar *grammar);
/* Takes a pair of parentheses, and returns the state to start with inside them. */
struct shell_grammar shell_grammar_take_group(struct shell_grammar *grammar, bool holds_data,
                                              bool is_empty);
/* Returns false while a `case` or a condition is open, whose words may then have been commands. */
bool shell_grammar_is_complete(const struct shell_grammar *grammar);

#endif
