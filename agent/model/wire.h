/* A wire is one API: it writes a request from neutral messages, and reads the stream. */
#ifndef AGENT_MODEL_WIRE_H
#define AGENT_MODEL_WIRE_H

#include "agent/history/message.h"
#include "agent/model/reply.h"
#include "config/connection.h"

/* The parts of a request that some model refuses, and that it can do without. */
enum feature {
    FEATURE_TEMPERATURE = 1 << 0,
    FEATURE_TOP_P = 1 << 1,
    /* The level of effort that is set now. */
    FEATURE_EFFORT = 1 << 2,
    /* Anthropic's `thinking`, and its adaptive kind, without which it takes a budget. */
    FEATURE_THINKING = 1 << 3,
    FEATURE_ADAPTIVE_THINKING = 1 << 4,
    FEATURE_REASONING_SUMMARY = 1 << 5,
    FEATURE_TEMPLATE_ARGUMENTS = 1 << 6,
    /* The reasoning of earlier replies. */
    FEATURE_OWN_REASONING = 1 << 7,
    /* An assistant's message that has no reasoning_content, not even an empty one. */
    FEATURE_BARE_REPLIES = 1 << 8,
    FEATURE_IMAGES = 1 << 9,
    /* The newest images, as against images at all. */
    FEATURE_THESE_IMAGES = 1 << 10,
    FEATURE_CACHE = 1 << 11,
    /* The name max_tokens, as against max_completion_tokens. */
    FEATURE_OLD_LIMIT_NAME = 1 << 12,
    FEATURE_LIMIT = 1 << 13,
    /* The limit that most models take, on a wire that needs one. */
    FEATURE_USUAL_LIMIT = 1 << 14,
    /* An API that was chosen for another address, as against the one that `auto` picks. */
    FEATURE_CARRIED_API = 1 << 15,
};

/* Everything is borrowed. The same request must always give the same bytes. */
struct wire_request {
    const struct endpoint *endpoint;
    const struct settings *settings;
    const char *system;
    /* Each call is followed by its result. A `native` that is left is this service's own. */
    const json_t *messages;
    /* This may be NULL. */
    const json_t *tools;
    /* 0 leaves the limit to the server. A wire that sends another limit sets this to it. */
    size_t max_tokens;
    /* The context to ask for, where a request can. */
    size_t context_size;
    const char *project;
    /* The features that must be left out, and those that `wire_uses` has allowed so far. */
    unsigned refused;
    unsigned used;
};

struct wire {
    const char *name;
    /* What follows base_url, or with `is_at_root` what comes before its /v1. */
    const char *resource;
    bool is_at_root;
    void (*add_headers)(struct strings *headers, const struct endpoint *endpoint);
    /* Returns the body, which the caller owns. */
    json_t *(*write)(struct wire_request *request);
    const struct reply_format *format;
    /* The service takes its reasoning back only after the very request that led to it. */
    bool binds_reasoning;
    /* The calls of a conversation need distinct, short ids of letters, digits, _ and -. */
    bool needs_plain_ids;
};

/* Returns whether the feature may be used, and notes that it is. */
bool wire_uses(struct wire_request *request, enum feature feature);
void wire_add_bearer(struct strings *headers, const struct endpoint *endpoint);
/* Sets `tools` in the form of Chat Completions, if there are any. */
void wire_add_function_tools(json_t *body, const struct wire_request *request);
/* Sets `temperature` and `top_p` in `object`, where the settings have them. */
void wire_add_sampling(json_t *object, struct wire_request *request);
/* Sets OpenAI's `prompt_cache_key`, unless the settings turn that off. */
void wire_add_cache_key(json_t *body, struct wire_request *request);
/* Returns the static word for the effort that OpenAI takes, or NULL when none is to be sent. */
const char *wire_effort(struct wire_request *request);
/* Returns the `data:` URL of one of a message's images. The caller owns it. */
json_t *wire_image_url(const json_t *image);
/* Returns the `data` of the message's `native`, borrowed, or NULL. */
json_t *wire_native(const json_t *message);

#endif
