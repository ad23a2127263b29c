/* Words, written so that a shell would read them back the same. */
#ifndef BASE_SHELL_WORDS_H
#define BASE_SHELL_WORDS_H

/* The characters that a variable's name may have. */
#define SHELL_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* Returns `text` as one shell word, quoted only where needed. The caller frees it. */
char *shell_quote(const char *text);
/* Returns `argv`, which ends with NULL, as one command line. The caller frees it. */
char *shell_join(char *const *argv);

#endif
