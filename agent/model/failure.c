#include "agent/model/failure.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const char *const passing_faults[] = {
    "overloaded", "server_error", "api_error",         "timeout_error",
    "rate_limit", "slow_down",    "unavailable_error", NULL};
static const char *const lasting_faults[] = {"insufficient_quota", "enforced_spend_limit_reached",
                                             NULL};

enum remedy failure_remedy(enum http_outcome outcome, long status, const struct reply *reply,
                           struct overflow *overflow)
{
    AUTO_FREE char *said = reply_error_lowered(reply);
    /* A stream that has begun can no longer change its status, so the code in its error counts
     * instead. */
    const json_t *code = json_object_get(reply->fault, "code");
    long inner = json_is_string(code) ? strtol(json_string_value(code), NULL, 10)
                                      : (long)json_integer_value(code);
    if (status == 200 && inner)
        status = inner;
    else if (status == 200 && text_holds_any(said, passing_faults))
        status = 500;
    *overflow = overflow_read(status, said);
    if (overflow->happened)
        return overflow->counts_reply ? REMEDY_DROP_LIMIT : REMEDY_COMPACT;
    if (outcome == HTTP_BROKEN || text_holds_any(said, lasting_faults))
        return REMEDY_NONE;
    bool was_cut =
        status <= 200 && (outcome == HTTP_DROPPED || (outcome == HTTP_ANSWERED && reply->was_cut));
    return was_cut || status == 408 || status == 409 || status == 429 || status >= 500
               ? REMEDY_RETRY
               : REMEDY_NONE;
}

double failure_asked_delay(const struct reply *reply)
{
    const json_t *details = json_object_get(reply->fault, "details");
    for (size_t i = 0; i < json_array_size(details); i++) {
        const char *delay = json_get_text(json_array_get(details, i), "retryDelay");
        if (delay)
            return strtod(delay, NULL);
    }
    /* OpenAI can say it only in words once its stream has begun. */
    const char *message = json_get_text(reply->fault, "message");
    const char *asked = message ? strstr(message, "ry again in ") : NULL;
    char *unit = NULL;
    double number = asked ? strtod(asked + strlen("ry again in "), &unit) : -1;
    if (unit && text_after(unit, "ms"))
        return number / 1000;
    return unit && *unit == 's' && number > 0 ? number : -1;
}
