/* The command that a user types to change a setting, for messages that know only its key. */
#ifndef SANDBOX_REMEDY_H
#define SANDBOX_REMEDY_H

/* Returns the start of the slash command, which is static, or `key` itself where there is none. */
const char *remedy_command(const char *key);
/* Returns a static clause on how to take the sandbox's setting `key` back. */
const char *remedy_undoing(const char *key);
/* Returns a sentence on what `dgc run` has in the place of the slash command that `message` names,
 * or NULL if it names none. The caller frees it. */
char *remedy_without_shell(const char *message);

#endif
