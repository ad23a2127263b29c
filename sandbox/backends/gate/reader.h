/* A cursor over a script's tokens. It judges each substitution that it passes. */
#ifndef SANDBOX_BACKENDS_GATE_READER_H
#define SANDBOX_BACKENDS_GATE_READER_H

#include "base/shell_lexer.h"
#include "sandbox/backends/gate/command.h"

struct gate_function {
    /* The function's name, borrowed from its token, and the index of its body's first token. */
    const char *name;
    size_t body;
};

struct gate_reader {
    struct gate_scan *scan;
    struct shell_line line;
    size_t at;
    struct gate_function *functions;
    size_t function_count;
    /* Reads the commands of a substitution, which may start in any of `from`. */
    void (*read_subshell)(struct gate_reader *reader, const struct strings *from);
};

void gate_reader_release(struct gate_reader *reader);

/* Returns a token, or NULL at the end and as soon as reading on could not change the verdict. */
const struct shell_token *reader_peek(const struct gate_reader *reader, size_t ahead);
/* Returns true for an operator or an unquoted word in `texts`, a list separated by blanks. */
bool reader_sees(const struct gate_reader *reader, size_t ahead, const char *texts);
bool reader_accept(struct gate_reader *reader, const char *texts);
/* Accepts one of `texts`, or else gives up, which makes the verdict GATE_ASK. */
void reader_expect(struct gate_reader *reader, const char *texts);
void reader_give_up(struct gate_reader *reader);

/* Skips newlines, and the here-documents after them. */
void reader_skip_lines(struct gate_reader *reader);
/* Skips tokens that are not a command, such as a test in `[[ ]]`, up to one of `texts`. */
void reader_skip_to(struct gate_reader *reader, const struct strings *from, const char *texts);
/* Gathers a command's redirections up to an operator, and with `with_words` its words too. */
void reader_gather(struct gate_reader *reader, const struct strings *from, bool with_words,
                   struct gate_command *command);

#endif
