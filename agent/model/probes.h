/* The pages on which servers publish a model's context size, and what is read from each. */
#ifndef AGENT_MODEL_PROBES_H
#define AGENT_MODEL_PROBES_H

#include "base/json.h"

/* What a server has published about one model. A size is in tokens, and 0 when it is not known. */
struct published {
    size_t size;
    size_t reply_limit;
    /* The server refuses a request whose limit on the reply is more than the context has left. */
    bool counts_reply;
    /* The server is busy or has not loaded the model, so it may give the size later. */
    bool comes_later;

    /* The server has a version at Ollama's path, as some of its imitators do too. */
    bool has_version;
    /* The server is an Ollama, which drops what does not fit. */
    bool is_ollama;
    /* This Ollama is too old to be told not to. */
    bool always_cuts;
    /* The most that Ollama can give the model. It is known only if Ollama's own API answers. */
    size_t trained_size;
    /* What Ollama gives the model without being asked for a size, or is giving it now. */
    size_t usual_size;
    /* Ollama passes the requests on to its cloud, where a model has its whole context. */
    bool is_remote;
    /* Ollama would drop images without a word, since the model cannot see. */
    bool lacks_vision;
};

/* What decides which probes are made. The text is borrowed. */
struct probe_subject {
    const char *model;
    bool speaks_anthropic;
    /* An Ollama would be spoken to on its own API. */
    bool may_speak_ollama;
};

struct probe {
    /* The path follows base_url, or with `is_at_root` what comes before its /v1. */
    const char *path;
    bool is_at_root;
    /* The model's name is the last part of the path. */
    bool names_model;
    /* The model's name is posted. Only a server that has a version at Ollama's path gets a POST,
     * and since that reads or loads the model, it may take as long as a reply. */
    bool posts;
    /* NULL stands for always. */
    bool (*applies)(const struct published *published, const struct probe_subject *subject);
    /* This is optional. `page` may have any shape. */
    void (*read)(struct published *published, const json_t *page, const char *model);
};

/* They are made in order, until one gives `size`. The last has no path. */
extern const struct probe probes[];

#endif
