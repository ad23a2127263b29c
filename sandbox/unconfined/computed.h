/*
 * Guesses which files a shell's computed word can stand for. The value cannot be known without
 * running the script, so every file that the word's text points to counts.
 */
#ifndef SANDBOX_UNCONFINED_COMPUTED_H
#define SANDBOX_UNCONFINED_COMPUTED_H

#include "sandbox/unconfined/evidence.h"

/* Returns true if the word, after `words_expand`, still holds an expansion or a pattern. */
bool computed_is(const char *word);
/* Adds the absolute paths that the word matches in `directory`, if it is a pattern and no more. */
void computed_list_matches(const char *word, const char *directory, struct strings *paths);
/*
 * Examines the files that `text` names or matches in `directory`, whatever they are called.
 * `script` is the file that holds the text, or NULL.
 */
void computed_add(struct evidence *evidence, const char *text, const char *directory,
                  const char *script);

#endif
