/* Words, written so that a shell would read them back the same. */
#ifndef BASE_SHELL_WORDS_H
#define BASE_SHELL_WORDS_H

/* Those of a variable's name. */
#define SHELL_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* `text` as one shell word, quoted only where needed. The caller frees it. */
char *shell_quote(const char *text);
/* `argv` ends with NULL. The caller frees the result. */
char *shell_join(char *const *argv);

#endif
