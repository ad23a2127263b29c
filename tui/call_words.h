/* How a tool call is worded for a person, who knows no tool's name. */
#ifndef TUI_CALL_WORDS_H
#define TUI_CALL_WORDS_H

struct call_words {
    const char *tool;
    /* What stands before the call's subject. */
    const char *verb;
    /* Only a call that just looks has this: what its subjects are, in the singular. */
    const char *looks_at;
};

/* Returns the static words for a built-in tool, or NULL. */
const struct call_words *call_words_find(const char *tool);
/* Returns the verb for any tool. It is not safe for a terminal. The caller frees it. */
char *call_words_verb(const char *tool);
/* Returns how a call or a job ended, in words for the user, such as "done" for an exit code of 0.
 * The caller frees it. */
char *call_words_ending(const char *ending);

#endif
