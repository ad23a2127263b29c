/* Bash's own commands, many of which evaluate their arguments or change what later commands mean.
 */
#ifndef AGENT_PERMISSIONS_BUILTINS_H
#define AGENT_PERMISSIONS_BUILTINS_H

#include "base/shell_lexer.h"

/*
 * Returns true when the program and arguments in `words` do only what the program's name says, so
 * that a rule's wildcard may stand for those arguments.
 */
bool builtins_act_plainly(const struct shell_word *words, size_t count);

#endif
