/*
 * Splits a bash command line into its simple commands, without running anything.
 *
 * It is conservative. While `doubt` is NULL, the commands listed are all that bash would start
 * from this text. Otherwise they are those it could make out, and there may be more.
 */
#ifndef BASE_SHELL_LEXER_H
#define BASE_SHELL_LEXER_H

#include <stdbool.h>
#include <stddef.h>

#define SHELL_SPECIAL "\\*?[]{},~$`"

struct shell_word {
    /* With quotes and backslashes removed. Expansions stay as written. */
    char *text;
    /* Bash would expand it, so `text` is not the final value. */
    bool expands;
};

enum shell_redirection_kind {
    SHELL_READS_FILE,
    SHELL_WRITES_FILE,
    SHELL_COPIES_DESCRIPTOR,
    /* A here-document or here-string. The target is the text that is fed in. */
    SHELL_FEEDS_TEXT,
};

struct shell_redirection {
    enum shell_redirection_kind kind;
    struct shell_word target;
};

struct shell_command {
    /* As typed, redirections included. */
    char *source;
    /* Leading assignments, the program, its arguments. */
    struct shell_word *words;
    size_t word_count;
    size_t assignment_count;
    struct shell_redirection *redirections;
    size_t redirection_count;
};

enum shell_token_kind {
    SHELL_WORD,
    /* Its text is the target. */
    SHELL_REDIRECTION,
    /* A newline, a parenthesis, `&&`, `;;` and so on. */
    SHELL_OPERATOR,
    /* These three enclose tokens up to a SHELL_END, and come before the word that holds them. */
    SHELL_SUBSTITUTION,
    SHELL_ARITHMETIC,
    /* In a here-document, and so some way after the command that it belongs to. */
    SHELL_LATE_SUBSTITUTION,
    SHELL_END,
};

struct shell_token {
    enum shell_token_kind kind;
    /*
     * A word or target is a pattern: quotes are gone, and a backslash stands before each of
     * SHELL_SPECIAL that was quoted. So a bare `$` or backquote starts an expansion.
     */
    char *text;
    bool quoted;
    enum shell_redirection_kind redirection;
    bool redirects_input;
};

struct shell_line {
    struct shell_command *commands;
    size_t count;
    /* The first thing that was not understood, such as "a command substitution". Static. */
    const char *doubt;
    /* The same text in order, for a reader that follows its structure. */
    struct shell_token *tokens;
    size_t token_count;
    /* The first doubt that makes even the tokens unreliable. Static. */
    const char *unreadable;
};

/* `line` starts zeroed. */
void shell_lex(const char *text, struct shell_line *line);
void shell_line_release(struct shell_line *line);

#endif
