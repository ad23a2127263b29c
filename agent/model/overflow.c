#include "agent/model/overflow.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* No list has every server's sentence, but most name one of these and make one of the complaints.
 */
static const char *const subjects[] = {"context length",    "context_length",
                                       "context size",      "context_size",
                                       "context window",    "context limit",
                                       "model length",      "input length",
                                       "input token",       "`inputs` tokens",
                                       "prompt length",     "prompt token",
                                       "model token limit", NULL};
static const char *const complaints[] = {
    "exceed",       "too long",    "too large", "too many",   "longer than",
    "greater than", "larger than", "overflow",  "must be <=", NULL};

/* These are the sentences that the rule above misses. */
static const char *const phrases[] = {
    /* OpenAI, and those that copy it, such as OpenRouter, vLLM, DeepSeek and Mistral */
    "maximum context length",
    /* Anthropic, Bedrock and Ollama */
    "prompt is too long", "input is too long", "prompt too long",
    /* vLLM and LM Studio */
    "context length is only", "cannot truncate prompt", "context length of only",
    /* Gemini, xAI, Groq and Alibaba */
    "input token count", "maximum prompt length", "reduce the length of the messages",
    "range of input length should be", NULL};

/* These limits count tokens too, but a shorter conversation is not what lifts them. */
static const char *const other_limits[] = {"rate limit", "rate_limit", "per minute",
                                           "quota",      "credit",     NULL};

static const char *const words_for_reply[] = {"max_tokens",
                                              "max_completion_tokens",
                                              "max_new_tokens",
                                              "output tokens",
                                              "in the completion",
                                              "in the output",
                                              NULL};

/* The size follows one of these, after nothing but punctuation. */
static const char *const words_before_size[] = {"n_ctx",
                                                "context size",
                                                "context length is only",
                                                "context length of only",
                                                "context length is",
                                                "context length of",
                                                "context length",
                                                "maximum model length of",
                                                "maximum prompt length is",
                                                "tokens allowed",
                                                "allowed input length of",
                                                "configured limit of",
                                                "only supports up to",
                                                "model token limit",
                                                "tokens >"};

/* Some servers group the digits with commas. */
static size_t size_at(const char *text)
{
    size_t size = 0;
    for (text += strspn(text, " :(\"\\"); size <= LARGEST_CONTEXT; text++) {
        if (*text >= '0' && *text <= '9')
            size = size * 10 + (size_t)(*text - '0');
        else if (*text != ',' || !size || strspn(text + 1, "0123456789") != 3)
            break;
    }
    return size >= SMALLEST_CONTEXT && size <= LARGEST_CONTEXT ? size : 0;
}

static size_t find_size(const char *said)
{
    for (size_t i = 0; i < COUNT_OF(words_before_size); i++) {
        const char *words = words_before_size[i];
        for (const char *at = strstr(said, words); at; at = strstr(at + 1, words)) {
            size_t size = size_at(at + strlen(words));
            if (size)
                return size;
        }
    }
    return 0;
}

static bool says_too_long(const char *said)
{
    return text_holds_any(said, phrases) ||
           (text_holds_any(said, subjects) && text_holds_any(said, complaints) &&
            !text_holds_any(said, other_limits));
}

struct overflow overflow_read(long status, const char *error)
{
    AUTO_FREE char *said = text_lowered(error);
    /* A rate limit speaks of too many tokens too, but passes by itself. */
    if (status != 413 && (status == 429 || !says_too_long(said)))
        return (struct overflow){0};
    return (struct overflow){true, text_holds_any(said, words_for_reply), find_size(said)};
}
