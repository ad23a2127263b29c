#include "sandbox/report/log.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/backend.h"
#include "sandbox/traits.h"

#define NAME "sandbox.jsonl"
#define OLDER_NAME "sandbox.1.jsonl"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
#define MASK "***"
/* The log is rotated at this size, and one older file is kept. */
#define MAX_FILE MIB

enum {
    FORMAT_VERSION = 1,
    MAX_COMMAND = 2000,
    SHOWN_COMMAND = 100,
    /* A shorter value is a word such as "true", which commands are full of. */
    SHORTEST_MASKED = 8,
};

/* Returns the length of the longest of the model's keys that starts at `at` in `text`, or 0. */
static size_t key_length(const struct host *host, const char *text, const char *at)
{
    /* A sub-agent's copy of the keys lacks one that the user has given since. */
    size_t longest = host->parent ? key_length(host->parent, text, at) : 0;
    for (size_t i = 0; i < host->secret_values.count; i++) {
        const char *key = host->secret_values.items[i];
        size_t length = strlen(key);
        /* Letter case is ignored, since the name of a host is logged in lower case. */
        if (length <= longest || strncasecmp(at, key, length) != 0)
            continue;
        bool is_word =
            (at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[length]);
        if (length >= SHORTEST_MASKED || is_word)
            longest = length;
    }
    return longest;
}

/* Returns `text` with each of the model's keys masked. The caller frees it. */
static char *without_keys(const struct host *host, const char *text)
{
    struct buffer out = {0};
    for (const char *at = text; *at;) {
        size_t length = key_length(host, text, at);
        if (length)
            buffer_add_text(&out, MASK);
        else
            buffer_add_char(&out, *at);
        at += length ? length : 1;
    }
    return buffer_take(&out);
}

static void mask_keys(const struct host *host, json_t *entry)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (entry, name, value) {
        AUTO_FREE char *masked =
            json_is_string(value) ? without_keys(host, json_string_value(value)) : NULL;
        if (masked)
            json_set_text(entry, name, masked);
    }
}

void log_event(const struct host *host, const char *event, json_t *members)
{
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC;
    AUTO_JSON json_t *entry =
        json_pack("{si sI so ss}", "version", FORMAT_VERSION, "time", (json_int_t)time(NULL),
                  "project", json_text(host->project), "event", event);
    json_object_update_new(entry, members);
    mask_keys(host, entry);
    AUTO_FREE char *record = json_to_line(entry);
    AUTO_FREE char *line = xformat("%s\n", record);
    AUTO_FREE char *path = path_join(host->state, NAME);
    AUTO_CLOSE int fd = open(path, flags, 0600);
    if (fd < 0 && errno == ENOENT && directory_make_private(host->state, NULL))
        fd = open(path, flags, 0600);
    /* A line is one write in append mode, so that two processes never mix their lines. */
    if (fd < 0 || !fd_write_all(fd, line, strlen(line)) || lseek(fd, 0, SEEK_CUR) < (off_t)MAX_FILE)
        return;
    AUTO_FREE char *older = path_join(host->state, OLDER_NAME);
    rename(path, older);
}

/* Moves `*at` past one character or escape, and returns the quote that is then open, or 0. */
static char step(const char **at, char quote)
{
    char character = *(*at)++;
    if (character == '\\' && quote != '\'' && **at)
        (*at)++;
    else if (character == quote)
        return 0;
    else if (!quote && strchr("'\"`", character))
        return character;
    return quote;
}

/* Returns the end of an assigned value. Within an open quote, the whole word may be the value. */
static const char *skip_value(const char *at, char quote)
{
    for (size_t depth = 0; *at && (quote || depth || !strchr(" \t\n;&|)", *at));) {
        depth += !quote && strchr("({", *at);
        depth -= !quote && depth && strchr(")}", *at);
        quote = step(&at, quote);
    }
    return at;
}

/*
 * Returns the length of the variable's value that the text at `at` starts with, or 0. Existing
 * paths and the user's name do not count.
 */
static size_t value_length(const struct host *host, const char *at)
{
    for (size_t i = 0; i < host->environment.count; i++) {
        const char *entry = host->environment.items[i];
        const char *value = variable_value(entry);
        if (*value == *at && strnlen(value, SHORTEST_MASKED) == SHORTEST_MASKED &&
            text_after(at, value) && !(*value == '/' && file_mode(value)) &&
            !text_after(entry, "USER=") && !text_after(entry, "LOGNAME="))
            return strlen(value);
    }
    return 0;
}

/*
 * Returns the command with the values masked that it assigns, or that dgc's own variables have,
 * since they may be secrets. The caller frees it.
 */
static char *without_values(const struct host *host, const char *command)
{
    struct buffer out = {0};
    char quote = 0;
    for (const char *at = command; *at && out.length < MAX_COMMAND;) {
        const char *start = at;
        size_t value = value_length(host, at);
        if (value) {
            buffer_add_text(&out, MASK);
            at += value;
        } else if (*at == '=' && at > command && strchr(NAME_CHARACTERS "+]", at[-1])) {
            buffer_add_text(&out, "=" MASK);
            at = skip_value(at + 1, quote);
            quote = 0;
        } else {
            quote = step(&at, quote);
            buffer_add(&out, start, (size_t)(at - start));
        }
    }
    return buffer_take(&out);
}

char *log_mask_command(const struct host *host, const char *command)
{
    /* The keys go first, since cutting or masking the command could leave a part of one. */
    AUTO_FREE char *keyless = without_keys(host, command);
    return without_values(host, keyless);
}

void log_command(const struct host *host, const struct policy *policy, const struct job_spec *spec,
                 const struct job_result *result)
{
    static const char *const outcomes[] = {[JOB_EXITED] = "exited",
                                           [JOB_SIGNALLED] = "signalled",
                                           [JOB_TIMED_OUT] = "timed_out",
                                           [JOB_CANCELLED] = "cancelled",
                                           [JOB_NOT_EXECUTED] = "not_executed",
                                           [JOB_UNAVAILABLE] = "unavailable",
                                           [JOB_FAILED] = "failed"};
    enum sandbox_mode mode = spec->lane == LANE_OUTSIDE ? SANDBOX_OFF : policy->mode;
    AUTO_FREE char *command = log_mask_command(host, spec->label);
    bool network = mode == SANDBOX_OFF || policy->network || traits_of(policy).is_advisory;
    log_event(host, spec->lane == LANE_HOOKS ? "hook" : "command",
              json_pack("{so ss ss? sb ss si}", "command", json_text(command), "sandbox",
                        sandbox_mode_name(mode), "backend",
                        mode == SANDBOX_OFF ? NULL : backend_name(policy), "network", network,
                        "outcome", outcomes[result->outcome], "code", result->code));
}

void log_refused_host(const struct host *host, const struct address *address)
{
    AUTO_FREE char *place = address_text(address);
    log_event(host, "refused_host", json_pack("{so}", "host", json_text(place)));
}

void log_grant(const struct host *host, bool granted, const char *key, const char *value)
{
    log_event(host, granted ? "grant" : "revocation",
              json_pack("{ss so}", "key", key, "value", json_text(value)));
}

static const char *member(const json_t *entry, const char *key)
{
    return json_get_text(entry, key) ? json_get_text(entry, key) : "none";
}

/* Says how a command ended, with its code only where that means something. */
static char *describe_outcome(const json_t *entry)
{
    const char *outcome = member(entry, "outcome");
    int code = (int)json_get_integer(entry, "code");
    if (text_equal(outcome, "not_executed"))
        return xformat("not executed (%s)", strerror(code));
    if (text_equal(outcome, "exited") || text_equal(outcome, "signalled"))
        return xformat("%s %d", outcome, code);
    return xstrdup(text_equal(outcome, "timed_out") ? "timed out" : outcome);
}

static char *describe(const json_t *entry)
{
    if (json_get_text(entry, "host"))
        return xformat("refused %s", member(entry, "host"));
    if (json_get_text(entry, "signing_key"))
        return xformat("signed %s: %s", member(entry, "object"), member(entry, "title"));
    if (json_get_text(entry, "remote"))
        return xformat("%s %s %s: %s", member(entry, "event"), member(entry, "remote"),
                       member(entry, "outcome"),
                       member(entry, json_get_text(entry, "changes") ? "changes" : "url"));
    if (json_get_text(entry, "key"))
        return xformat("%s %s %s", member(entry, "event"), member(entry, "key"),
                       member(entry, "value"));
    AUTO_FREE char *command = text_first_line(member(entry, "command"), SHOWN_COMMAND);
    AUTO_FREE char *outcome = describe_outcome(entry);
    return xformat("%s [%s, %s, network %s] %s: %s", member(entry, "event"),
                   member(entry, "sandbox"), member(entry, "backend"),
                   json_is_true(json_object_get(entry, "network")) ? "on" : "off", outcome,
                   command);
}

static void read_entries(const struct host *host, const char *name, struct strings *shown)
{
    AUTO_FREE char *path = path_join(host->state, name);
    AUTO(buffer) content = {0};
    AUTO(strings) lines = {0};
    AUTO_FREE char *project = without_keys(host, host->project);
    file_read(path, 16 * MAX_FILE, &content, NULL);
    strings_split(&lines, buffer_text(&content), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_JSON json_t *entry = json_loads(lines.items[i], 0, NULL);
        if (json_get_integer(entry, "version") != FORMAT_VERSION ||
            !text_equal(json_get_text(entry, "project"), project))
            continue;
        time_t seconds = (time_t)json_get_integer(entry, "time");
        struct tm when = {0};
        localtime_r(&seconds, &when);
        AUTO_FREE char *text = describe(entry);
        strings_format(shown, "%02d-%02d %02d:%02d:%02d %s", when.tm_mon + 1, when.tm_mday,
                       when.tm_hour, when.tm_min, when.tm_sec, text);
    }
}

void log_write_recent(const struct host *host, size_t count, struct buffer *out)
{
    AUTO(strings) shown = {0};
    read_entries(host, OLDER_NAME, &shown);
    read_entries(host, NAME, &shown);
    for (size_t i = shown.count > count ? shown.count - count : 0; i < shown.count; i++)
        buffer_format(out, "%s\n", shown.items[i]);
    buffer_format(out, "%s is in %s/" NAME ".\n",
                  shown.count ? "The log" : "Nothing of this project", host->state_as_given);
}
