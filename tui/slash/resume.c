/* /resume: the saved conversations. */
#include <time.h>

#include "agent/history/conversation_file.h"
#include "base/text.h"
#include "tui/slash/command.h"

enum {
    SHOWN_TITLE = 100
};

static char *describe(const struct saved_conversation *saved)
{
    struct tm when = {0};
    localtime_r(&saved->changed.tv_sec, &when);
    AUTO_FREE char *title = text_first_line(saved->title, SHOWN_TITLE);
    return xformat("%04d-%02d-%02d %02d:%02d  %s  %s", when.tm_year + 1900, when.tm_mon + 1,
                   when.tm_mday, when.tm_hour, when.tm_min, saved->id, title);
}

static bool pick(struct shell *shell, struct buffer *out, struct error *error)
{
    AUTO(saved_conversations) saved = {0};
    AUTO(strings) ids = {0};
    AUTO(strings) lines = {0};
    saved_conversations_list(&saved, &shell->config->host);
    for (size_t i = 0; i < saved.count; i++) {
        if (!text_equal(saved.items[i].id, agent_saved_id(shell->agent))) {
            strings_add(&ids, saved.items[i].id);
            strings_push(&lines, describe(&saved.items[i]));
        }
    }
    if (!lines.count)
        return error_set(error, "this project has no saved conversation to resume");
    if (!shell->view.choose) {
        AUTO_FREE char *list = strings_join(&lines, "\n");
        buffer_format(out, "%s\nName one by its id, as in /resume %s or --resume %s.\n", list,
                      ids.items[0], ids.items[0]);
        return true;
    }
    long choice = shell->view.choose(shell->view.data, "Resume a conversation", &lines);
    return choice < 0 || agent_resume(shell->agent, ids.items[choice], shell->view.replays, error);
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    return *words ? agent_resume(shell->agent, words, shell->view.replays, error)
                  : pick(shell, out, error);
}

const struct slash_command resume_command = {
    "/resume", "[ID]", "go on with an earlier conversation", run, NULL, true};
