/* /connect: the dialogue that chooses an endpoint and a model. */
#include <unistd.h>

#include "agent/model/catalog.h"
#include "base/os.h"
#include "base/text.h"
#include "config/connection.h"
#include "tui/slash/command.h"

static const struct preset {
    const char *name;
    const char *label;
    const char *url;
    bool needs_key;
    enum api_mode api_mode;
} presets[] = {
    {"ollama", "Ollama", "http://localhost:11434/v1", false, API_OLLAMA},
    {"llama.cpp", "llama.cpp", "http://localhost:8080/v1", false, API_AUTO},
    {"lm-studio", "LM Studio", "http://localhost:1234/v1", false, API_AUTO},
    {"vllm", "vLLM", "http://localhost:8000/v1", false, API_AUTO},
    {"openai", "OpenAI", "https://" OPENAI_HOST "/v1", true, API_RESPONSES},
    {"anthropic", "Anthropic", "https://" ANTHROPIC_HOST "/v1", true, API_ANTHROPIC},
    {"openrouter", "OpenRouter", "https://openrouter.ai/api/v1", true, API_AUTO},
    {"other", "Another endpoint", "", false, API_AUTO},
};

/* Each step returns false to end the dialogue: with an error, or without one if the user
 * cancelled. */
struct dialogue {
    struct shell *shell;
    const struct view *view;
    const struct preset *preset;
    char *url;
    /* What the user typed, or else what is known for the endpoint. */
    char *key;
    bool key_is_new;
    struct catalog catalog;
    char *model;
};

static void dialogue_release(struct dialogue *dialogue)
{
    free_pointer(&dialogue->url);
    free_pointer(&dialogue->key);
    free_pointer(&dialogue->model);
    catalog_release(&dialogue->catalog);
}

static bool choose_preset(struct dialogue *dialogue, const char *name, struct error *error)
{
    AUTO(strings) labels = {0};
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        strings_format(&labels, "%-11s %s", presets[i].label, presets[i].url);
        if (text_equal_folded(name, presets[i].name))
            dialogue->preset = &presets[i];
    }
    if (*name)
        return dialogue->preset || slash_misuse(&connect_command, error);
    long choice = dialogue->view->choose(dialogue->view->data, "Where is your model?", &labels);
    dialogue->preset = choice < 0 ? NULL : &presets[choice];
    return choice >= 0;
}

static bool ask_url(struct dialogue *dialogue, struct error *error)
{
    dialogue->url =
        dialogue->view->ask(dialogue->view->data, "Its address", dialogue->preset->url, false);
    if (text_is_empty(dialogue->url))
        return false;
    AUTO_JSON json_t *setting = json_pack("{so}", "base_url", json_text(dialogue->url));
    dialogue->key = connection_known_key(dialogue->shell->config, dialogue->url);
    return settings_check(setting, error);
}

static bool ask_key(struct dialogue *dialogue)
{
    const char *title =
        dialogue->key ? "Its key, unseen (Enter keeps the one that dgc has)" : "Its key, unseen";
    AUTO_FREE char *key = dialogue->view->ask(dialogue->view->data, title, "", true);
    if (text_is_empty(key))
        return key != NULL;
    replace_text(&dialogue->key, take_text(&key));
    dialogue->key_is_new = true;
    return true;
}

static bool list_models(struct dialogue *dialogue)
{
    catalog_release(&dialogue->catalog);
    const struct endpoint endpoint = {
        .url = dialogue->url, .key = dialogue->key, .api_mode = dialogue->preset->api_mode};
    catalog_request(&dialogue->catalog, dialogue->shell->loop, &endpoint);
    return dialogue->view->await(dialogue->view->data, "Asking for the models",
                                 &dialogue->catalog.done);
}

/* A local server is asked for a key only if it turns out to want one. */
static bool reach(struct dialogue *dialogue, struct error *error)
{
    const struct catalog *catalog = &dialogue->catalog;
    bool needs_key = dialogue->preset->needs_key;
    if ((needs_key && !ask_key(dialogue)) || !list_models(dialogue))
        return false;
    if (!needs_key && catalog->refused && !(ask_key(dialogue) && list_models(dialogue)))
        return false;
    if (catalog->refused)
        return error_set(
            error, "%s refused the key, so nothing was changed. Check it, and /connect again.",
            dialogue->url);
    return !catalog->unreachable || error_set(error,
                                              "Cannot reach %s: %s\nNothing was changed. Start the "
                                              "server or correct the address, and /connect again.",
                                              dialogue->url, catalog->error.message);
}

static bool choose_model(struct dialogue *dialogue)
{
    const struct view *view = dialogue->view;
    const struct catalog *catalog = &dialogue->catalog;
    if (catalog->models.count) {
        long choice = view->choose(view->data, "Which model?", &catalog->models);
        dialogue->model = choice < 0 ? NULL : xstrdup(catalog->models.items[choice]);
    } else {
        AUTO_FREE char *title =
            xformat("The model's name (asked for a list, %s)", catalog->error.message);
        dialogue->model = view->ask(view->data, title, "", false);
    }
    return !text_is_empty(dialogue->model);
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    AUTO(dialogue) dialogue = {.shell = shell, .view = &shell->view};
    if (!shell->view.choose)
        return error_set(error, "/connect asks questions, and so needs a terminal. Use --base-url "
                                "and --model instead.");
    if (!choose_preset(&dialogue, words, error) || !ask_url(&dialogue, error) ||
        !reach(&dialogue, error) || !choose_model(&dialogue)) {
        buffer_add_text(out, error->message ? "" : "Nothing was changed.\n");
        return !error->message;
    }
    const struct connection connection = {dialogue.url, dialogue.model, dialogue.key,
                                          dialogue.key_is_new, dialogue.preset->api_mode};
    if (!connection_adopt(shell->config, &connection, environ, error))
        return false;
    buffer_format(out, "Connected to %s at %s. That is saved%s.\n", dialogue.model, dialogue.url,
                  dialogue.key_is_new ? ", with the key in secrets.json" : "");
    return true;
}

const struct slash_command connect_command = {
    "/connect",
    "[ollama | llama.cpp | lm-studio | vllm | openai | anthropic | openrouter | other]",
    "choose an endpoint and a model",
    run,
    (const char *const[]){"ollama", "llama.cpp", "lm-studio", "vllm", "openai", "anthropic",
                          "openrouter", "other", NULL},
    true,
};
