/* /git shows, accepts and drops what commands have set in their copies of git's config and hooks.
 */
#include "base/text.h"
#include "sandbox/private_changes.h"
#include "tui/slash/command.h"

#define ACCEPTING "Let your own git obey all this"

static void add_lines(struct buffer *out, const struct strings *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        buffer_format(out, "%s\n", lines->items[i]);
}

/* The files that a key names are ordinary ones until now, and a job may be changing them. */
static bool accept(struct shell *shell, const struct private_changes *changes,
                   struct strings *notes, struct error *error)
{
    const struct host *host = &shell->config->host;
    AUTO(buffer) shown = {0};
    AUTO(buffer) now = {0};
    private_changes_show(changes, host, &shown);
    shell->view.say(shell->view.data, buffer_text(&shown), false);
    if (shell->view.choose && !slash_offer(shell, ACCEPTING "?", ACCEPTING))
        return error_set(error, "Nothing was accepted.");
    private_changes_show(changes, host, &now);
    if (!text_equal(buffer_text(&shown), buffer_text(&now)))
        return error_set(error, "A file changed while you were reading, so nothing was accepted. "
                                "End the jobs, and try again.");
    return private_changes_accept(changes, host, notes, error);
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    const struct host *host = &shell->config->host;
    AUTO(strings) names = {0};
    strings_split(&names, words, " \t");
    AUTO_FREE char *verb = text_lowered(names.count ? names.items[0] : "");
    if (!text_in(verb, (const char *const[]){"", "show", "accept", "drop", NULL}))
        return slash_misuse(&git_command, error);
    if (names.count)
        strings_remove(&names, 0);
    AUTO(private_changes) changes = {0};
    AUTO(strings) notes = {0};
    if (!private_changes_find(&changes, host, &names, error))
        return false;
    add_lines(out, &changes.faults);
    bool done = true;
    if (!changes.count) {
        strings_add(&notes, "Commands have no private git settings or hooks.");
    } else if (text_equal(verb, "show")) {
        private_changes_show(&changes, host, out);
    } else if (text_equal(verb, "accept")) {
        done = accept(shell, &changes, &notes, error);
        buffer_add_text(out, done ? "Accepted. Your own git now obeys that too.\n" : "");
    } else if (text_equal(verb, "drop")) {
        done = private_changes_drop(&changes, host, &notes, error);
        buffer_add_text(out, done ? "Dropped. Commands get what your own git has.\n" : "");
    } else {
        private_changes_list(&changes, host, out);
        strings_add(&notes, "These hold only for confined commands. /git accept gives them to your "
                            "own git, and /git drop forgets them.");
    }
    add_lines(out, &notes);
    return done;
}

const struct slash_command git_command = {
    "/git",
    "[show|accept|drop [KEY|FILE...]]",
    "review the git settings and hooks that only commands have",
    run,
    (const char *const[]){"show", "accept", "drop", NULL},
    true,
};
