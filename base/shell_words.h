/* An argv as a line that a shell would read back the same. */
#ifndef BASE_SHELL_WORDS_H
#define BASE_SHELL_WORDS_H

/* `argv` ends with NULL. The caller frees the result. */
char *shell_join(char *const *argv);

#endif
