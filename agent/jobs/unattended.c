#include "agent/jobs/unattended.h"

#include "base/variables.h"

/*
 * Git runs an editor's text in a shell, with the file's name appended. A variable also outranks
 * `git -c KEY=EDITOR`, which is the command's own choice, and so this hands over to that.
 */
#define CHOSEN_EDITOR_OR(key, otherwise)                                                           \
    "edit() { e=$(git config --show-scope " key " 2>/dev/null); case $e in "                       \
    "command*) eval \"${e#command}\" '\"$@\"';; *) " otherwise ";; esac; }; edit"

/* Git goes on with the text that it proposed, and stops by itself where that is empty. */
#define KEEP_TEXT                                                                                  \
    "echo \"dgc: no editor opens here, so ${1##*/} stays as git wrote it. Give a message with -m " \
    "or -F, or edit by script, as in GIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -i "   \
    "BASE.\" >&2"

void unattended_set_variables(struct strings *variables)
{
    static const char *const settings[][2] = {
        {"GIT_EDITOR", CHOSEN_EDITOR_OR("core.editor", KEEP_TEXT)},
        {"GIT_SEQUENCE_EDITOR",
         CHOSEN_EDITOR_OR("sequence.editor", "eval \"${GIT_EDITOR:-:}\" '\"$@\"'")},
        /* Other programs do not all use a shell, and may take unchanged text for consent. */
        {"EDITOR", "false"},
        {"VISUAL", "false"},
        {"GIT_PAGER", "cat"},
        {"PAGER", "cat"},
        {"MANPAGER", "cat"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        variables_set(variables, settings[i][0], settings[i][1]);
}
