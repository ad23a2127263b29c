/* The settings that say how a model is spoken to. */
#ifndef CONFIG_MODEL_H
#define CONFIG_MODEL_H

#include <stdbool.h>

enum api_mode {
    /* This counts as API_AUTO, except that sub-agents at the main endpoint inherit its mode. */
    API_UNSET,
    API_AUTO,
    API_CHAT_COMPLETIONS,
    API_RESPONSES,
    API_ANTHROPIC,
    API_OLLAMA,
};

enum effort {
    /* The service is told nothing. */
    EFFORT_DEFAULT,
    EFFORT_OFF,
    EFFORT_LOW,
    EFFORT_MEDIUM,
    EFFORT_HIGH,
    EFFORT_XHIGH,
};

#define OPENAI_HOST "api.openai.com"
#define ANTHROPIC_HOST "api.anthropic.com"

#define EFFORT_WORDS "default, off, low, medium, high or xhigh"
#define API_MODE_WORDS "auto, chat_completions, responses, anthropic or ollama"

/* These return the static word that the setting takes. */
const char *api_mode_name(enum api_mode mode);
const char *effort_name(enum effort effort);
bool api_mode_parse(const char *word, enum api_mode *mode);
bool effort_parse(const char *word, enum effort *effort);

struct reading;

bool read_api_mode(const struct reading *reading);
bool read_effort(const struct reading *reading);
/* Sets nothing: no service is ever asked to keep the conversation. */
bool read_provider_state(const struct reading *reading);

#endif
