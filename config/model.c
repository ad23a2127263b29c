#include "config/model.h"

#include "base/text.h"
#include "config/reading.h"

static const char *const api_modes[] = {
    [API_UNSET] = "auto",
    [API_AUTO] = "auto",
    [API_CHAT_COMPLETIONS] = "chat_completions",
    [API_RESPONSES] = "responses",
    [API_ANTHROPIC] = "anthropic",
    [API_OLLAMA] = "ollama",
};

static const char *const efforts[] = {
    [EFFORT_DEFAULT] = "default", [EFFORT_OFF] = "off",   [EFFORT_LOW] = "low",
    [EFFORT_MEDIUM] = "medium",   [EFFORT_HIGH] = "high", [EFFORT_XHIGH] = "xhigh",
};

const char *api_mode_name(enum api_mode mode)
{
    return api_modes[mode];
}

const char *effort_name(enum effort effort)
{
    return efforts[effort];
}

bool api_mode_parse(const char *word, enum api_mode *mode)
{
    AUTO_FREE char *trimmed = text_trimmed(word);
    for (size_t i = API_AUTO; i < COUNT_OF(api_modes); i++) {
        if (text_equal_folded(trimmed, api_modes[i])) {
            *mode = (enum api_mode)i;
            return true;
        }
    }
    return false;
}

bool effort_parse(const char *word, enum effort *effort)
{
    AUTO_FREE char *trimmed = text_trimmed(word);
    bool is_off = text_equal_folded(trimmed, "none") || text_equal_folded(trimmed, "false");
    for (size_t i = 0; i < COUNT_OF(efforts); i++) {
        if (text_equal_folded(is_off ? "off" : trimmed, efforts[i])) {
            *effort = (enum effort)i;
            return true;
        }
    }
    return false;
}

/* These keys were once ignored, so a value that is not known must not stop the launch. */
static bool pass_over(const struct reading *reading, const char *known, const char *used)
{
    AUTO_FREE char *value = json_to_line(reading->value);
    AUTO_FREE char *start = text_first_line(value, 60);
    AUTO_FREE char *warning =
        xformat("%s takes %s, so %s counts as %s.", reading->key->name, known, start, used);
    strings_add_once(reading->warnings, warning);
    return true;
}

bool read_api_mode(const struct reading *reading)
{
    enum api_mode *mode = reading->field;
    AUTO_FREE char *word = read_as_word(reading->value);
    *mode = API_CHAT_COMPLETIONS;
    return api_mode_parse(word, mode) || pass_over(reading, API_MODE_WORDS, api_mode_name(*mode));
}

bool read_effort(const struct reading *reading)
{
    enum effort *effort = reading->field;
    AUTO_FREE char *word = read_as_word(reading->value);
    *effort = EFFORT_DEFAULT;
    return effort_parse(word, effort) || pass_over(reading, EFFORT_WORDS, effort_name(*effort));
}

bool read_provider_state(const struct reading *reading)
{
    AUTO_FREE char *word = read_as_word(reading->value);
    return text_equal_folded(word, "stateless") ||
           pass_over(reading, "only one value in dgc, which lets no service store a conversation",
                     "stateless");
}
