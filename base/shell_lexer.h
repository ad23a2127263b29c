/*
 * Splits a bash command line into its simple commands, without running anything.
 *
 * It is conservative. While `doubt` is NULL, the commands listed are all that bash would start
 * from this text, and are plain. Otherwise the list also has those inside substitutions and
 * compound commands, and it may lack some only if `incomplete` is set.
 */
#ifndef BASE_SHELL_LEXER_H
#define BASE_SHELL_LEXER_H

#include <stdbool.h>
#include <stddef.h>

#define SHELL_SPECIAL "\\*?[]{},~$`"

struct shell_word {
    /* The text has no quotes or backslashes, and its expansions stay as written. */
    char *text;
    /* Bash would expand it, so `text` is not the final value. */
    bool expands;
    /* The word as it was typed. For a here-document, that is its delimiter. */
    char *source;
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
    /* The operator with the descriptor before it, such as "2>>". */
    char *operator_text;
};

struct shell_command {
    /* The command as it was typed, redirections included. */
    char *source;
    /* Leading assignments, the program, its arguments. */
    struct shell_word *words;
    size_t word_count;
    size_t assignment_count;
    struct shell_redirection *redirections;
    size_t redirection_count;
    /* So many of the first words belong to a compound command, as `x in a b` does after `for`. */
    size_t syntax_count;
};

enum shell_token_kind {
    SHELL_WORD,
    /* The text of this token is the redirection's target. */
    SHELL_REDIRECTION,
    /* A newline, a parenthesis, `&&`, `;;` and so on. */
    SHELL_OPERATOR,
    /* These three enclose tokens up to a SHELL_END, and come before the word that holds them. */
    SHELL_SUBSTITUTION,
    SHELL_ARITHMETIC,
    /* This one is in a here-document, and so comes some way after its command. */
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
    /* The offset of what follows it; for a newline, of what follows its here-documents. It is 0
     * between backquotes and in a here-document. */
    size_t end;
};

struct shell_line {
    struct shell_command *commands;
    size_t count;
    /* A static text for the first thing not understood, such as "a command substitution". */
    const char *doubt;
    /* The tokens hold the whole line in order, for a reader that follows its structure. */
    struct shell_token *tokens;
    size_t token_count;
    /* A static text for the first doubt that makes even the tokens unreliable. */
    const char *unreadable;
    /* A static text for the first thing that may run a command which is not listed. */
    const char *incomplete;
};

/* Fills `line`, which starts zeroed. */
void shell_lex(const char *text, struct shell_line *line);
void shell_line_release(struct shell_line *line);
/* Returns the command without the words of a compound command. It borrows from `command`. */
struct shell_command shell_simple_command(const struct shell_command *command);
/* Returns true when a word that was typed as `source` sets a variable or an element of one. */
bool shell_is_assignment(const char *source);

#endif
