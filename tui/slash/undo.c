/* The slash commands that show what the last turn changed, and take it back. */
#include "agent/checkpoints/undo.h"
#include "base/text.h"
#include "tui/slash/command.h"

enum choice {
    CHOICE_CANCEL,
    CHOICE_KEEP,
    CHOICE_OVERWRITE,
};

struct undo_request {
    const struct config *config;
    const char *id;
    bool overwrite;
};

static json_t *describe(void *data, struct error *error)
{
    return undo_describe(data, error);
}

static void add_unrecorded(const json_t *turn, struct buffer *out)
{
    const char *paths = json_get_text(turn, "unrecorded");
    if (*paths)
        buffer_format(
            out, "Changed too, but ignored, over 16 MiB or unreadable, and so not recorded: %s.\n",
            paths);
}

static bool show_diff(struct shell *shell, const char *words, struct buffer *out,
                      struct error *error)
{
    (void)words;
    AUTO_JSON json_t *turn = shell_run_worker(shell, "Comparing", describe, shell->config, error);
    if (!turn)
        return false;
    shell->view.show_diff(shell->view.data, json_get_text(turn, "diff"));
    buffer_format(out, "That is what \"%s\" changed%s.\n", json_get_text(turn, "prompt"),
                  json_is_true(json_object_get(turn, "unfinished"))
                      ? ", and all since, because its end was not recorded"
                      : "");
    add_unrecorded(turn, out);
    return true;
}

static char *describe_later_edits(const json_t *turn)
{
    const char *prompt = json_get_text(turn, "prompt");
    const char *paths = json_get_text(turn, "edited");
    if (json_is_true(json_object_get(turn, "unfinished")))
        return xformat("The end of \"%s\" was not recorded, so these may hold later edits: %s",
                       prompt, paths);
    if (json_is_true(json_object_get(turn, "moved")))
        return xformat(
            "These may be the only copy of something that \"%s\" moved, or were edited since: %s",
            prompt, paths);
    return xformat("Edited after \"%s\": %s", prompt, paths);
}

static enum choice ask_about_edits(const struct shell *shell, const json_t *turn,
                                   struct error *error)
{
    AUTO_FREE char *title = describe_later_edits(turn);
    if (!shell->view.choose) {
        error_set(error,
                  "%s.\nNothing was changed. /undo keep leaves those files as they are, and /undo "
                  "force overwrites them.",
                  title);
        return CHOICE_CANCEL;
    }
    AUTO(strings) choices = {0};
    strings_add_each(&choices, "Cancel", "Leave those files, and undo the rest", "Undo those too",
                     NULL);
    long choice = shell->view.choose(shell->view.data, title, &choices);
    return choice < 0 ? CHOICE_CANCEL : (enum choice)choice;
}

/* A turn that the user has not just seen may be one that they have long since built on. */
static enum choice confirm_older(const struct shell *shell, const json_t *turn)
{
    if (!shell->view.choose ||
        text_equal(json_get_text(turn, "conversation"), agent_conversation_id(shell->agent)))
        return CHOICE_KEEP;
    AUTO_FREE char *title =
        xformat("Undo \"%s\", from another conversation?", json_get_text(turn, "prompt"));
    AUTO(strings) choices = {0};
    strings_add_each(&choices, "Cancel", "Undo it", NULL);
    return shell->view.choose(shell->view.data, title, &choices) == CHOICE_KEEP ? CHOICE_KEEP
                                                                                : CHOICE_CANCEL;
}

static json_t *apply(void *data, struct error *error)
{
    const struct undo_request *request = data;
    return undo_apply(request->config, request->id, request->overwrite, error);
}

static bool undo(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    enum choice choice = text_equal_folded(words, "force") ? CHOICE_OVERWRITE : CHOICE_KEEP;
    if (*words && choice == CHOICE_KEEP && !text_equal_folded(words, "keep"))
        return slash_misuse(&undo_command, error);
    if (!undo_is_allowed(shell->config, error))
        return error_wrap(error, "Nothing was undone");
    AUTO_JSON json_t *turn = shell_run_worker(shell, "Comparing", describe, shell->config, error);
    if (!turn)
        return false;
    if (!*words)
        choice = *json_get_text(turn, "edited") ? ask_about_edits(shell, turn, error)
                                                : confirm_older(shell, turn);
    if (choice == CHOICE_CANCEL) {
        buffer_add_text(out, error->message ? "" : "Nothing was changed.\n");
        return !error->message;
    }
    struct undo_request request = {shell->config, json_get_text(turn, "id"),
                                   choice == CHOICE_OVERWRITE};
    AUTO_JSON json_t *done = shell_run_worker(shell, "Undoing", apply, &request, error);
    if (!done)
        return error_wrap(error, "Nothing was undone");
    buffer_format(out, "Undid \"%s\":\n%s", json_get_text(turn, "prompt"), json_string_value(done));
    add_unrecorded(turn, out);
    agent_remark(shell->agent, "The user took back what an earlier turn changed", out->data);
    return true;
}

const struct slash_command diff_command = {
    "/diff", "", "show what the last turn changed, with its commands", show_diff, NULL, true};
const struct slash_command undo_command = {
    "/undo", "[keep | force]", "take that back", undo, (const char *const[]){"keep", "force", NULL},
    true,
};
