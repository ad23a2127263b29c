/* Reads the commands of a shell line and of a `#!` line, as far as their text shows them. */
#ifndef SANDBOX_UNCONFINED_WORDS_H
#define SANDBOX_UNCONFINED_WORDS_H

#include "base/shell_lexer.h"
#include "base/strings.h"

/*
 * Adds the words of `command`, with `~`, $NAME and ${NAME} expanded from `environment`. Any other
 * expansion stays as it is written.
 */
void words_expand(struct strings *words, const struct shell_command *command,
                  const struct strings *environment);
/* Expands one text in that way. The caller frees the result. */
char *words_expand_text(const char *word, const struct strings *environment);
/* Adds the words of the file's `#!` line, or the shell for other text. Returns false for neither.
 */
bool words_read_interpreter(struct strings *words, const char *path);

#endif
