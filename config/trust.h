/* Which exact content of which project's set-up the user has agreed to. */
#ifndef CONFIG_TRUST_H
#define CONFIG_TRUST_H

#include "base/error.h"
#include "base/strings.h"

/* The parts of a project's set-up, as bits. All of .dgc/ counts as settings and as scripts. */
enum trust_part {
    TRUST_SETTINGS = 1,
    /* What hooks and servers run. */
    TRUST_SCRIPTS = 2,
    /* Skills and custom commands. */
    TRUST_PROMPTS = 4,
    TRUST_ALL = TRUST_SETTINGS | TRUST_SCRIPTS | TRUST_PROMPTS,
    /* .dgc/ and nothing else. */
    TRUST_OWN_FOLDER = 8,
};

/* Adds to `names` the files and folders of `parts` that the project has, relative to it. */
void trust_list_places(const char *project, enum trust_part parts, struct strings *names);
bool trust_has_place(const char *project, enum trust_part parts);
/*
 * Returns a digest of every name, byte and executable bit in `parts` of the real `project`, or
 * NULL. The caller frees it.
 */
char *trust_digest(const char *project, enum trust_part parts, struct error *error);
/* Sets `*trusted` if the user trusted the project with this digest. `state` is their own .dgc. */
bool trust_look_up(const char *state, const char *project, const char *digest, bool *trusted,
                   struct error *error);
/*
 * Returns whether the user trusted .dgc/, as it is now, with a dgc that read nothing else, and the
 * project has more than that. Such a record holds for .dgc/ alone.
 */
bool trust_covers_own_folder_only(const char *state, const char *project);
/*
 * Forgets a trust in files that commands can write once they differ, so that no command brings it
 * back by restoring them. `digest` is the present one, or NULL if that has not been taken.
 */
void trust_expire(const char *state, const char *project, const char *digest);
bool trust_record(const char *state, const char *project, const char *digest, struct error *error);
/* Ends the trust in the project, whatever content it was for. */
bool trust_forget(const char *state, const char *project, struct error *error);

#endif
