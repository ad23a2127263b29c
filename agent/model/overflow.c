#include "agent/model/overflow.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    /* A number outside these counts something other than a context's tokens. */
    SMALLEST_SIZE = 256,
    LARGEST_SIZE = 1000 * 1000 * 1000,
};

static const char *const phrases[] = {
    /* OpenAI, and those that copy it, such as OpenRouter, vLLM, DeepSeek and Mistral */
    "context_length_exceeded", "maximum context length", "exceeds the context window",
    /* Anthropic and Bedrock */
    "prompt is too long", "exceed context limit", "input is too long",
    /* llama.cpp */
    "exceed_context_size_error", "exceeds the available context size",
    /* vLLM */
    "context length is only", "longer than the maximum model length",
    /* LM Studio */
    "cannot truncate prompt", "context length of only", "greater than the context length",
    /* Ollama */
    "prompt too long", "exceeds the context length", "longer than the context length",
    /* Gemini, xAI, Groq, Together, Moonshot, MiniMax and Alibaba */
    "input token count", "maximum prompt length", "reduce the length of the messages",
    "longer than the model's context length", "exceeded model token limit",
    "context window exceeds limit", "range of input length should be", NULL};

static const char *const words_for_reply[] = {"max_tokens",    "max_completion_tokens",
                                              "output tokens", "in the completion",
                                              "in the output", NULL};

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
                                                "only supports up to",
                                                "model token limit",
                                                "tokens >"};

/* Some servers group the digits with commas. */
static size_t size_at(const char *text)
{
    size_t size = 0;
    for (text += strspn(text, " :(\"\\"); size <= LARGEST_SIZE; text++) {
        if (*text >= '0' && *text <= '9')
            size = size * 10 + (size_t)(*text - '0');
        else if (*text != ',' || !size || strspn(text + 1, "0123456789") != 3)
            break;
    }
    return size >= SMALLEST_SIZE && size <= LARGEST_SIZE ? size : 0;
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

struct overflow overflow_read(long status, const char *error)
{
    AUTO_FREE char *said = text_lowered(error);
    /* A rate limit speaks of too many tokens too, but passes by itself. */
    if (status != 413 && (status == 429 || !text_holds_any(said, phrases)))
        return (struct overflow){0};
    return (struct overflow){true, text_holds_any(said, words_for_reply), find_size(said)};
}
