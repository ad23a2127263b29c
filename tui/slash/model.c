/* /model and /effort: which model is asked, through which API, and how hard it thinks. */
#include "agent/model/wires.h"
#include "tui/slash/command.h"

static bool set_model(struct shell *shell, const char *words, struct buffer *out,
                      struct error *error)
{
    AUTO(strings) given = {0};
    strings_split(&given, words, " \t\n");
    enum api_mode mode = API_UNSET;
    if (given.count > 2 || (given.count == 2 && !api_mode_parse(given.items[1], &mode)))
        return slash_misuse(&model_command, error);
    bool saved =
        !given.count || slash_set_and_save(shell,
                                           json_pack("{so ss*}", "model", json_text(given.items[0]),
                                                     "api_mode", mode ? api_mode_name(mode) : NULL),
                                           error);
    const struct endpoint endpoint = agent_endpoint(shell->agent);
    buffer_format(out, "Model: %s at %s (API: %s%s)\n", endpoint.model, endpoint.url,
                  wires_choose(&endpoint)->name,
                  endpoint.api_mode_is_carried ? ", if this address serves it" : "");
    if (shell->config->settings.engine)
        buffer_format(out, "That is dgc's own model. %s goes by subscription_model.\n",
                      shell->config->settings.engine);
    return saved;
}

static bool set_effort(struct shell *shell, const char *words, struct buffer *out,
                       struct error *error)
{
    const struct settings *settings = &shell->config->settings;
    enum effort effort = settings->effort;
    if (*words && !effort_parse(words, &effort))
        return slash_misuse(&effort_command, error);
    bool saved = !*words || slash_set_and_save(
                                shell, json_pack("{ss}", "thinking", effort_name(effort)), error);
    buffer_format(out, "Effort: %s%s\n", effort_name(settings->effort),
                  settings->effort == EFFORT_DEFAULT ? " (the model decides)" : "");
    if (settings->engine)
        buffer_format(out, "That is for dgc's own model. %s goes by subscription_effort.\n",
                      settings->engine);
    return saved;
}

const struct slash_command model_command = {
    "/model",
    "[NAME [auto | chat_completions | responses | anthropic | ollama]]",
    "show the model and its API, or set and save them",
    set_model,
    NULL,
    true,
};

const struct slash_command effort_command = {
    "/effort",
    "[default | off | low | medium | high | xhigh]",
    "show how hard the model thinks, or set and save that",
    set_effort,
    (const char *const[]){"default", "off", "low", "medium", "high", "xhigh", NULL},
    true,
};
