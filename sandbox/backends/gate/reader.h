/* A cursor over a script's tokens. It judges each substitution that it passes. */
#ifndef SANDBOX_BACKENDS_GATE_READER_H
#define SANDBOX_BACKENDS_GATE_READER_H

#include "base/shell_lexer.h"
#include "sandbox/backends/gate/command.h"

struct gate_function {
    /* Borrowed from its token. */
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

/* NULL at the end, and as soon as reading on could not change the verdict. */
const struct shell_token *reader_peek(const struct gate_reader *reader, size_t ahead);
/* True for an operator or an unquoted word among `texts`, which has blanks between them. */
bool reader_sees(const struct gate_reader *reader, size_t ahead, const char *texts);
bool reader_accept(struct gate_reader *reader, const char *texts);
/* Asks if it is missing. */
void reader_expect(struct gate_reader *reader, const char *texts);
void reader_give_up(struct gate_reader *reader);

/* Passes newlines and the here-documents after them. */
void reader_skip_lines(struct gate_reader *reader);
/* Passes what is no command, such as a test in `[[ ]]`, and stops before one of `texts`. */
void reader_skip_to(struct gate_reader *reader, const struct strings *from, const char *texts);
/* Gathers redirections, and `with_words` also the words, up to an operator. */
void reader_gather(struct gate_reader *reader, const struct strings *from, bool with_words,
                   struct gate_command *command);

#endif
