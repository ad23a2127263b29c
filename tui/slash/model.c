/* /model and /effort: which model is asked, through which API, and how hard it thinks. */
#include "agent/model/catalog.h"
#include "agent/model/wires.h"
#include "base/text.h"
#include "tui/slash/command.h"

static bool explain_no_list(const struct catalog *catalog, struct error *error)
{
    const char *next = "Type /model NAME to set one by name, or /connect for another endpoint.";
    if (catalog->unreachable)
        next = "Start the server and type /model again, or /connect for another endpoint.";
    else if (catalog->refused)
        next = "Type /connect to give it a key.";
    return error_set(error, "The endpoint gave no list of models: %s\n%s", catalog->error.message,
                     next);
}

/* The current model comes first, so that it is selected and Enter changes nothing. */
static bool pick_model(struct shell *shell, struct error *error)
{
    const struct view *view = &shell->view;
    const struct endpoint endpoint = agent_endpoint(shell->agent);
    AUTO(catalog) catalog = {0};
    catalog_request(&catalog, shell->loop, &endpoint);
    if (!view->await(view->data, "Asking for the models", &catalog.done))
        return true;
    if (!catalog.models.count)
        return explain_no_list(&catalog, error);
    AUTO(strings) choices = {0};
    strings_format(&choices, "%s  (current%s)", endpoint.model,
                   strings_contain(&catalog.models, endpoint.model) ? "" : ", but not listed");
    for (size_t i = 0; i < catalog.models.count; i++) {
        if (!text_equal(catalog.models.items[i], endpoint.model))
            strings_add(&choices, catalog.models.items[i]);
    }
    long choice = view->choose(view->data, "Which model?", &choices);
    if (choice <= 0)
        return true;
    return slash_set_and_save(shell, json_pack("{so}", "model", json_text(choices.items[choice])),
                              error);
}

static bool set_model(struct shell *shell, const char *words, struct buffer *out,
                      struct error *error)
{
    AUTO(strings) given = {0};
    strings_split(&given, words, " \t\n");
    enum api_mode mode = API_UNSET;
    if (given.count > 2 || (given.count == 2 && !api_mode_parse(given.items[1], &mode)))
        return slash_misuse(&model_command, error);
    bool saved = true;
    if (given.count)
        saved = slash_set_and_save(shell,
                                   json_pack("{so ss*}", "model", json_text(given.items[0]),
                                             "api_mode", mode ? api_mode_name(mode) : NULL),
                                   error);
    else if (shell->view.choose)
        saved = pick_model(shell, error);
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
    "choose one of the endpoint's models, or set it by name",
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
