#include "tui/slash/restore.h"

#include "base/path.h"
#include "base/text.h"
#include "sandbox/set_aside.h"

/* Of several that came from one path, the newest is taken. */
static void choose(const struct set_aside *found, const char *named, struct strings *chosen,
                   struct buffer *out)
{
    AUTO(strings) origins = {0};
    for (size_t i = found->paths.count; i-- > 0;) {
        const char *aside = found->paths.items[i];
        AUTO_FREE char *origin = set_aside_origin(aside);
        if ((named && !text_equal(named, aside) && !text_equal(named, origin)) ||
            strings_contain(&origins, origin))
            continue;
        strings_add(&origins, origin);
        if (strings_contain(&found->changed, aside) && !text_equal(named, aside))
            buffer_format(
                out, "Left, as it has changed since. Read it, and then type /sandbox restore %s\n",
                aside);
        else
            strings_add(chosen, aside);
    }
}

static bool is_confirmed(struct shell *shell, const struct strings *chosen)
{
    AUTO_FREE char *list = strings_join(chosen, "\n  ");
    AUTO_FREE char *text =
        xformat("A command may have written these, and your git or dgc will obey "
                "them. Running jobs are ended first.\n  %s\n",
                list);
    if (!shell->view.choose)
        return true;
    shell->view.say(shell->view.data, text, false);
    return slash_offer(shell, "Put them back?", "They are mine: put them back");
}

bool restore_run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    const struct host *host = &shell->config->host;
    AUTO_FREE char *given = text_trimmed(words);
    AUTO_FREE char *expanded = path_expand(given, host->directory, host->home);
    AUTO_FREE char *named = *given ? path_tidy(expanded) : NULL;
    AUTO(set_aside) before = {0};
    AUTO(set_aside) after = {0};
    AUTO(strings) chosen = {0};
    set_aside_find(&before, host);
    choose(&before, named, &chosen, out);
    if (!chosen.count)
        return out->length || error_set(error, "dgc has set %s aside in this project.",
                                        named ? "no such file" : "nothing");
    if (!is_confirmed(shell, &chosen))
        return error_set(error, "Nothing was put back.");
    sandbox_end_jobs(agent_sandbox(shell->agent), "files were put back");
    set_aside_find(&after, host);
    if (!strings_include(&before.changed, &after.changed))
        return error_set(error, "A job has just changed one of them, so nothing was put back.");
    for (size_t i = 0; i < chosen.count; i++) {
        AUTO_FREE char *origin = set_aside_origin(chosen.items[i]);
        if (!set_aside_restore(chosen.items[i], error))
            return false;
        buffer_format(out, "Put back %s.\n", origin);
    }
    return true;
}
