#include "agent/model/probes.h"

#include <stdlib.h>
#include <string.h>

#include "agent/model/overflow.h"
#include "base/memory.h"
#include "base/shell_words.h"
#include "base/text.h"

enum {
    /* Ollama got its option `truncate` in the course of version 0.12. */
    FIRST_MINOR_WITH_TRUNCATE = 13,
};

/* Keeps the smaller of `size` and the number under `key`, if that can be a size. */
static void lower_to(size_t *size, const json_t *object, const char *key)
{
    double number = json_number_value(json_object_get(object, key));
    bool is_size = number >= (double)SMALLEST_CONTEXT && number <= (double)LARGEST_CONTEXT;
    if (is_size && (!*size || (size_t)number < *size))
        *size = (size_t)number;
}

/* Returns the entry of `list` whose `key` is `name`, borrowed, or NULL. */
static const json_t *find_named(const json_t *list, const char *key, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *own = json_get_text(json_array_get(list, i), key);
        if (own && text_equal_folded(own, name))
            return json_array_get(list, i);
    }
    return NULL;
}

/* Ollama lists a model that has no tag under the tag "latest". */
static const json_t *find_model(const json_t *list, const char *key, const char *model)
{
    AUTO_FREE char *tagged = xformat("%s:latest", model);
    const json_t *entry = find_named(list, key, model);
    return entry ? entry : find_named(list, key, tagged);
}

static void read_anthropic_model(struct published *published, const json_t *page, const char *model)
{
    (void)model;
    lower_to(&published->size, page, "max_input_tokens");
    lower_to(&published->reply_limit, page, "max_tokens");
}

static void read_model_list(struct published *published, const json_t *page, const char *model)
{
    const json_t *list = json_is_array(page) ? page : json_object_get(page, "data");
    const json_t *entry = find_model(list, "id", model);
    if (text_equal(json_get_text(entry, "owned_by"), "library")) {
        published->is_ollama = true;
        return;
    }
    /* OpenRouter takes a way of routing, such as ":nitro", after the name that it lists. */
    AUTO_FREE char *plain = xstrndup(model, strcspn(model, ":"));
    if (!entry)
        entry = find_named(list, "id", plain);
    const json_t *provider = json_object_get(entry, "top_provider");
    lower_to(&published->size, entry, "max_model_len");
    lower_to(&published->size, entry, "context_length");
    lower_to(&published->size, entry, "context_window");
    lower_to(&published->size, provider, "context_length");
    published->counts_reply = published->size > 0;
    lower_to(&published->size, json_object_get(entry, "meta"), "n_ctx");
    lower_to(&published->size, entry, "max_input_tokens");
    lower_to(&published->reply_limit, provider, "max_completion_tokens");
}

/* llama.cpp serves its one model under any name, so the list may not have the name in use. */
static void read_llama_properties(struct published *published, const json_t *page,
                                  const char *model)
{
    (void)model;
    lower_to(&published->size, json_object_get(page, "default_generation_settings"), "n_ctx");
}

static void read_lm_studio_models(struct published *published, const json_t *page,
                                  const char *model)
{
    const json_t *models = json_object_get(page, "models");
    const json_t *named = find_named(models, "key", model);
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *entry = json_array_get(models, i);
        const json_t *instances = json_object_get(entry, "loaded_instances");
        for (size_t j = 0; j < json_array_size(instances); j++) {
            const json_t *instance = json_array_get(instances, j);
            if (entry == named || text_equal(json_get_text(instance, "id"), model))
                lower_to(&published->size, json_object_get(instance, "config"), "context_length");
        }
    }
    published->comes_later = published->comes_later || named;
}

static void read_ollama_version(struct published *published, const json_t *page, const char *model)
{
    (void)model;
    const char *version = json_get_text(page, "version");
    const char *minor = version ? text_after(version, "0.") : NULL;
    published->has_version = version != NULL;
    published->always_cuts = minor && strtoul(minor, NULL, 10) < FIRST_MINOR_WITH_TRUNCATE;
}

static void read_ollama_model(struct published *published, const json_t *page, const char *model)
{
    (void)model;
    const json_t *facts = json_object_get(page, "model_info");
    const char *architecture = json_get_text(facts, "general.architecture");
    AUTO_FREE char *key = xformat("%s.context_length", architecture ? architecture : "");
    lower_to(&published->trained_size, facts, key);
    published->is_ollama = published->is_ollama || published->trained_size;
    published->is_remote = !text_is_empty(json_get_text(page, "remote_host"));
    if (published->is_remote)
        published->size = published->trained_size;
    const json_t *capabilities = json_object_get(page, "capabilities");
    published->lacks_vision = json_array_size(capabilities) > 0;
    for (size_t i = 0; i < json_array_size(capabilities); i++) {
        if (text_equal(json_string_value(json_array_get(capabilities, i)), "vision"))
            published->lacks_vision = false;
    }
    const char *parameters = json_get_text(page, "parameters");
    const char *own_size = parameters ? strstr(parameters, "num_ctx ") : NULL;
    if (own_size)
        published->usual_size = strtoul(own_size + strlen("num_ctx "), NULL, 10);
}

static void read_ollama_loaded(struct published *published, const json_t *page, const char *model)
{
    size_t size = 0;
    lower_to(&size, find_model(json_object_get(page, "models"), "name", model), "context_length");
    if (size > published->usual_size)
        published->usual_size = size;
}

static bool can_name_model(const struct published *published, const struct probe_subject *subject)
{
    (void)published;
    static const char plain[] = SHELL_NAME_CHARACTERS "-.";
    const char *model = subject->model;
    return subject->speaks_anthropic && *model != '.' && !model[strspn(model, plain)];
}

static bool has_version(const struct published *published, const struct probe_subject *subject)
{
    (void)subject;
    return published->has_version;
}

static bool has_ollama_api(const struct published *published, const struct probe_subject *subject)
{
    (void)subject;
    return published->trained_size > 0;
}

/* The size at which a model is loaded may be one that another client asked for, and the next
 * request on another API would shrink it. Loading it with no options shows what that gets. */
static bool gets_usual_size(const struct published *published, const struct probe_subject *subject)
{
    return published->trained_size && !subject->may_speak_ollama;
}

static bool is_not_ollama(const struct published *published, const struct probe_subject *subject)
{
    (void)subject;
    return !published->is_ollama;
}

const struct probe probes[] = {
    {"models", .names_model = true, .applies = can_name_model, .read = read_anthropic_model},
    {"models", .read = read_model_list},
    {"api/version", true, .read = read_ollama_version},
    {"api/show", true, .posts = true, .applies = has_version, .read = read_ollama_model},
    {"api/generate", true, .posts = true, .applies = gets_usual_size},
    {"api/ps", true, .applies = has_ollama_api, .read = read_ollama_loaded},
    {"props", true, .applies = is_not_ollama, .read = read_llama_properties},
    {"api/v1/models", true, .applies = is_not_ollama, .read = read_lm_studio_models},
    {0},
};
