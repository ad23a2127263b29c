/* The slash commands that show what the last turn changed, take it back, and put it back. */
#include "agent/checkpoints/undo.h"
#include "base/text.h"
#include "tui/slash/command.h"

enum choice {
    CHOICE_CANCEL,
    CHOICE_KEEP,
    CHOICE_OVERWRITE,
    /* The user has given no word, and is asked if that matters. */
    CHOICE_OPEN,
};

/* /undo and /redo are one act in two directions, with these words for it. */
struct wording {
    const char *command;
    const char *order;
    const char *past;
    const char *participle;
    const char *to_model;
};

static const struct wording wordings[] = {
    [DIRECTION_UNDO] = {"undo", "Undo", "Undid", "undone",
                        "The user took back what an earlier turn changed"},
    [DIRECTION_REDO] = {"redo", "Redo", "Redid", "redone",
                        "The user put back what had been taken back"},
};

struct work {
    json_t *(*act)(const struct undo_request *request, struct error *error);
    const struct undo_request *request;
};

static json_t *do_work(void *data, struct error *error)
{
    const struct work *work = data;
    return work->act(work->request, error);
}

static json_t *run(struct shell *shell, const char *label, struct work work, struct error *error)
{
    struct recorder *recorder = agent_context(shell->agent)->recorder;
    recorder_enter(recorder);
    json_t *result = shell_run_worker(shell, label, do_work, &work, error);
    if (result && work.act != undo_list_saved)
        recorder_forget_gaps(recorder);
    return result;
}

static struct undo_request request_of(const struct shell *shell, enum direction direction)
{
    return (struct undo_request){agent_context(shell->agent)->recorder, .direction = direction};
}

static bool has_flag(const json_t *turn, const char *name)
{
    return json_is_true(json_object_get(turn, name));
}

static bool fail_for_gap(const json_t *turn, const char *advice, struct error *error)
{
    return error_set(error, "The last turn, \"%s\", was not recorded: %s.%s",
                     json_get_text(turn, "prompt"), json_get_text(turn, "gap"), advice);
}

static bool show_diff(struct shell *shell, const char *words, struct buffer *out,
                      struct error *error)
{
    (void)words;
    const struct undo_request request = request_of(shell, DIRECTION_UNDO);
    AUTO_JSON json_t *turn = run(shell, "Comparing", (struct work){undo_show, &request}, error);
    if (!turn)
        return false;
    if (json_get_text(turn, "gap"))
        return fail_for_gap(turn, "", error);
    shell->view.show_diff(shell->view.data, json_get_text(turn, "diff"));
    buffer_format(out, "That is what \"%s\" changed%s.\n%s", json_get_text(turn, "prompt"),
                  has_flag(turn, "unfinished") ? ", and all since, because its end was not recorded"
                                               : "",
                  json_get_text(turn, "remarks"));
    return true;
}

static char *describe_later_edits(const json_t *turn, enum direction direction)
{
    const char *prompt = json_get_text(turn, "prompt");
    const char *paths = json_get_text(turn, "edited");
    if (direction == DIRECTION_REDO)
        return xformat("Edited after \"%s\" was undone: %s", prompt, paths);
    if (has_flag(turn, "unfinished"))
        return xformat("The end of \"%s\" was not recorded, so these may hold later edits: %s",
                       prompt, paths);
    if (has_flag(turn, "moved"))
        return xformat(
            "These may be the only copy of something that \"%s\" moved, or were edited since: %s",
            prompt, paths);
    return xformat("Edited after \"%s\": %s", prompt, paths);
}

static enum choice ask_about_edits(const struct shell *shell, const struct undo_request *request,
                                   const json_t *turn, struct error *error)
{
    const struct wording *wording = &wordings[request->direction];
    AUTO_FREE char *title = describe_later_edits(turn, request->direction);
    AUTO_FREE char *command = xformat("/%s%s%s", wording->command, request->id ? " " : "",
                                      request->id ? request->id : "");
    if (!shell->view.choose) {
        error_set(error,
                  "%s.\nNothing was changed. %s keep leaves those files as they are, and %s force "
                  "saves and overwrites them.",
                  title, command, command);
        return CHOICE_CANCEL;
    }
    AUTO(strings) choices = {0};
    strings_add(&choices, "Cancel");
    strings_format(&choices, "Leave those files, and %s the rest", wording->command);
    strings_format(&choices, "%s those too; they are saved first", wording->order);
    long choice = shell->view.choose(shell->view.data, title, &choices);
    return choice < 0 ? CHOICE_CANCEL : (enum choice)choice;
}

/* A turn that the user has not just seen may be one that they have long since built on. */
static enum choice confirm_older(const struct shell *shell, const struct undo_request *request,
                                 const json_t *turn)
{
    const char *order = wordings[request->direction].order;
    if (!shell->view.choose || request->id ||
        text_equal(json_get_text(turn, "conversation"), agent_conversation_id(shell->agent)))
        return CHOICE_KEEP;
    AUTO_FREE char *title =
        xformat("%s \"%s\", from another conversation?", order, json_get_text(turn, "prompt"));
    AUTO_FREE char *act = xformat("%s it", order);
    return slash_offer(shell, title, act) ? CHOICE_KEEP : CHOICE_CANCEL;
}

/* Returns what to do about the previewed turn. A refusal is CHOICE_CANCEL with an error. */
static enum choice decide(const struct shell *shell, const struct undo_request *request,
                          const json_t *turn, enum choice given, struct error *error)
{
    const struct wording *wording = &wordings[request->direction];
    const char *obstacles = json_get_text(turn, "obstacles");
    if (json_get_text(turn, "gap"))
        return CHOICE_KEEP;
    if (json_get_text(turn, "branch") && given != CHOICE_OVERWRITE)
        error_set(error,
                  "Nothing was %s: \"%s\" belongs to %s, which is no longer checked out. Switch "
                  "back, or add \"force\" to %s it here.",
                  wording->participle, json_get_text(turn, "prompt"), json_get_text(turn, "branch"),
                  wording->command);
    else if (*obstacles && !has_flag(turn, "can_change") && given != CHOICE_KEEP)
        error_set(error, "Nothing was %s: %s. Clear the way, or pass over it with /%s keep.",
                  wording->participle, obstacles, wording->command);
    else if (given != CHOICE_OPEN)
        return given;
    else if (*json_get_text(turn, "edited"))
        return ask_about_edits(shell, request, turn, error);
    else
        return confirm_older(shell, request, turn);
    return CHOICE_CANCEL;
}

static void report(struct shell *shell, const struct wording *wording, const json_t *turn,
                   const json_t *outcome, struct buffer *out)
{
    const char *prompt = json_get_text(turn, "prompt");
    const char *done = json_get_text(outcome, "done");
    if (*done)
        buffer_format(out, "%s \"%s\":\n%s", wording->past, prompt, done);
    else
        buffer_format(out, "Nothing was changed: \"%s\" has %s to %s, and is passed over.\n",
                      prompt, *json_get_text(outcome, "remarks") ? "nothing else" : "nothing left",
                      wording->command);
    buffer_add_text(out, json_get_text(outcome, "remarks"));
    if (!*done)
        return;
    if (agent_running_jobs(shell->agent))
        buffer_add_text(out, "Background jobs still run, and may change files again. See /jobs.\n");
    agent_remark(shell->agent, wording->to_model, out->data);
}

static bool restore(struct shell *shell, struct undo_request request, enum choice given,
                    struct buffer *out, struct error *error)
{
    const struct wording *wording = &wordings[request.direction];
    if (!undo_is_allowed(shell->config, error))
        return error_wrap(error, "Nothing was %s", wording->participle);
    AUTO_JSON json_t *turn = run(shell, "Comparing", (struct work){undo_preview, &request}, error);
    if (!turn)
        return false;
    enum choice choice = decide(shell, &request, turn, given, error);
    if (choice == CHOICE_CANCEL) {
        buffer_add_text(out, error->message ? "" : "Nothing was changed.\n");
        return !error->message;
    }
    request.id = json_get_text(turn, "id");
    request.overwrite = choice == CHOICE_OVERWRITE;
    AUTO_FREE char *label = xformat("%sing", wording->order);
    AUTO_JSON json_t *outcome = run(shell, label, (struct work){undo_apply, &request}, error);
    if (!outcome)
        return error_wrap(error, "Nothing was %s", wording->participle);
    if (json_get_text(turn, "gap"))
        return fail_for_gap(
            turn, "\nNothing was changed. Another /undo goes on to the turn before.", error);
    report(shell, wording, turn, outcome, out);
    return true;
}

/* Returns CHOICE_CANCEL for a word that names no choice. */
static enum choice read_choice(const char *word)
{
    if (!*word)
        return CHOICE_OPEN;
    if (text_equal_folded(word, "force"))
        return CHOICE_OVERWRITE;
    return text_equal_folded(word, "keep") ? CHOICE_KEEP : CHOICE_CANCEL;
}

static bool undo(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    enum choice given = read_choice(words);
    if (given == CHOICE_CANCEL)
        return slash_misuse(&undo_command, error);
    return restore(shell, request_of(shell, DIRECTION_UNDO), given, out, error);
}

static bool list_saved(struct shell *shell, struct buffer *out, struct error *error)
{
    const struct undo_request request = request_of(shell, DIRECTION_REDO);
    AUTO_JSON json_t *list = run(shell, "Listing", (struct work){undo_list_saved, &request}, error);
    if (json_string_length(list))
        buffer_format(out, "%s/redo ID puts one back.\n", json_string_value(list));
    else if (list)
        buffer_add_text(out, "Nothing is saved for /redo.\n");
    return list != NULL;
}

static bool redo(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    if (text_equal_folded(words, "list"))
        return list_saved(shell, out, error);
    struct undo_request request = request_of(shell, DIRECTION_REDO);
    AUTO(strings) parts = {0};
    strings_split(&parts, words, " \t");
    size_t used = 0;
    if (parts.count && read_choice(parts.items[0]) == CHOICE_CANCEL)
        request.id = parts.items[used++];
    enum choice given = used < parts.count ? read_choice(parts.items[used++]) : CHOICE_OPEN;
    if (given == CHOICE_CANCEL || used < parts.count)
        return slash_misuse(&redo_command, error);
    return restore(shell, request, given, out, error);
}

const struct slash_command diff_command = {
    "/diff", "", "show what the last turn changed, with its commands", show_diff, NULL, true};
const struct slash_command undo_command = {
    "/undo", "[keep | force]", "take that back", undo, (const char *const[]){"keep", "force", NULL},
    true,
};
const struct slash_command redo_command = {
    "/redo",
    "[list | ID] [keep | force]",
    "put back what /undo replaced",
    redo,
    (const char *const[]){"list", "keep", "force", NULL},
    true,
};
