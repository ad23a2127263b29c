/* Google's Gemini CLI. Without a terminal it enters and leaves its plan mode unasked, and is in
 * yolo afterwards. So it has no read-only mode, and in the others that way out is guarded. */
#include "agent/delegation/vendors.h"
#include "base/directory.h"
#include "base/file_replace.h"
#include "base/path.h"
#include "base/text.h"

#define UNRESTRICTED "yolo"

enum {
    EXIT_UNTRUSTED = 55
};

static const char *const mode_tools[] = {"enter_plan_mode", "exit_plan_mode", NULL};

/* The file is an admin policy, since one given by --policy would replace the user's own. */
static bool deny_mode_tools(const struct host *host, struct strings *argv, struct error *error)
{
    AUTO(buffer) policy = {0};
    for (const char *const *tool = mode_tools; *tool; tool++)
        buffer_format(&policy, "[[rule]]\ntoolName = \"%s\"\ndecision = \"deny\"\npriority = 999\n",
                      *tool);
    AUTO_FREE char *path = path_join(host->state, "gemini-policy-1.toml");
    if (!directory_make_private(host->state, error) || !file_replace_private(path, &policy, error))
        return error_wrap(error, "gemini is not started without its policy file");
    strings_format(argv, "--admin-policy=%s", path);
    return true;
}

/* Trust makes gemini obey these files, and the user's trust in dgc does not cover them. */
static bool has_own_settings(const struct host *host)
{
    AUTO_FREE char *directory = xstrdup(host->directory);
    while (path_within(directory, host->project)) {
        AUTO_FREE char *settings = path_join(directory, ".gemini");
        AUTO_FREE char *variables = path_join(directory, ".env");
        if (file_mode(settings) || file_mode(variables))
            return true;
        if (text_equal(directory, host->project))
            break;
        replace_text(&directory, path_parent(directory));
    }
    return false;
}

static bool add_options(const struct vendor_turn *turn, struct strings *argv, struct error *error)
{
    const struct config *config = turn->context->config;
    if ((config->project.trusted || config->has_trust_flag) && !has_own_settings(&config->host))
        strings_add(argv, "--skip-trust");
    return text_equal(turn->mode, UNRESTRICTED) || deny_mode_tools(&config->host, argv, error);
}

/* gemini drops the policy file on a machine that has system policies, and goes on. */
static void start_call(struct vendor_turn *turn, const json_t *event)
{
    const char *tool = json_get_text(event, "tool_name");
    vendor_turn_start_call(turn, json_get_text(event, "tool_id"), tool,
                           json_object_get(event, "parameters"));
    if (!tool || !text_in(tool, mode_tools) || text_equal(turn->mode, UNRESTRICTED))
        return;
    turn->must_stop = true;
    error_set(&turn->failure,
              "gemini was stopped, because it called %s, which leads from its mode %s to one "
              "that allows everything. See /diff for what it changed",
              tool, turn->mode);
}

static void take_event(struct vendor_turn *turn, const json_t *event)
{
    const char *type = json_get_text(event, "type");
    const char *fault = json_get_text(json_object_get(event, "error"), "message");
    bool failed = text_equal(json_get_text(event, "status"), "error");
    vendor_turn_set_session(turn, json_get_text(event, "session_id"));
    if (text_equal(type, "message") && text_equal(json_get_text(event, "role"), "assistant"))
        vendor_turn_add_text(turn, json_get_text(event, "content"), false);
    else if (text_equal(type, "tool_use"))
        start_call(turn, event);
    else if (text_equal(type, "tool_result"))
        vendor_turn_end_call(turn, json_get_text(event, "tool_id"),
                             fault ? fault : json_get_text(event, "output"),
                             failed ? "failed" : NULL);
    else if (text_equal(type, "result"))
        vendor_turn_end(turn, failed, fault);
    else if (text_equal(type, "error") && text_equal(json_get_text(event, "severity"), "error"))
        /* The result that follows may still say success, as it does at the turn limit. */
        vendor_turn_end(turn, true, json_get_text(event, "message"));
    else if (text_equal(type, "error"))
        vendor_turn_warn(turn, json_get_text(event, "message"));
}

const struct vendor gemini_vendor = {
    "gemini",
    (const char *const[]){"--output-format", "stream-json", NULL},
    "--approval-mode",
    {NULL, "default", "auto_edit", "auto_edit", UNRESTRICTED},
    .resume_option = "--resume=",
    .prompt_option = "--prompt=",
    .fix = "run gemini here once, and trust the folder. dgc passes on its own trust (/trust) only "
           "for a project without .gemini/ or .env, which gemini would then obey.",
    .code_with_fix = EXIT_UNTRUSTED,
    .add_options = add_options,
    .take_event = take_event,
};
