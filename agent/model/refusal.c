#include "agent/model/refusal.h"

#include <string.h>

#include "agent/history/images.h"
#include "agent/model/wires.h"
#include "base/file.h"
#include "base/sha256.h"
#include "base/text.h"

enum {
    /* A shorter name of a model could be part of any word. */
    SHORTEST_NAME = 6
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first row that fits is taken, so those with the rarer words come first. */
static const struct refusal known[] = {
    {FEATURE_OLD_LIMIT_NAME, WORDS("max_completion_tokens"), NULL, NULL},
    {FEATURE_TOP_P, WORDS("top_p"), NULL, "top_p"},
    {FEATURE_TEMPERATURE, WORDS("temperature"), NULL, "temperature"},
    {FEATURE_CACHE, WORDS("cache_control", "prompt_cache_key"), NULL, "the prompt cache"},
    {FEATURE_TEMPLATE_ARGUMENTS, WORDS("chat_template_kwargs", "enable_thinking"), NULL, NULL},
    {FEATURE_BARE_REPLIES, WORDS("reasoning_content"), WORDS("missing", "must be passed"), NULL},
    {FEATURE_OWN_REASONING,
     WORDS("signature", "encrypted", "different conversation", "`thinking` block",
           "redacted_thinking", "'reasoning' item", "following item", "not persisted",
           "reasoning_content", "reasoning_details", "item['content']"),
     NULL, "the reasoning of earlier replies"},
    {FEATURE_REASONING_SUMMARY, WORDS("summar", "display"), NULL, "the summary of its reasoning"},
    {FEATURE_ADAPTIVE_THINKING, WORDS("adaptive"), NULL, NULL},
    {FEATURE_EFFORT, WORDS("effort", "output_config"), NULL, "the level of effort"},
    {FEATURE_THINKING, WORDS("thinking"), NULL, "the setting for thinking"},
    {FEATURE_EFFORT, WORDS("think", "reasoning"), NULL, "the level of effort"},
    {FEATURE_THESE_IMAGES, WORDS("image"),
     WORDS("exceed", "dimension", "too large", "too many", "at most", "could not process", "decode",
           "failed to load", "valid image", "unsupported image", "media_type", "media type"),
     "an image"},
    {FEATURE_IMAGES,
     WORDS("image", "vision", "multimodal", "multi-modal", "must be a string", "content type",
           "only supports text", "text-only", "text only"),
     NULL, "images"},
    {FEATURE_LIMIT, WORDS("max_tokens", "max_completion_tokens", "max_output_tokens"), NULL,
     "max_tokens"},
    {FEATURE_USUAL_LIMIT, WORDS("max_tokens"), NULL, "replies of over 8,192 tokens"},
    /* Some errors quote only the level. */
    {FEATURE_EFFORT, WORDS("xhigh", "'none'", "'low'", "'medium'", "'high'"), NULL,
     "the level of effort"},
    /* The status shows this one, whatever the words. */
    {FEATURE_CARRIED_API, WORDS(""), NULL, "the saved api_mode"},
};

/* llama.cpp refuses an image with status 500, and OpenRouter with 404. A model's name may
 * hold a word such as "vision", which must not count. */
char *refusal_words(long status, const struct reply *reply, const char *model)
{
    static const char *const marks[] = {"support", "invalid_", "mmproj", "failed to load image",
                                        NULL};
    AUTO_FREE char *said = reply_error_lowered(reply);
    AUTO_FREE char *name = text_lowered(model);
    for (char *at = NULL; strlen(name) >= SHORTEST_NAME && (at = strstr(said, name)) && *at != ' ';)
        memset(at, ' ', strlen(name));
    bool may_refuse = status == 200 || status == 404 || status == 500;
    bool refuses = status == 400 || status == 415 || status == 422 ||
                   (may_refuse && text_holds_any(said, marks));
    return refuses ? take_text(&said) : NULL;
}

const struct refusal *refusal_find(const char *said, unsigned used)
{
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const struct refusal *refusal = &known[i];
        if ((used & refusal->feature) && text_holds_any(said, refusal->words) &&
            (!refusal->more_words || text_holds_any(said, refusal->more_words)))
            return refusal;
    }
    return NULL;
}

const struct refusal *refusal_of(enum feature feature)
{
    const struct refusal *refusal = known;
    while (refusal->feature != feature)
        refusal++;
    return refusal;
}

char *refusal_service(const struct endpoint *endpoint)
{
    AUTO_FREE char *url = wires_url(endpoint->url, wires_choose(endpoint)->resource);
    AUTO_FREE char *both = xformat("%s %s", url, endpoint->model);
    AUTO_FREE char *digest = sha256_hex(both, strlen(both));
    return xstrndup(digest, 32);
}

/* A model may refuse one level and take another, so those entries name the level. */
static char *entry_for(const struct context *context, const char *service, enum feature feature)
{
    bool is_per_level = feature == FEATURE_EFFORT || feature == FEATURE_THINKING;
    return xformat("%s %u %s", service, (unsigned)feature,
                   is_per_level ? effort_name(context->config->settings.effort) : "");
}

static char *entry_for_image(const struct endpoint *endpoint, const json_t *image)
{
    AUTO_FREE char *service = refusal_service(endpoint);
    return xformat("%s %s", service, images_identity(image));
}

bool refusal_covers_image(const struct strings *refusals, const struct endpoint *endpoint,
                          const json_t *image)
{
    AUTO_FREE char *entry = refusals->count ? entry_for_image(endpoint, image) : NULL;
    return entry && strings_contain(refusals, entry);
}

/* The error seldom says which image it means. Older ones were taken before, so the newest go. */
static void remember_newest_images(struct strings *refusals, const struct endpoint *endpoint,
                                   const json_t *messages)
{
    size_t known_before = refusals->count;
    for (size_t i = json_array_size(messages); i-- > 0;) {
        const json_t *message = json_array_get(messages, i);
        const json_t *images = json_object_get(message, "images");
        if (message_has_role(message, "assistant") && refusals->count > known_before)
            return;
        for (size_t image = 0; image < json_array_size(images); image++) {
            AUTO_FREE char *entry = entry_for_image(endpoint, json_array_get(images, image));
            strings_add_once(refusals, entry);
        }
    }
}

/* Returns whether the user has yet to hear that one of these images is not sent. */
static bool note_unsent_images(struct strings *refusals, const struct endpoint *endpoint,
                               const json_t *messages)
{
    size_t known_before = refusals->count;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *images = json_object_get(json_array_get(messages, i), "images");
        for (size_t image = 0; image < json_array_size(images); image++) {
            AUTO_FREE char *name = entry_for_image(endpoint, json_array_get(images, image));
            AUTO_FREE char *entry = xformat("%s unsent", name);
            strings_add_once(refusals, entry);
        }
    }
    return refusals->count > known_before;
}

void refusal_tell_of_images(const struct context *context, const struct endpoint *endpoint,
                            const json_t *messages)
{
    if (note_unsent_images(context->refusals, endpoint, messages))
        context_notice(context,
                       "An image is not sent, because %s takes none. /model chooses another model.",
                       endpoint->model);
}

void refusal_remember(const struct context *context, const struct endpoint *endpoint,
                      const struct refusal *refusal, const json_t *messages, const char *cause)
{
    AUTO_FREE char *service = refusal_service(endpoint);
    AUTO_FREE char *entry = entry_for(context, service, refusal->feature);
    /* Sub-agents that run at once get the same refusal. */
    if (strings_contain(context->refusals, entry))
        return;
    /* Reasoning that is refused is marked in the conversation, and newer reasoning is good. */
    if (refusal->feature == FEATURE_THESE_IMAGES)
        remember_newest_images(context->refusals, endpoint, messages);
    else if (refusal->feature != FEATURE_OWN_REASONING)
        strings_add(context->refusals, entry);
    if (refusal->feature == FEATURE_IMAGES)
        note_unsent_images(context->refusals, endpoint, messages);
    AUTO_FREE char *start = text_first_line(cause, KIB);
    if (refusal->lost)
        context_notice(context, "Going on without %s for %s, because %s", refusal->lost,
                       endpoint->model, start);
}

unsigned refusal_recall(const struct context *context, const struct endpoint *endpoint)
{
    AUTO_FREE char *service = refusal_service(endpoint);
    unsigned refused = 0;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        AUTO_FREE char *entry = entry_for(context, service, known[i].feature);
        if (strings_contain(context->refusals, entry))
            refused |= known[i].feature;
    }
    return refused;
}
